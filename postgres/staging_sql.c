#include "staging_sql.h"

#include "tpt/sql/names.h"

#define REFUSED "pg_temp.tpt_refused"
#define UNIQUE_VIOLATION "'23505'"

const char *tpt_staging_create_sql(TptArena *arena, const TptTarget *target)
{
    return tpt_arena_printf(
        arena,
        "CREATE TEMP TABLE tpt_stage (tpt_position int8, tpt_source text, tpt_number int8,"
        " tpt_record bytea%s%s) ON COMMIT DROP;"
        "CREATE TEMP TABLE tpt_refused (LIKE " TPT_STAGE ", tpt_state text, tpt_message text,"
        " tpt_detail text, tpt_constraint text, tpt_column text) ON COMMIT DROP",
        target->slot_count > 0 ? ", " : "", tpt_list_join(arena, target->staged_columns, ", "));
}

static const char *insert_from(TptArena *arena, const TptTarget *target, const char *source)
{
    return tpt_arena_printf(arena, "INSERT INTO %s (%s) SELECT %s FROM %s",
                            target->insert->table->sql_name, target->column_list,

                            tpt_list_join(arena, target->staged_values, ", "), source);
}

const char *tpt_staging_insert_sql(TptArena *arena, const TptTarget *target)
{
    return insert_from(arena, target, "(TABLE " TPT_STAGE " ORDER BY tpt_position) staged");
}

#define THIS_ROW "(SELECT (tpt_row).* OFFSET 0) staged"

/* Assigns each value to a variable of its column's type, noting the column first. */
static const char *probes(TptArena *arena, const TptTarget *target)
{
    TptList statements = {0};

    for (size_t i = 0; i < target->insert->count; i++) {
        const char *column = target->insert->values[i].column->name;

        tpt_list_add(
            arena, &statements,
            tpt_arena_printf(
                arena,
                "tpt_probed := %s; DECLARE tpt_value %s.%s%%TYPE := (SELECT %s FROM " THIS_ROW
                "); BEGIN END;",
                tpt_sql_quote_text(arena, column), target->insert->table->sql_name,
                tpt_sql_quote_name(arena, column), (const char *)target->staged_values.items[i]));
    }
    tpt_list_add(arena, &statements, "tpt_probed := NULL;");
    return tpt_list_join(arena, statements, "\n");
}

const char *tpt_staging_loop_sql(TptArena *arena, const TptTarget *target, bool trial)
{
    const char *probe = probes(arena, target);
    const char *attempt =
        trial ? probe
              : tpt_arena_printf(arena, "%s; tpt_applied := tpt_applied + FOUND::int;",
                                 insert_from(arena, target, THIS_ROW));
    const char *body = tpt_arena_printf(
        arena,
        "#variable_conflict use_column\n"
        "DECLARE tpt_row " TPT_STAGE "; tpt_applied int8 := 0;"
        " tpt_why text; tpt_rule text; tpt_named text; tpt_table text; tpt_probed text;\n"
        "BEGIN\n"
        " FOR tpt_row IN TABLE " TPT_STAGE " ORDER BY tpt_position LOOP\n"
        "  BEGIN\n%s\n"
        "  EXCEPTION WHEN OTHERS THEN\n"
        "   IF SQLSTATE ~ '" TPT_JOB_FAILURES "' THEN RAISE; END IF;\n"
        "   GET STACKED DIAGNOSTICS tpt_why = PG_EXCEPTION_DETAIL, tpt_rule = CONSTRAINT_NAME,"
        " tpt_named = COLUMN_NAME, tpt_table = TABLE_NAME;\n"
        "   tpt_probed := NULL;\n"
        "   IF tpt_table = '' THEN BEGIN\n%s\n   EXCEPTION WHEN OTHERS THEN NULL; END; END IF;\n"
        "   INSERT INTO " REFUSED " SELECT (tpt_row).*, SQLSTATE, SQLERRM, nullif(tpt_why, ''),"
        " nullif(tpt_rule, ''), coalesce(tpt_probed, nullif(tpt_named, ''));\n"
        "  END;\n"
        " END LOOP;\n"
        " PERFORM set_config('pgtpt.applied', tpt_applied::text, true);\n"
        "END",
        attempt, probe);

    return tpt_arena_printf(arena, "DO %s; %s; SELECT current_setting('pgtpt.applied')",
                            tpt_sql_quote_text(arena, body),
                            trial ? "DELETE FROM " TPT_STAGE " s USING " REFUSED
                                    " r WHERE s.tpt_position = r.tpt_position"
                                  : "");
}

