/* The framing of Text, Binary, Formatted and Unformatted records. */
#include "body.h"
#include "split.h"
#include "tpt/base/error.h"

static char *explain_width(const TptLayout *layout, size_t length)
{
    size_t width = 0;

    for (size_t i = 0; i < layout->schema->count; i++)
        width += tpt_fixed_width(&layout->schema->fields[i].type);
    return g_strdup_printf("has %zu bytes, where the schema's columns take %zu%s", length, width,
                           length < width ? "; were its trailing blanks removed?" : "");
}

bool tpt_split_text(TptReader *reader, TptBatch *batch, size_t size, size_t *used, GError **error)
{
    while (*used < size && batch->rows < batch->capacity) {
        const char *line = batch->data.data + *used;
        size_t length = (size_t)((const char *)rawmemchr(line, '\n') - line);

        *used += length + 1;
        length -= length > 0 && line[length - 1] == '\r';
        if (!tpt_reader_count_record(reader))
            continue;

        TptBody body = tpt_body_read(reader->layout, line, length,
                                     tpt_batch_row(batch, batch->rows), batch->arena);
        if (length == 0)
            reader->counts.empty_lines++;
        else if (body.status == TPT_BODY_WHOLE && body.used == length)
            tpt_reader_keep(reader, batch, line, length);
        else if (!tpt_reader_broken(reader, line, length, explain_width(reader->layout, length),
                                    false, error))
            return false;
    }
    return true;
}

static char *explain_body(const TptLayout *layout, TptBody body, size_t length)
{
    static const char advice[] = "check the schema, Format and IndicatorMode";
    const char *column = layout->schema->fields[body.column].name;

    if (body.status == TPT_BODY_BAD_LENGTH)
        return g_strdup_printf("gives column \"%s\" a length beyond its type's; %s", column,
                               advice);
    if (body.status == TPT_BODY_SHORT)
        return g_strdup_printf("ends inside column \"%s\"; %s", column, advice);
    return g_strdup_printf("has %zu bytes, of which the schema uses %zu; %s", length, body.used,
                           advice);
}

/* Without its framing there is no telling where the next record starts. Frees `reason`. */
static bool fail_framing(const TptReader *reader, char *reason, GError **error)
{
    tpt_fail(error, "\"%s\", record %" G_GUINT64_FORMAT " %s", reader->input->name,
             reader->records + 1, reason);
    g_free(reason);
    return false;
}

/* Sets `*whole` to the bytes of the record at `bytes`, or to 0 if not all of them have come. */
static bool frame(const TptReader *reader, const char *bytes, size_t available, size_t *length,
                  size_t *whole, GError **error)
{
    TptFormat format = reader->layout->format;
    size_t prefix = tpt_length_prefix_size(format);

    *length = *whole = 0;
    memcpy(length, bytes, MIN(prefix, available));
    if (*length > TPT_MAX_RECORD_SIZE)
        return fail_framing(
            reader, g_strdup("claims more than the limit of 4 MiB; is the Format right?"), error);

    size_t end = prefix + *length;
    if (tpt_has_line_end(format)) {
        end += end < available && bytes[end] == '\r';
        if (end < available && bytes[end] != '\n')
            return fail_framing(
                reader, g_strdup("lacks its end-of-record mark; is the Format right?"), error);
        end++;
    }
    *whole = end <= available ? end : 0;
    return true;
}

bool tpt_split_binary(TptReader *reader, TptBatch *batch, size_t size, size_t *used, GError **error)
{
    const TptLayout *layout = reader->layout;
    size_t prefix = tpt_length_prefix_size(layout->format);

    while (*used < size && batch->rows < batch->capacity) {
        const char *bytes = batch->data.data + *used;
        size_t length = size - *used;
        size_t whole = length;

        if (prefix > 0 && !frame(reader, bytes, size - *used, &length, &whole, error))
            return false;
        if (whole == 0)
            break;

        TptBody body = tpt_body_read(layout, bytes + prefix, length,
                                     tpt_batch_row(batch, batch->rows), batch->arena);
        if (prefix == 0 && body.status != TPT_BODY_WHOLE)
            return body.status == TPT_BODY_SHORT ||
                   fail_framing(reader, explain_body(layout, body, length), error);
        if (prefix == 0)
            whole = length = body.used;
        *used += whole;
        if (!tpt_reader_count_record(reader))
            continue;
        if (body.status == TPT_BODY_WHOLE && body.used == length)
            tpt_reader_keep(reader, batch, bytes, whole);
        else if (!tpt_reader_broken(reader, bytes, whole, explain_body(layout, body, length), false,
                                    error))
            return false;
    }
    return true;
}
