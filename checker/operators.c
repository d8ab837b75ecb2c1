/* Operators: their definitions, with the schema clause that each role calls for, and their uses. */
#include "context.h"

static bool is_deferred(const TptAstSchemaUse *use)
{
    return use->name == NULL && use->written == NULL;
}

static TptSchemaSource resolve(TptChecker *checker, const TptAstOperator *syntax,
                               const TptAstSchemaUse *use)
{
    return tpt_check_schema_use(checker, syntax->name->text, use);
}

static TptSchemaSource check_producer(TptChecker *checker, const TptAstOperator *syntax)
{
    const TptAstSchemaClause *clause = &syntax->schemas;
    const TptAstSchemaUse *use = clause->plain != NULL ? clause->plain : clause->output;

    if (clause->input != NULL)
        tpt_report_error(checker->diagnostics, clause->input->span,
                         "producer \"%s\" cannot have an input schema", syntax->name->text);
    else if (*syntax->name->text == '$' && (use == NULL || is_deferred(use)))
        return (TptSchemaSource){0};
    else if (use == NULL || is_deferred(use))
        tpt_report_error(checker->diagnostics, use != NULL ? use->span : syntax->type->span,
                         "producer \"%s\" must name a schema", syntax->name->text)
            ->hint = "Write SCHEMA and the name of a DEFINE SCHEMA; SCHEMA * is for consumers.";
    else
        return resolve(checker, syntax, use);
    return (TptSchemaSource){0};
}

static TptSchemaSource check_consumer(TptChecker *checker, const TptAstOperator *syntax)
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
    return (TptSchemaSource){0};
}

static TptSchemaSource check_filter(TptChecker *checker, const TptAstOperator *syntax)
{
    if (syntax->schemas.input == NULL || syntax->schemas.output == NULL) {
        tpt_report_error(checker->diagnostics, syntax->type->span,
                         "filter \"%s\" needs both an input and an output schema",
                         syntax->name->text)
            ->hint = "Write INPUT SCHEMA name OUTPUT SCHEMA name after its type.";
        return (TptSchemaSource){0};
    }
    resolve(checker, syntax, syntax->schemas.input);
    return resolve(checker, syntax, syntax->schemas.output);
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
        TPT_BOX(checker->arena, TptDefinition, syntax->name->text,
                tpt_operator_type_find(words, &nearest), syntax->type->span);

    if (definition->type == NULL) {
        tpt_report_error(checker->diagnostics, syntax->type->span,
                         "there is no operator type \"%s\"", words)
            ->hint = tpt_hint_nearest(checker->arena, nearest);
        return definition;
    }
    if (definition->type->kind == TPT_OPERATOR_EXTERNAL && syntax->external_name == NULL)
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
        definition->schema = check_filter(checker, syntax);
        break;
    case TPT_STANDALONE:
        check_standalone(checker, syntax);
        break;
    }
    tpt_check_attributes(checker, definition->type, syntax->attributes, &definition->attributes);
    return definition;
}

static unsigned check_instances(TptChecker *checker, const TptText *text)
{
    enum { MOST_INSTANCES = 128 };
    guint64 count = 1;

    if (text != NULL && !text->unknown &&
        !g_ascii_string_to_unsigned(text->chars, 10, 1, MOST_INSTANCES, &count, NULL))
        tpt_report_error(checker->diagnostics, text->span,
                         "the number of instances must be 1 to %d", MOST_INSTANCES);
    return (unsigned)count;
}

TptUse tpt_check_use(TptChecker *checker, const TptAstOperatorUse *use, unsigned roles,
                     const char *position)
{
    static const char *const role_names[] = {"a producer", "a consumer", "a filter", "standalone"};
    bool is_template = *use->name->text == '$' && !use->name->quoted;
    const TptDefinition *definition = is_template
                                          ? tpt_check_template(checker, use->name)
                                          : tpt_scope_find(checker, &checker->operators, use->name);

    if (definition == NULL || definition->type == NULL)
        return (TptUse){0};
    if ((roles & 1U << definition->type->role) == 0) {
        tpt_report_error(checker->diagnostics, use->name->span,
                         "operator \"%s\" is %s, so it cannot follow %s", use->name->text,
                         role_names[definition->type->role], position);
        return (TptUse){0};
    }
    if (!tpt_operator_runs(definition->type->kind))
        tpt_advise(checker, TPT_RULE_NOT_SUPPORTED, definition->span,
                   "operators of type %s are not supported yet", definition->type->name);

    TptPlanOperator *op =
        TPT_BOX(checker->arena, TptPlanOperator, definition->name, definition->type,
                check_instances(checker, use->instances), .span = use->name->span);
    TPT_EACH (const TptAttribute, attribute, definition->attributes)
        tpt_list_add(checker->arena, &op->attributes, attribute);
    tpt_check_attributes(checker, op->type, use->overrides, &op->attributes);
    tpt_check_required(checker, op, definition->template);
    if (use->schema == NULL)
        return (TptUse){op, definition->schema,
                        is_template && definition->schema.written == NULL &&
                            definition->schema.generated == NULL};
    if (!is_template)
        tpt_report_error(checker->diagnostics, use->schema->span,
                         "only a template takes a schema in parentheses");
    return (TptUse){op, tpt_check_schema_use(checker, op->name, use->schema)};
}
