#include "context.h"

#include "tpt/parser/parser.h"

static const TptCharset *check_charset(TptChecker *checker, const TptAstJob *job,
                                       const TptSettings *settings)
{
    const TptAstName *named = job->character_set;
    const char *name = named != NULL ? named->text : settings->default_character_set;
    const TptCharset *charset = tpt_charset_find(name);

    if (charset != NULL)
        return charset;
    tpt_report_error(checker->diagnostics, named != NULL ? named->span : job->name->span,
                     "character set \"%s\"%s is not supported", name,
                     named != NULL ? "" : ", from the setting DefaultCharacterSet,")
        ->hint = "Use UTF8, or a single-byte set such as LATIN1_0A or LATIN1252_0A.";
    return tpt_charset_find("UTF8");
}

static TptList check_steps(TptChecker *checker, const TptAstJob *job)
{
    g_auto(TptScope) names = tpt_scope_new("step");
    TptList steps = {0};

    if (job->steps.count == 0)
        tpt_report_error(checker->diagnostics, job->name->span, "the job has no APPLY statement");
    TPT_EACH (const TptAstStep, step, job->steps) {
        if (step->name != NULL)
            tpt_scope_define(checker, &names, step->name, step);
        else if (job->steps.count > 1)
            tpt_report_error(checker->diagnostics, step->span,
                             "this APPLY statement is not the job's only one, so it needs a STEP")
                ->hint = "Write STEP name (APPLY ...;);";
        tpt_list_add(checker->arena, &steps,
                     tpt_check_step(checker, step->name != NULL ? step->name->text : "MAIN_STEP",
                                    step->apply));
    }
    return steps;
}

const TptPlan *tpt_check_script(TptArena *arena, const TptSource *source,
                                const TptSettings *settings, TptDiagnostics *diagnostics)
{
    size_t earlier_errors = diagnostics->errors;
    const TptAstJob *job = tpt_parse_script(arena, source, diagnostics);

    if (job == NULL)
        return NULL;

    TptChecker checker = {.arena = arena,
                          .diagnostics = diagnostics,
                          .schemas = tpt_scope_new("schema"),
                          .operators = tpt_scope_new("operator")};
    checker.charset = check_charset(&checker, job, settings);
    TPT_EACH (const TptAstSchema, schema, job->schemas)
        tpt_scope_define(&checker, &checker.schemas, schema->name,
                         tpt_check_schema(&checker, schema->name->text, schema->columns));
    TPT_EACH (const TptAstOperator, op, job->operators)
        tpt_scope_define(&checker, &checker.operators, op->name, tpt_check_operator(&checker, op));

    const TptPlan *plan = TPT_BOX(arena, TptPlan, checker.charset, check_steps(&checker, job));
    tpt_scope_clear(&checker.schemas);
    tpt_scope_clear(&checker.operators);
    return diagnostics->errors == earlier_errors ? plan : NULL;
}
