#include "context.h"

#include "tpt/base/strings.h"

enum { MOST_COLUMNS = 2048 };

static bool has_unsupported_word(const TptAstPhrase *phrase)
{
    TPT_EACH (const TptAstName, word, phrase->words) {
        if (tpt_choice_index(
                "VARDATE|INTERVAL|PERIOD|BLOB|CLOB|JSON|XML|GRAPHIC|VARGRAPHIC|METADATA",
                word->text) >= 0)
            return true;
    }
    return false;
}

static void check_type(TptChecker *checker, const TptAstColumn *column, TptType *type)
{
    const TptAstPhrase *phrase = column->type;
    const char *words = tpt_phrase_text(checker->arena, phrase, phrase->words.count);

    if (has_unsupported_word(phrase)) {
        tpt_report_error(checker->diagnostics, phrase->span,
                         "the type of column \"%s\" is not supported yet", column->name->text)
            ->hint = "For a delimited file or an export, declare it as VARCHAR.";
        return;
    }
    const char *problem = phrase->number_count > G_N_ELEMENTS(phrase->numbers)
                              ? "there is no such type"
                              : tpt_type_from_name(type, (TptTypeName){words, phrase->numbers[0],
                                                                       phrase->numbers[1]});
    if (problem != NULL)
        tpt_report_error(checker->diagnostics, phrase->span, "column \"%s\" is declared as %s: %s",
                         column->name->text, words, problem)
            ->hint = phrase->words.count > 2 ? "Is a comma missing?" : NULL;
    /* In a single-byte set, the schema's bytes are characters. */
    type->length_in_bytes = checker->charset->iconv_name == NULL;
}

const TptSchema *tpt_check_schema(TptChecker *checker, const char *name, TptList columns)
{
    g_auto(TptScope) names = tpt_scope_new("column");
    TptField *fields = TPT_NEW_ARRAY(checker->arena, TptField, columns.count);
    size_t earlier_errors = checker->diagnostics->errors;

    for (size_t i = 0; i < columns.count; i++) {
        const TptAstColumn *column = columns.items[i];

        if (i == MOST_COLUMNS) {
            tpt_report_error(checker->diagnostics, column->name->span,
                             "a schema has at most %d columns", MOST_COLUMNS);
            break;
        }
        fields[i].name = column->name->text;
        tpt_scope_define(checker, &names, column->name, column);
        check_type(checker, column, &fields[i].type);
    }
    return TPT_BOX(checker->arena, TptSchema, name, fields,
                   checker->diagnostics->errors == earlier_errors ? columns.count : 0);
}
