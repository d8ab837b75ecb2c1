/* DML groups: how many each operator takes, their options, and the SQL in their strings. */
#include "context.h"

#include "tpt/base/strings.h"

const TptSqlRequest *tpt_check_sql(TptChecker *checker, const TptPlanOperator *op,
                                   const TptText *text, TptSqlUse use)
{
    TptSqlOptions options = {
        .use = use,
        .fields = use == TPT_SQL_FOR_LOAD ? op->schema : NULL,
        .syntax_errors_excused = use == TPT_SQL_FOR_DDL && tpt_error_list_has(op, 3706),
        .postgresql = tpt_attribute_choice(op, "SqlDialect") == 1,
        .ansi_dates = tpt_attribute_choice(op, "DateForm") == 1,
    };

    return tpt_sql_parse(checker->arena, text, options, checker->diagnostics);
}

static void check_option(TptChecker *checker, TptPlanGroup *group, const TptAstPhrase *option)
{
    static const char known[] =
        "^((MARK|IGNORE) (DUPLICATE( INSERT| UPDATE)?|(MISSING|EXTRA)( UPDATE| DELETE)?) ROWS|"
        "(SERIALIZE|ARRAY ?SUPPORT) (ON|OFF)|USE)$";
    const char *words = tpt_phrase_text(checker->arena, option, option->words.count);

    if (!g_regex_match_simple(known, words, G_REGEX_CASELESS, 0))
        tpt_report_error(checker->diagnostics, option->span,
                         "\"%s\" is not a DML option that is supported", words);
    /* The others change nothing for an INSERT. */
    if (tpt_choice_index("IGNORE DUPLICATE ROWS|IGNORE DUPLICATE INSERT ROWS", words) >= 0)
        group->ignore_duplicates = true;
}

static bool check_count(TptChecker *checker, const TptPlanOperator *target, TptList groups)
{
    const TptAstGroup *last = groups.count > 0 ? groups.items[groups.count - 1] : NULL;
    TptOperatorKind kind = target->type->kind;

    if (kind == TPT_OPERATOR_FILE_WRITER) {
        if (last != NULL)
            tpt_report_warning(checker->diagnostics, last->span,
                               "operator \"%s\" writes a file, so this SQL is ignored",
                               target->name);
    } else if (last == NULL) {
        tpt_report_error(checker->diagnostics, target->span,
                         "operator \"%s\" needs SQL between APPLY and TO", target->name);
    } else if (kind != TPT_OPERATOR_DDL && (groups.count > 1 || last->statements.count > 1)) {
        tpt_report_error(checker->diagnostics, last->span,
                         kind == TPT_OPERATOR_LOAD
                             ? "LOAD takes exactly one INSERT statement"
                             : "more than one statement for STREAM is not supported yet");
    } else {
        return true;
    }
    return false;
}

/* Each statement of the file is a group. PostgreSQL's own SQL is not ours to split. */
static void check_command_file(TptChecker *checker, TptPlanStep *step, const char *path,
                               TptList groups)
{
    TptSpan attribute = tpt_attribute_given(step->target, "SQLCmdFileName")->span;
    g_autoptr(GError) error = NULL;
    const TptSource *source =
        groups.count > 0 ? NULL : tpt_source_read(checker->arena, path, &error);
    bool whole = tpt_attribute_choice(step->target, "SqlDialect") == 1;

    if (source == NULL) {
        tpt_report_error(checker->diagnostics, attribute, "%s",
                         error != NULL
                             ? error->message
                             : "with SQLCmdFileName, there can be no SQL between APPLY and TO");
        return;
    }
    for (TptSpan span = {source}; tpt_sql_skip_blanks(source, span.end) < source->size;) {
        TptPlanGroup *group = TPT_NEW(checker->arena, TptPlanGroup);

        span =
            whole ? (TptSpan){source, 0, source->size} : tpt_sql_next_statement(source, span.end);
        tpt_list_add(checker->arena, &group->requests,
                     tpt_check_sql(checker, step->target, tpt_text_of_span(checker->arena, span),
                                   TPT_SQL_FOR_DDL));
        tpt_list_add(checker->arena, &step->groups, group);
    }
}

void tpt_check_groups(TptChecker *checker, TptPlanStep *step, TptList groups)
{
    TptSqlUse use =
        step->target->type->kind == TPT_OPERATOR_DDL ? TPT_SQL_FOR_DDL : TPT_SQL_FOR_LOAD;

    if (use == TPT_SQL_FOR_DDL && tpt_attribute_text(step->target, "SQLCmdFileName") != NULL) {
        check_command_file(checker, step, tpt_attribute_text(step->target, "SQLCmdFileName"),
                           groups);
        return;
    }
    if (!check_count(checker, step->target, groups))
        return;
    TPT_EACH (const TptAstGroup, written, groups) {
        TptPlanGroup *group = TPT_NEW(checker->arena, TptPlanGroup);

        TPT_EACH (const TptText, statement, written->statements)
            tpt_list_add(checker->arena, &group->requests,
                         tpt_check_sql(checker, step->target, statement, use));
        TPT_EACH (const TptAstPhrase, option, written->options)
            check_option(checker, group, option);
        tpt_list_add(checker->arena, &step->groups, group);
    }
}
