#include "tpt/formats/writer.h"

#include "body.h"
#include "delimited_writer.h"
#include "tpt/base/error.h"
#include "tpt/types/outcome.h"
#include "transcode.h"

void tpt_writer_clear(TptWriter *writer)
{
    tpt_buffer_clear(&writer->bytes);
    tpt_buffer_clear(&writer->scratch);
}

bool tpt_writer_refuse(const TptWriter *writer, size_t row, size_t column, const char *reason,
                       GError **error)
{
    return tpt_fail(error, "row %" G_GUINT64_FORMAT ", column \"%s\": the value %s",
                    writer->rows + row + 1, writer->layout->schema->fields[column].name, reason);
}

static bool check_no_line_break(const TptWriter *writer, const TptValue *values, size_t row,
                                GError **error)
{
    size_t columns = writer->layout->schema->count;

    for (size_t i = 0; i < columns; i++) {
        const TptValue *value = &values[i];

        if (value->kind == TPT_VALUE_TEXT &&
            (memchr(value->bytes, '\n', value->length) != NULL ||
             (i + 1 == columns && value->bytes[value->length - 1] == '\r')))
            return tpt_writer_refuse(writer, row, i,
                                     "holds a line break, which Format 'Text' cannot", error);
    }
    return true;
}

static bool format_record(TptWriter *writer, const TptValue *values, size_t row, GError **error)
{
    const TptLayout *layout = writer->layout;
    TptBuffer *out = &writer->bytes;
    size_t prefix = tpt_length_prefix_size(layout->format);
    size_t start = out->size;

    if (layout->format == TPT_TEXT && layout->schema->count > 1 &&
        !layout->settings->lossy_conversions && !check_no_line_break(writer, values, row, error))
        return false;
    tpt_buffer_append(out, "\0\0\0", prefix);

    ptrdiff_t invalid = tpt_body_write(layout, values, out);
    if (invalid >= 0)
        return tpt_writer_refuse(writer, row, (size_t)invalid,
                                 tpt_outcome_info(values[invalid].outcome)->reason, error);

    size_t length = out->size - start - prefix;
    if (length > (prefix == 2 ? UINT16_MAX : TPT_MAX_RECORD_SIZE))
        return tpt_fail(error,
                        "row %" G_GUINT64_FORMAT " has %zu bytes, which is more than a record "
                        "holds; Binary4 and Formatted4 hold 4 MiB",
                        writer->rows + row + 1, length);
    memcpy(out->data + start, &length, prefix);
    tpt_buffer_append(out, "\n", tpt_has_line_end(layout->format));
    return true;
}

/* Blanks stand for a missing date in Text, and may be passed on. Other invalid values may not. */
static bool check_values(const TptWriter *writer, TptBatch *batch, GError **error)
{
    if (writer->layout->charset->iconv_name == NULL && !batch->may_have_invalid)
        return true;
    tpt_transcode_batch(batch, writer->layout->charset, TPT_FROM_UTF8);
    for (size_t i = 0; i < batch->rows * batch->columns; i++) {
        const TptValue *value = &batch->values[i];

        if (value->kind == TPT_VALUE_INVALID &&
            tpt_length_without_padding(value->bytes, value->length) > 0)
            return tpt_writer_refuse(writer, i / batch->columns, i % batch->columns,
                                     value->outcome == TPT_BAD_ENCODING
                                         ? "has a character that the job's character set lacks"
                                         : tpt_outcome_info(value->outcome)->reason,
                                     error);
    }
    return true;
}

bool tpt_writer_format(TptWriter *writer, TptBatch *batch, GError **error)
{
    bool delimited = writer->layout->format == TPT_DELIMITED;

    writer->bytes.size = 0;
    if (!check_values(writer, batch, error) ||
        (delimited && !tpt_format_delimited(writer, batch, error)))
        return false;
    for (size_t row = 0; row < batch->rows && !delimited; row++) {
        if (!format_record(writer, tpt_batch_row(batch, row), row, error))
            return false;
    }
    writer->rows += batch->rows;
    return true;
}
