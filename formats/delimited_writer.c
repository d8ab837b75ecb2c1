/*
 * A batch is first written with no thought for quotes and escapes, and the vector scanner then
 * counts its special bytes. Only if there are more than we put there is it written again with care.
 */
#include "delimited_writer.h"

#include "scan.h"
#include "tpt/types/render.h"

static void append_mark(TptBuffer *out, TptMark mark)
{
    tpt_buffer_append(out, mark.bytes, mark.length);
}

static size_t delimiters_in_row(const TptLayout *layout)
{
    return layout->schema->count - !layout->append_delimiter;
}

/* With every call inlined, since this loop is most of an export's work. */
static __attribute__((flatten)) void write_bare(TptWriter *writer, const TptBatch *batch)
{
    const TptLayout *layout = writer->layout;
    const TptField *fields_end = layout->schema->fields + batch->columns;
    TptMark delimiter = layout->delimiter;
    TptBuffer *buffer = &writer->bytes;
    const TptValue *value = batch->values;
    char *out = tpt_buffer_reserve(buffer, 0);
    const char *limit = buffer->data + buffer->capacity;

    for (size_t row = 0; row < batch->rows; row++) {
        for (const TptField *field = layout->schema->fields; field < fields_end; field++, value++) {
            size_t most = tpt_render_size(value) + delimiter.length;

            if (G_UNLIKELY((size_t)(limit - out) <= most)) {
                tpt_buffer_end_at(buffer, out);
                out = tpt_buffer_reserve(buffer, most);
                limit = buffer->data + buffer->capacity;
            }
            out = tpt_render(out, &field->type, value);
            if (G_LIKELY(delimiter.length == 1))
                *out++ = *delimiter.bytes;
            else
                out = mempcpy(out, delimiter.bytes, delimiter.length);
        }
        out -= layout->append_delimiter ? 0 : delimiter.length;
        *out++ = '\n';
    }
    tpt_buffer_end_at(buffer, out);
}

/* Quoting tells it from NULL. */
static bool has_empty_string(const TptBatch *batch)
{
    for (const TptValue *value = batch->values; value < tpt_batch_row(batch, batch->rows);
         value++) {
        if ((value->kind == TPT_VALUE_TEXT || value->kind == TPT_VALUE_BYTES) && value->length == 0)
            return true;
    }
    return false;
}

static bool only_our_marks(TptWriter *writer, size_t rows)
{
    const TptLayout *layout = writer->layout;
    TptMark marks[] = {layout->delimiter, layout->escape, layout->open_quote};
    TptScan scan = {writer->bytes.data, writer->bytes.size, {'\n', '\r'}};
    size_t in_delimiter = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        scan.needles[i + 2] = (char)(marks[i].length > 0 ? marks[i].bytes[0] : '\n');
    for (size_t i = 0; i < layout->delimiter.length; i++)
        in_delimiter += memchr(scan.needles, layout->delimiter.bytes[i], TPT_NEEDLES) != NULL;
    writer->scratch.size = 0;
    scan.positions = (uint32_t *)tpt_buffer_reserve(&writer->scratch,
                                                    (scan.size + TPT_PADDING) * sizeof(uint32_t));
    tpt_scan(&scan);
    return scan.count == rows * (1 + in_delimiter * delimiters_in_row(layout));
}

static bool starts_with(const char *text, const char *end, TptMark mark)
{
    return mark.length > 0 && (size_t)(end - text) >= mark.length && *text == *mark.bytes &&
           memcmp(text, mark.bytes, mark.length) == 0;
}

/* A field's text, followed by the delimiter that a reader will see after it. */
typedef struct {
    const char *start;
    const char *end;
    const char *delimiter_end;
} Field;

/* A delimiter of several bytes may also begin in the value and end in the one that follows. */
static bool holds(Field field, TptMark mark)
{
    const char *found = mark.length == 0
                            ? NULL
                            : memmem(field.start, (size_t)(field.delimiter_end - field.start),
                                     mark.bytes, mark.length);

    return found != NULL && found < field.end;
}

