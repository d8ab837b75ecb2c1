#include "target_plan.h"

#include "tpt/base/error.h"
#include "tpt/base/strings.h"
#include "tpt/postgres/catalog.h"
#include "tpt/sql/names.h"
#include "wire.h"

/*
 * EXPLAIN takes an INSERT's lock and checks its privileges, on any kind of target, and fires no
 * trigger. Binary COPY checks no types, so each transaction also confirms that they are unchanged.
 */
static void plan_hold(TptArena *arena, TptTarget *target)
{
    const TptSqlInsert *insert = target->insert;
    TptList names = {0};
    TptList defaults = {0};

    for (size_t i = 0; i < insert->count; i++) {
        tpt_list_add(arena, &names, tpt_sql_quote_name(arena, insert->values[i].column->name));
        tpt_list_add(arena, &defaults, "DEFAULT");
    }
    target->column_list = tpt_list_join(arena, names, ", ");
    target->hold_sql = tpt_arena_printf(
        arena,
        "EXPLAIN (COSTS OFF) INSERT INTO %s (%s) VALUES (%s); SET CONSTRAINTS ALL IMMEDIATE;"
        "SET LOCAL lock_timeout TO DEFAULT;"
        "SELECT string_agg(concat_ws(' ', attrelid, attname, atttypid, atttypmod), ',' ORDER BY "
        "attnum)"
        " FROM pg_attribute WHERE attrelid = %s::regclass AND attnum > 0",
        insert->table->sql_name, target->column_list, tpt_list_join(arena, defaults, ", "),
        tpt_sql_quote_text(arena, insert->table->sql_name));
}

static bool begin_writing(TptSession *session, GError **error)
{
    return tpt_session_begin(session, "ISOLATION LEVEL READ COMMITTED", error);
}

bool tpt_target_join(const TptTarget *target, TptSession *session, bool optional, GError **error)
{
    /* An outsider's ALTER may be queued behind our first session, and this one behind that. */
    if (!begin_writing(session, error) ||
        (optional && !tpt_session_run(session, "SET LOCAL lock_timeout = '1s'", error)))
        return false;

    g_autoptr(PGresult) held = tpt_session_query(session, target->hold_sql, NULL, error);
    return held != NULL && (strcmp(PQgetvalue(held, 0, 0), target->fingerprint) == 0 ||
                            tpt_fail(error, "the columns of table %s changed during the job",
                                     target->insert->table_as_written));
}

static TptHashRule hash_rule(const TptSlot *slot, const TptType *type)
{
    switch (slot->wire) {
    case TPT_WIRE_TEXT:
    case TPT_WIRE_BPCHAR:
        if (!tpt_type_is_text(type))
            return TPT_HASH_SKIPPED;
        if (type->case_rule == TPT_CASE_NATIVE)
            return TPT_HASH_BYTES;
        return type->case_rule == TPT_CASE_BLIND ? TPT_HASH_FOLDED : TPT_HASH_TRIMMED;
    case TPT_WIRE_NUMERIC:
        return slot->conversion->to.scale == TPT_ANY_SCALE ? TPT_HASH_NUMERIC : TPT_HASH_BYTES;
    case TPT_WIRE_FLOAT4:
    case TPT_WIRE_FLOAT8:
        return TPT_HASH_FLOAT;
    default:
        return slot->wire == TPT_WIRE_JSONB ? TPT_HASH_SKIPPED : TPT_HASH_BYTES;
    }
}

static TptShortcut shortcut(const TptConversion *conversion)
{
    const TptType *to = &conversion->to;

    if (tpt_type_is_text(to))
        return to->uppercase ? TPT_SHORTCUT_NONE : TPT_SHORTCUT_TEXT;
    if (conversion->number_format != NULL && conversion->number_format->implied_point)
        return TPT_SHORTCUT_NONE;
    return conversion->moment_format == NULL ||
                   (to->kind == TPT_DATE &&
                    tpt_choice_index("YYYY-MM-DD|YYYY/MM/DD|YY/MM/DD", to->format) >= 0)
               ? TPT_SHORTCUT_PLAIN
               : TPT_SHORTCUT_NONE;
}

static TptSlot *add_slot(TptArena *arena, TptTarget *target, TptSlot slot, const char *staged_name)
{
    tpt_list_add(arena, &target->staged_columns,
                 tpt_arena_printf(arena, "%s %s", staged_name, tpt_wire_storage(slot.wire)));
    target->slots[target->slot_count] = slot;
    return &target->slots[target->slot_count++];
}

static const char *add_column(TptArena *arena, TptTarget *target, const TptTraits *traits,
                              size_t index)
{
    const TptSqlInsertValue *value = &target->insert->values[index];
    const TptSqlColumn *column = value->column;
    const char *staged = tpt_arena_printf(arena, "v%zu", index);
    TptWire wire = tpt_wire_of_oid(column->type_oid);
    bool unknown = tpt_type_family(&column->type) == TPT_FAMILY_OTHER;
    bool server_reads = wire == TPT_WIRE_NONE || (unknown && wire < TPT_WIRE_BOOL);
    TptSlot *slot = add_slot(arena, target,
                             (TptSlot){.wire = server_reads ? TPT_WIRE_TEXT : wire,
                                       .not_null = column->not_null && !traits->rewrites,
                                       .field = value->field,
                                       .scalar = value->scalar,
                                       .conversion = value->conversion,
                                       .name = column->name},
                             staged);

    slot->never_empty = tpt_type_has_no_empty_value(&column->type) ||
                        (wire >= TPT_WIRE_BOOL && wire <= TPT_WIRE_JSONB);
    slot->shortcut = shortcut(value->conversion);
    slot->hash_rule =
        traits->loose[index] || server_reads ? TPT_HASH_SKIPPED : hash_rule(slot, &column->type);
    slot->in_key = traits->in_key[index] && slot->hash_rule != TPT_HASH_SKIPPED;
    target->routes_by_key |= slot->in_key;
    target->direct &= !server_reads || traits->reads_text[index];
    target->may_refuse |= server_reads || wire == TPT_WIRE_JSONB;
    if (wire == TPT_WIRE_JSONB)
        return tpt_arena_printf(arena, "convert_from(substr(%s, 2), 'UTF8')::jsonb", staged);
    return server_reads ? tpt_arena_printf(arena, "%s::%s", staged, column->server_type) : staged;
}

