/* The APPLY statement: which operators it joins, and which columns pass between them. */
#include "context.h"

#include "tpt/base/strings.h"

enum { MOST_INSTANCES = 128 };

static const char *const role_names[] = {"a producer", "a consumer", "a filter", "standalone"};

static unsigned check_instances(TptChecker *checker, const TptAstOperatorUse *use)
{
    guint64 count = 1;

    if (use->instances != NULL &&
        !g_ascii_string_to_unsigned(use->instances->text, 10, 1, MOST_INSTANCES, &count, NULL))
        tpt_report_error(checker->diagnostics, use->instances->span,
                         "the number of instances must be 1 to %d", MOST_INSTANCES);
    return (unsigned)count;
}

/* NULL unless the operator exists, has one of the `roles`, can run, and lacks no attribute. */
static TptPlanOperator *check_use(TptChecker *checker, const TptAstOperatorUse *use, unsigned roles,
                                  const char *position)
{
    const TptDefinition *definition = tpt_scope_find(checker, &checker->operators, use->name);

    if (definition == NULL || definition->type == NULL)
        return NULL;
    if ((roles & 1U << definition->type->role) == 0) {
        tpt_report_error(checker->diagnostics, use->name->span,
                         "operator \"%s\" is %s, so it cannot follow %s", use->name->text,
                         role_names[definition->type->role], position);
        return NULL;
    }
    if (definition->type->kind == TPT_OPERATOR_UNSUPPORTED) {
        tpt_report_error(checker->diagnostics, definition->syntax->type->span,
                         "operators of type %s are not supported yet", definition->type->name);
        return NULL;
    }

    TptPlanOperator *op =
        TPT_BOX(checker->arena, TptPlanOperator, .type = definition->type,
                .name = definition->syntax->name->text, .instances = check_instances(checker, use),
                .schema = definition->schema, .span = use->name->span);
    TPT_EACH (const TptAttribute, attribute, definition->attributes)
        tpt_list_add(checker->arena, &op->attributes, attribute);
    tpt_check_attributes(checker, op->type, use->overrides, &op->attributes);
    return tpt_check_required(checker, op) ? op : NULL;
}

static void report_missing_column(TptChecker *checker, const TptSchema *schema,
                                  const TptAstName *name)
{
    TptSpelling spelling = {.typed = name->text};

    for (size_t i = 0; i < schema->count; i++)
        tpt_spelling_consider(&spelling, schema->fields[i].name);
    tpt_report_error(checker->diagnostics, name->span, "schema \"%s\" has no column \"%s\"",
                     schema->name, name->text)
        ->hint = tpt_hint_nearest(checker->arena, spelling.nearest);
}

/* The rows that the SELECT delivers, or NULL if they are unknown. */
static const TptSchema *check_columns(TptChecker *checker, TptPlanStep *step, TptList names)
{
    const TptSchema *all = step->producer->schema;
    TptField *fields = TPT_NEW_ARRAY(checker->arena, TptField, names.count);
    size_t *projection = TPT_NEW_ARRAY(checker->arena, size_t, names.count);
    bool unchanged = all != NULL && names.count == all->count;

    if (all == NULL || names.count == 0)
        return all;
    for (size_t i = 0; i < names.count; i++) {
        const TptAstName *name = names.items[i];
        ptrdiff_t column = tpt_schema_find(all, name->text);

        if (column < 0) {
            report_missing_column(checker, all, name);
            return NULL;
        }
        projection[i] = (size_t)column;
        fields[i] = all->fields[column];
        unchanged &= projection[i] == i;
    }
    step->projection = unchanged ? NULL : projection;
    return TPT_BOX(checker->arena, TptSchema, all->name, fields, names.count);
}

static bool same_structure(const TptSchema *left, const TptSchema *right)
{
    for (size_t i = 0; i < left->count && left->count == right->count; i++) {
        const TptType *type = &left->fields[i].type;

        if (!tpt_type_same(type, &right->fields[i].type) ||
            type->ansi_date != right->fields[i].type.ansi_date)
            return false;
    }
    return left->count == right->count;
}

/* The manual wants SCHEMA * on a consumer, but TPT runs one that names a schema that fits. */
static void give_schema(TptChecker *checker, TptPlanOperator *consumer, const TptSchema *delivered)
{
    if (consumer->schema == NULL || delivered == NULL) {
        consumer->schema = delivered;
    } else if (same_structure(consumer->schema, delivered)) {
        tpt_report_warning(checker->diagnostics, consumer->span,
                           "consumer \"%s\" names a schema, where SCHEMA * is expected",
                           consumer->name);
    } else {
        tpt_report_error(checker->diagnostics, consumer->span,
                         "TPT03107: consumer \"%s\" names the schema \"%s\", whose columns differ "
                         "from those that the SELECT delivers",
                         consumer->name, consumer->schema->name)
            ->hint = "Define the consumer with SCHEMA *.";
        consumer->schema = NULL;
    }
}

static const TptSchema *check_select(TptChecker *checker, TptPlanStep *step,
                                     const TptAstSelect *select)
{
    if (select->filter != NULL)
        check_use(checker, select->filter, 1U << TPT_FILTER, "VIA");
    step->producer = check_use(checker, select->producer, 1U << TPT_PRODUCER, "FROM");
    if (step->producer == NULL)
        return NULL;
    if (step->producer->type->kind == TPT_OPERATOR_FILE_READER)
        tpt_check_file_operator(checker, step->producer);
    else
        step->query = tpt_check_sql(
            checker, step->producer,
            tpt_attribute_given(step->producer, "SelectStmt")->texts.items[0], TPT_SQL_FOR_QUERY);
    return check_columns(checker, step, select->columns);
}

const TptPlanStep *tpt_check_step(TptChecker *checker, const char *name, const TptAstApply *apply)
{
    TptPlanStep *step = TPT_BOX(checker->arena, TptPlanStep, .name = name);
    const TptSchema *delivered =
        apply->select != NULL ? check_select(checker, step, apply->select) : NULL;
    TptPlanOperator *target =
        check_use(checker, apply->target, 1U << TPT_CONSUMER | 1U << TPT_STANDALONE, "TO");

    if (apply->filter != NULL)
        check_use(checker, apply->filter, 1U << TPT_FILTER, "VIA");
    if (target == NULL)
        return step;
    step->target = target;
    if (target->type->role == TPT_STANDALONE && apply->select != NULL)
        tpt_report_error(checker->diagnostics, apply->select->span,
                         "operator \"%s\" is standalone, so it takes no SELECT", target->name);
    else if (target->type->role == TPT_CONSUMER && apply->select == NULL)
        tpt_report_error(checker->diagnostics, target->span,
                         "consumer \"%s\" needs a SELECT to give it rows", target->name);
    else if (target->type->role == TPT_CONSUMER)
        give_schema(checker, target, delivered);
    if (target->type->kind == TPT_OPERATOR_FILE_WRITER)
        tpt_check_file_operator(checker, target);
    tpt_check_groups(checker, step, apply->groups);
    return step;
}