static const char *typed_value(TptArena *arena, const TptTarget *target, size_t index)
{
    return tpt_arena_printf(arena, "(%s)::%s", (const char *)target->staged_values.items[index],
                            target->insert->values[index].column->server_type);
}

const char *tpt_staging_take_refused_sql(TptArena *arena, const TptTarget *target, bool clashes)
{
    TptList columns = {0};

    tpt_list_add(arena, &columns, "tpt_record");
    for (size_t i = 0; i < target->insert->count && clashes; i++)
        tpt_list_add(arena, &columns, typed_value(arena, target, i));
    return tpt_arena_printf(
        arena,
        "WITH taken AS (DELETE FROM " REFUSED " WHERE %s RETURNING *),"
        " rules AS MATERIALIZED (SELECT conname, string_agg(attname, ',' ORDER BY attnum) AS names"
        "  FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)"
        "  WHERE conrelid = %u GROUP BY conname)"
        " SELECT tpt_state, tpt_message, tpt_detail, tpt_constraint, coalesce(tpt_column, names),"
        " tpt_source, tpt_number, %s FROM taken LEFT JOIN rules ON conname = tpt_constraint::name"
        " ORDER BY tpt_position",
        target->bulk && !clashes ? "tpt_state <> " UNIQUE_VIOLATION : "true",
        target->insert->table->oid, tpt_list_join(arena, columns, ", "));
}

/* What makes two values the same in a duplicate row. Some types have no equality but their text's.
 */
static const char *comparable(TptArena *arena, const TptSqlColumn *column, const char *sql)
{
    const TptType *type = &column->type;

    if (tpt_type_family(type) == TPT_FAMILY_OTHER)
        return tpt_arena_printf(arena, "(%s)::text COLLATE \"C\"", sql);
    if (!tpt_type_is_text(type))
        return sql;
    if (type->case_rule == TPT_CASE_NATIVE)
        return tpt_arena_printf(arena, "(%s) COLLATE \"C\"", sql);
    return tpt_arena_printf(arena, "%s(rtrim(%s)) COLLATE \"C\"",
                            type->case_rule == TPT_CASE_BLIND ? "upper" : "", sql);
}

static const char *comparables(TptArena *arena, const TptTarget *target, bool staged)
{
    TptList keys = {0};

    for (size_t i = 0; i < target->insert->count; i++) {
        const TptSqlColumn *column = target->insert->values[i].column;

        tpt_list_add(arena, &keys,
                     comparable(arena, column,
                                staged ? typed_value(arena, target, i)
                                       : tpt_sql_quote_name(arena, column->name)));
    }
    return tpt_list_join(arena, keys, ", ");
}

/* A visible row whose transaction is still in progress is our own, and not an outsider's. */
const char *tpt_duplicates_in_table_sql(TptArena *arena, const TptTarget *target)
{
    const char *table = target->insert->table->sql_name;

    return tpt_arena_printf(
        arena,
        "DELETE FROM %s victim USING (SELECT tableoid AS part, ctid AS place,"
        " row_number() OVER (PARTITION BY %s ORDER BY ctid) AS copy FROM %s) ranked"
        " WHERE ranked.copy > 1 AND victim.tableoid = ranked.part AND victim.ctid = ranked.place"
        " AND CASE WHEN ranked.copy > 1 THEN pg_xact_status("
        "(pg_current_xact_id()::text::int8 - age(victim.xmin))::text::xid8) = 'in progress' END",
        table, comparables(arena, target, false), table);
}

const char *tpt_duplicates_in_stage_sql(TptArena *arena, const TptTarget *target)
{
    return tpt_arena_printf(
        arena,
        "DELETE FROM " TPT_STAGE " victim USING (SELECT tpt_position, row_number()"
        " OVER (PARTITION BY %s ORDER BY tpt_position) AS copy FROM " TPT_STAGE ") ranked"
        " WHERE ranked.copy > 1 AND victim.tpt_position = ranked.tpt_position",
        comparables(arena, target, true));
}

/* Comparing whole records treats NULLs as equal, and still allows a hash join. */
const char *tpt_duplicates_in_refused_sql(TptArena *arena, const TptTarget *target)
{
    return tpt_arena_printf(
        arena,
        "DELETE FROM " REFUSED " victim USING"
        " (SELECT tpt_position, ROW(%s) AS whole FROM " REFUSED " OFFSET 0) refused,"
        " (SELECT ROW(%s) AS whole FROM %s OFFSET 0) stored"
        " WHERE hash_record_extended(refused.whole, 0) = hash_record_extended(stored.whole, 0)"
        " AND record_eq(refused.whole, stored.whole) AND victim.tpt_position = "
        "refused.tpt_position",
        comparables(arena, target, true), comparables(arena, target, false),
        target->insert->table->sql_name);
}
