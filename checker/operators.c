/* DEFINE OPERATOR: the type, and the schema clause that its role calls for. */
#include "context.h"

static bool is_deferred(const TptAstSchemaUse *use)
{
    return use->name == NULL && use->columns.count == 0;
}

static const TptSchema *resolve(TptChecker *checker, const TptAstOperator *syntax,
                                const TptAstSchemaUse *use)
{
    if (is_deferred(use))
        return NULL;

    const TptSchema *schema = use->name != NULL
                                  ? tpt_scope_find(checker, &checker->schemas, use->name)
                                  : tpt_check_schema(checker, syntax->name->text, use->columns);
    return schema != NULL && schema->count > 0 ? schema : NULL;
}

static const TptSchema *check_producer(TptChecker *checker, const TptAstOperator *syntax)
{
    const TptAstSchemaClause *clause = &syntax->schemas;
    const TptAstSchemaUse *use = clause->plain != NULL ? clause->plain : clause->output;

    if (clause->input != NULL)
        tpt_report_error(checker->diagnostics, clause->input->span,
                         "producer \"%s\" cannot have an input schema", syntax->name->text);
    else if (use == NULL || is_deferred(use))
        tpt_report_error(checker->diagnostics, use != NULL ? use->span : syntax->type->span,
                         "producer \"%s\" must name a schema", syntax->name->text)
            ->hint = "Write SCHEMA and the name of a DEFINE SCHEMA; SCHEMA * is for consumers.";
    else
        return resolve(checker, syntax, use);
    return NULL;
}

static const TptSchema *check_consumer(TptChecker *checker, const TptAstOperator *syntax)
{
    const TptAstSchemaClause *clause = &syntax->schemas;
    const TptAstSchemaUse *use = clause->plain != NULL ? clause->plain : clause->input;

    if (clause->output != NULL)
        tpt_report_error(checker->diagnostics, clause->output->span,
                         "consumer \"%s\" cannot have an output schema", syntax->name->text);
    else if (use == NULL)
        tpt_report_error(checker->diagnostics, syntax->type->span,
                         "consumer \"%s\" has no schema clause", syntax->name->text)
            ->hint = "Write SCHEMA * after its type.";
    else
        return resolve(checker, syntax, use);
    return NULL;
}

static void check_filter(TptChecker *checker, const TptAstOperator *syntax)
{
    if (syntax->schemas.input == NULL || syntax->schemas.output == NULL) {
        tpt_report_error(checker->diagnostics, syntax->type->span,
                         "filter \"%s\" needs both an input and an output schema",
                         syntax->name->text)
            ->hint = "Write INPUT SCHEMA name OUTPUT SCHEMA name after its type.";
        return;
    }
    resolve(checker, syntax, syntax->schemas.input);
    resolve(checker, syntax, syntax->schemas.output);
}

static void check_standalone(TptChecker *checker, const TptAstOperator *syntax)
{
    const TptAstSchemaClause *clause = &syntax->schemas;
    const TptAstSchemaUse *use = clause->plain != NULL ? clause->plain : clause->input;

    use = use != NULL ? use : clause->output;
    if (use != NULL)
        tpt_report_error(checker->diagnostics, use->span,
                         "standalone operator \"%s\" cannot have a schema", syntax->name->text)
            ->hint = "It exchanges no rows, so remove the clause.";
}

const TptDefinition *tpt_check_operator(TptChecker *checker, const TptAstOperator *syntax)
{
    const char *words = tpt_phrase_text(checker->arena, syntax->type, syntax->type->words.count);
    const char *nearest = NULL;
    TptDefinition *definition =
        TPT_BOX(checker->arena, TptDefinition, syntax, tpt_operator_type_find(words, &nearest));

    if (definition->type == NULL) {
        tpt_report_error(checker->diagnostics, syntax->type->span,
                         "there is no operator type \"%s\"", words)
            ->hint = tpt_hint_nearest(checker->arena, nearest);
        return definition;
    }
    if (definition->type->external && syntax->external_name == NULL)
        tpt_report_error(checker->diagnostics, syntax->type->span,
                         "an operator of the generic type %s needs EXTERNAL NAME",
                         definition->type->name);
    switch (definition->type->role) {
    case TPT_PRODUCER:
        definition->schema = check_producer(checker, syntax);
        break;
    case TPT_CONSUMER:
        definition->schema = check_consumer(checker, syntax);
        break;
    case TPT_FILTER:
        check_filter(checker, syntax);
        break;
    case TPT_STANDALONE:
        check_standalone(checker, syntax);
        break;
    }
    tpt_check_attributes(checker, definition->type, syntax->attributes, &definition->attributes);
    return definition;
}
