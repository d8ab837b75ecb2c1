/* Rules that tie a DataConnector's attributes to each other and to its schema. */
#include "context.h"

#include "tpt/base/strings.h"

static TptSpan place_of(const TptPlanOperator *op, const char *attribute)
{
    const TptAttribute *given = tpt_attribute_given(op, attribute);

    return given != NULL ? given->span : op->span;
}

static void check_text_schema(TptChecker *checker, const TptPlanOperator *op)
{
    for (size_t i = 0; i < op->schema->count; i++) {
        const TptField *field = &op->schema->fields[i];
        TptTypeKind kind = field->type.kind;

        if (kind == TPT_CHAR || kind == TPT_TIME || kind == TPT_TIMESTAMP ||
            field->type.ansi_date || (field->holds_file_name && op->type->role == TPT_PRODUCER))
            continue;
        tpt_report_error(checker->diagnostics, place_of(op, "Format"),
                         "TPT19108: Format 'Text' needs fixed-width text, but column \"%s\" is %s",
                         field->name, tpt_type_describe(checker->arena, &field->type))
            ->hint = "Declare every column as CHAR or ANSIDATE, or use Format 'Delimited'.";
        return;
    }
}

static void check_mark(TptChecker *checker, const TptPlanOperator *op, const char *attribute,
                       const char *delimiter)
{
    const char *mark = tpt_attribute_text(op, attribute);

    if (mark != NULL && !tpt_value_is_unknown(op, "TextDelimiter") &&
        (strstr(mark, delimiter) != NULL || strstr(delimiter, mark) != NULL ||
         strpbrk(mark, "\r\n") != NULL))
        tpt_report_error(checker->diagnostics, place_of(op, attribute),
                         "%s overlaps the delimiter or the line end", attribute);
}

static void check_delimited(TptChecker *checker, const TptPlanOperator *op)
{
    const char *delimiter = tpt_text_delimiter(checker->arena, op);

    if (delimiter == NULL) {
        tpt_report_error(checker->diagnostics, place_of(op, "TextDelimiterHEX"),
                         "TextDelimiterHEX must be pairs of hexadecimal digits, other than 00");
        return;
    }
    if (strpbrk(delimiter, "\r\n") != NULL)
        tpt_report_error(checker->diagnostics, place_of(op, "TextDelimiter"),
                         "the delimiter cannot hold a line end");
    check_mark(checker, op, "EscapeTextDelimiter", delimiter);
    if (tpt_attribute_choice(op, "QuotedData") != 0) {
        check_mark(checker, op, "OpenQuoteMark", delimiter);
        check_mark(checker, op, "CloseQuoteMark", delimiter);
    }
    if (op->type->role == TPT_PRODUCER && strlen(tpt_attribute_text(op, "TrimChar")) > 1)
        tpt_report_error(checker->diagnostics, place_of(op, "TrimChar"),
                         "TrimChar must be one ASCII character");
}

static void check_record_schema(TptChecker *checker, const TptPlanOperator *op)
{
    for (size_t i = 0; i < op->schema->count; i++) {
        const TptField *field = &op->schema->fields[i];

        if ((field->type.kind == TPT_VARCHAR || field->type.kind == TPT_VARBYTE) &&
            field->type.length == 0)
            tpt_advise(checker, TPT_RULE_NOT_SUPPORTED, place_of(op, "Format"),
                       "the type of column \"%s\" is not supported yet in this format",
                       field->name);
    }
}

void tpt_check_file_operator(TptChecker *checker, const TptPlanOperator *op)
{
    const char *format = tpt_attribute_text(op, "Format");
    const char *name = tpt_attribute_text(op, "FileName");
    const char *extension = name != NULL ? strrchr(name, '.') : NULL;

    if (extension != NULL && tpt_choice_index(".gz|.zip|.zst", extension) >= 0)
        tpt_advise(checker, TPT_RULE_NOT_SUPPORTED, place_of(op, "FileName"),
                   "compressed files are not supported yet");
    if (tpt_same_name(format, "Delimited"))
        check_delimited(checker, op);
    else if (format != NULL && op->schema != NULL)
        (tpt_same_name(format, "Text") ? check_text_schema : check_record_schema)(checker, op);
}