/* A field that the server computes with goes as it is, once its text is known to be storable. */
static void add_field(TptArena *arena, TptTarget *target, size_t index, TptRules rules)
{
    const TptField *field = &target->fields->fields[index];
    TptType sent = tpt_type_is_text(&field->type) ? (TptType){.kind = TPT_VARCHAR} : field->type;
    const char *problem = NULL;

    add_slot(arena, target,
             (TptSlot){.wire = tpt_wire_of_type(&field->type),
                       .hash_rule = TPT_HASH_SKIPPED,
                       .field = (ptrdiff_t)index,
                       .conversion = tpt_conversion_new(arena, &field->type, &sent, TPT_ASSIGN,
                                                        rules, &problem),
                       .name = field->name},
             tpt_arena_printf(arena, "f%zu", index));
}

static void plan_slots(TptArena *arena, TptTarget *target, const TptTraits *traits, TptRules rules)
{
    const TptSqlInsert *insert = target->insert;

    target->slots = TPT_NEW_ARRAY(arena, TptSlot, insert->count + target->fields->count);
    target->direct = traits->takes_copy;
    for (size_t i = 0; i < insert->count; i++) {
        const char *server_sql = insert->values[i].server_sql;

        target->direct &= server_sql == NULL;
        tpt_list_add(arena, &target->staged_values,
                     server_sql != NULL ? server_sql : add_column(arena, target, traits, i));
    }
    for (size_t i = 0; i < target->fields->count; i++) {
        if (insert->server_fields[i])
            add_field(arena, target, i, rules);
    }
    if (target->bulk && !insert->table->no_primary_index && !traits->rows_differ)
        target->duplicates = traits->deletable ? TPT_DUPLICATES_DELETED : TPT_DUPLICATES_STAGED;
    target->direct &= target->duplicates != TPT_DUPLICATES_STAGED;
    target->may_refuse |= traits->has_checks || !target->direct;
    target->one_session =
        traits->solitary || (traits->has_key && !target->routes_by_key && !traits->key_differs);
}

static bool check_empty(TptArena *arena, TptSession *session, const TptSqlInsert *insert,
                        GError **error)
{
    enum { LOAD_LOCK_CLASS = 0x54505401 };
    const char *sql = tpt_arena_printf(arena, "SELECT pg_try_advisory_xact_lock(%d, %u::oid::int)",
                                       LOAD_LOCK_CLASS, insert->table->oid);
    g_autoptr(PGresult) alone = tpt_session_query(session, sql, NULL, error);

    if (alone == NULL)
        return false;
    if (!tpt_result_flag(alone, 0, 0))
        return tpt_fail_rdbms(error, 2652, "table %s is being loaded by another job",
                              insert->table_as_written);

    /* A later statement, so that it sees the rows of a load that has just ended. */
    sql = tpt_arena_printf(arena, "SELECT FROM %s LIMIT 1", insert->table->sql_name);
    g_autoptr(PGresult) rows = tpt_session_query(session, sql, NULL, error);
    return rows != NULL &&
           (PQntuples(rows) == 0 ||
            tpt_fail_rdbms(error, 2636, "table %s must be empty for LOAD; STREAM appends",
                           insert->table_as_written));
}

static bool plan_insert(TptArena *arena, TptSession *session, TptTargetRequest request,
                        TptTarget *target, GError **error)
{
    target->insert = tpt_sql_plan_insert(arena, request.insert, request.fields,
                                         tpt_catalog_new(arena, session), request.bulk, error);
    if (target->insert == NULL)
        return false;
    if (target->insert->count == 0)
        return tpt_fail_usage(error, "the INSERT gives no column a value");
    plan_hold(arena, target);
    return true;
}

TptTarget *tpt_target_open(TptArena *arena, TptSession *session, TptTargetRequest request,
                           GError **error)
{
    TptTarget *target = TPT_BOX(arena, TptTarget, .fields = request.fields, .bulk = request.bulk);
    TptTraits traits;

    if (!begin_writing(session, error) || !plan_insert(arena, session, request, target, error))
        return NULL;

    /* The first plan only finds the table to lock: until then, its columns could still change. */
    g_autoptr(PGresult) held = tpt_session_query(session, target->hold_sql, NULL, error);
    if (held == NULL || !plan_insert(arena, session, request, target, error) ||
        !tpt_traits_read(arena, session, target->insert, &traits, error) ||
        (request.bulk && !check_empty(arena, session, target->insert, error)))
        return NULL;
    target->fingerprint = tpt_arena_strdup(arena, PQgetvalue(held, 0, 0));
    plan_slots(arena, target, &traits, tpt_session_rules(session));
    return target;
}

const TptSqlInsert *tpt_target_insert(const TptTarget *target)
{
    return target->insert;
}

bool tpt_target_allows_several_sessions(const TptTarget *target)
{
    return !target->one_session;
}