static void write_quoted(const TptLayout *layout, Field field, TptBuffer *out)
{
    TptMark escape = layout->quote_escape.length > 0 ? layout->quote_escape : layout->close_quote;

    append_mark(out, layout->open_quote);
    for (const char *at = field.start; at < field.end;) {
        size_t special = starts_with(at, field.end, layout->close_quote)
                             ? layout->close_quote.length
                         : starts_with(at, field.end, escape) ? escape.length
                                                              : 0;
        size_t run = MAX(special, 1);

        while (special == 0 && at + run < field.end && at[run] != *escape.bytes &&
               at[run] != *layout->close_quote.bytes)
            run++;
        if (special > 0)
            append_mark(out, escape);
        tpt_buffer_append(out, at, run);
        at += run;
    }
    append_mark(out, layout->close_quote);
}

/* An escape in the data is doubled only where a reader would take it for one. */
static bool write_escaped(const TptLayout *layout, Field field, TptBuffer *out)
{
    TptMark escape = layout->escape;

    for (const char *at = field.start; at < field.end;) {
        size_t special = 0;

        if (starts_with(at, field.delimiter_end, layout->delimiter))
            special = layout->delimiter.length;
        else if (starts_with(at, field.end, escape) &&
                 (starts_with(at + escape.length, field.end, escape) ||
                  starts_with(at + escape.length, field.delimiter_end, layout->delimiter)))
            special = escape.length;
        if (at + special > field.end || (special > 0 && escape.length == 0))
            return false;
        if (special > 0)
            append_mark(out, escape);
        tpt_buffer_append(out, at, MAX(special, 1));
        at += MAX(special, 1);
    }
    return true;
}

/* Returns NULL, or why the value cannot be written. */
static const char *write_field(const TptLayout *layout, Field field, bool ends_line, TptBuffer *out)
{
    size_t length = (size_t)(field.end - field.start);
    bool has_feed = memchr(field.start, '\n', length) != NULL;
    bool unchecked = layout->schema->count == 1 || layout->settings->lossy_conversions;
    size_t before = out->size;

    if (layout->quoting == TPT_QUOTES_YES ||
        (layout->quoting == TPT_QUOTES_OPTIONAL &&
         (length == 0 || has_feed || memchr(field.start, '\r', length) != NULL ||
          holds(field, layout->delimiter) || holds(field, layout->open_quote)))) {
        write_quoted(layout, field, out);
        return NULL;
    }
    if (!unchecked && (has_feed || (ends_line && length > 0 && field.end[-1] == '\r')))
        return "holds a line break; set QuotedData = 'Optional'";
    if (holds(field, layout->delimiter) || holds(field, layout->escape)) {
        if (write_escaped(layout, field, out))
            return NULL;
        if (!unchecked)
            return "holds the delimiter; set QuotedData = 'Optional', or EscapeTextDelimiter";
        out->size = before;
    }
    tpt_buffer_append(out, field.start, length);
    return NULL;
}

static bool write_with_care(TptWriter *writer, const TptBatch *batch, GError **error)
{
    const TptLayout *layout = writer->layout;
    const TptValue *value = batch->values;

    writer->bytes.size = writer->scratch.size = 0;
    for (size_t row = 0; row < batch->rows; row++) {
        for (size_t i = 0; i < batch->columns; i++, value++) {
            bool delimited = i < delimiters_in_row(layout);
            TptMark after = delimited ? layout->delimiter : (TptMark){"", 0};
            char *start =
                tpt_buffer_reserve(&writer->scratch, tpt_render_size(value) + after.length);
            char *end = tpt_render(start, &layout->schema->fields[i].type, value);
            Field field = {start, end, mempcpy(end, after.bytes, after.length)};
            const char *problem = value->kind == TPT_VALUE_NULL
                                      ? NULL
                                      : write_field(layout, field, !delimited, &writer->bytes);

            if (problem != NULL)
                return tpt_writer_refuse(writer, row, i, problem, error);
            append_mark(&writer->bytes, after);
        }
        tpt_buffer_append(&writer->bytes, "\n", 1);
    }
    return true;
}

bool tpt_format_delimited(TptWriter *writer, const TptBatch *batch, GError **error)
{
    TptQuoting quoting = writer->layout->quoting;

    if (quoting == TPT_QUOTES_NO || (quoting == TPT_QUOTES_OPTIONAL && !has_empty_string(batch))) {
        write_bare(writer, batch);
        if (only_our_marks(writer, batch->rows))
            return true;
    }
    return write_with_care(writer, batch, error);
}
