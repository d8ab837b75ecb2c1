/* Divides a load's INSERT between the client and the server. */
#include "sql/statement/statement.h"

typedef struct {
    const SqlNode *statement;
    TptSqlInsert *insert;
} Work;

/* A field that is cast to its column's own type needs one conversion, not two. */
static bool is_cast_field(const TptSqlScalar *scalar, const TptType *column)
{
    return scalar->apply == sql_apply_conversion &&
           ((const TptSqlScalar *)scalar->operands.items[0])->evaluate == sql_evaluate_field &&
           tpt_type_same(&scalar->conversion->to, column) &&
           scalar->conversion->to.latin == column->latin &&
           scalar->conversion->to.uppercase == column->uppercase;
}

static bool plan_on_client(SqlTranslator *tr, const SqlAssignment *assignment,
                           TptSqlInsertValue *planned)
{
    const TptSqlColumn *column = assignment->column;
    const SqlValue *value = assignment->value;
    TptType type = column->type.kind == TPT_OTHER ? (TptType){TPT_VARCHAR} : column->type;

    if (value->scalar == NULL || column->identity == TPT_SQL_BY_DEFAULT ||
        tpt_type_family(&type) == TPT_FAMILY_OTHER)
        return false;
    if (value->is_constant)
        value = sql_convert(tr, value, &type, TPT_ASSIGN);

    const TptSqlScalar *scalar = value->scalar;
    if (is_cast_field(scalar, &type)) {
        planned->conversion = scalar->conversion;
        scalar = scalar->operands.items[0];
    } else if (tpt_type_family(&value->type) != TPT_FAMILY_OTHER) {
        planned->conversion = sql_conversion(
            tr, &value->type, &type, column->type.kind == TPT_OTHER ? TPT_EXACT : TPT_ASSIGN);
    } else {
        return false;
    }
    if (scalar->evaluate == sql_evaluate_field)
        planned->field = scalar->option;
    else
        planned->scalar = scalar;
    return true;
}

static void plan(SqlTranslator *tr, void *data)
{
    const Work *work = data;
    const SqlNode *path = sql_child(work->statement, 0);
    const TptSqlTable *table = sql_open_table(tr, path);
    bool *server_fields = TPT_NEW_ARRAY(tr->arena, bool, tr->fields->count + 1);

    tr->fields_used = TPT_NEW_ARRAY(tr->arena, bool, tr->fields->count + 1);

    TptList assignments = sql_row_assignments(tr, table, sql_child(work->statement, 1));
    TptSqlInsertValue *values = TPT_NEW_ARRAY(tr->arena, TptSqlInsertValue, assignments.count + 1);
    if (tr->plan->steps.count > 0)
        sql_refuse(tr, "Use an ordinary table.", "a load cannot use a global temporary table");
    if (assignments.count == 0)
        sql_refuse(tr, "Give at least one column a value.", "this INSERT loads no column");
    for (size_t i = 0; i < assignments.count; i++) {
        SqlAssignment *assignment = assignments.items[i];

        tr->node = assignment->node;
        values[i] = (TptSqlInsertValue){assignment->column, .field = -1};
        if (plan_on_client(tr, assignment, &values[i]))
            continue;
        /* Translating it again tells which fields it names. */
        tr->fields_used = server_fields;
        if (assignment->value->scalar != NULL &&
            assignment->value->scalar->evaluate == sql_evaluate_field)
            server_fields[assignment->value->scalar->option] = true;
        else
            assignment->value = sql_expression(tr, assignment->node);
        values[i].server_sql = sql_assigned(tr, table, assignment)->sql;
    }
    *work->insert =
        (TptSqlInsert){table, sql_source(tr, path), values, assignments.count, server_fields};
}

const TptSqlInsert *tpt_sql_plan_insert(TptArena *arena, const TptSqlRequest *request,
                                        const TptSchema *fields, TptSqlCatalog *catalog,
                                        bool one_moment, GError **error)
{
    SqlTranslator tr = sql_translator(arena, request, catalog);
    Work work = {sql_unlocked(sql_child(request->statements, 0)), TPT_NEW(arena, TptSqlInsert)};

    tr.fields = fields;
    tr.frozen_clock = one_moment ? g_get_real_time() : 0;
    return sql_request_is_parsed(request, error) && sql_translate(&tr, plan, &work, error)
               ? work.insert
               : NULL;
}
