#include "target_plan.h"
#include "wire.h"

/* A partitioned table is judged with all of its partitions. */
static const char table_sql[] =
    "WITH family AS (SELECT $1::oid AS oid UNION SELECT relid FROM pg_partition_tree($1::oid)),"
    " keys AS (SELECT i.* FROM pg_index i JOIN family ON i.indrelid = family.oid"
    "   WHERE (i.indisunique OR i.indisexclusion)"
    "   AND (i.indrelid = $1 OR NOT EXISTS (SELECT FROM pg_inherits WHERE inhrelid = "
    "i.indexrelid)))"
    " SELECT c.relkind IN ('r', 'p'), c.relhasrules, row_security_active(c.oid),"
    " EXISTS (SELECT FROM pg_trigger JOIN family ON tgrelid = family.oid"
    "   WHERE NOT tgisinternal AND tgenabled <> 'D'),"
    " EXISTS (SELECT FROM pg_class JOIN family USING (oid) WHERE relkind = 'f'),"
    " c.relkind = 'p' OR c.relispartition OR c.relhasindex OR getdatabaseencoding() <> 'UTF8'"
    "   OR EXISTS (SELECT FROM pg_constraint WHERE conrelid = c.oid"
    "     AND (contype = 'f' OR contype = 'c' AND pg_get_expr(conbin, conrelid) <> 'true')),"
    " EXISTS (SELECT FROM pg_constraint JOIN family ON conrelid = family.oid"
    "   WHERE confrelid IN (TABLE family)),"
    " has_table_privilege(c.oid, 'DELETE') AND has_table_privilege(c.oid, 'SELECT')"
    "   AND (c.relkind = 'p' OR NOT c.relhassubclass)"
    "   AND NOT EXISTS (SELECT FROM pg_publication WHERE puballtables)"
    "   AND NOT EXISTS (SELECT FROM pg_publication_namespace WHERE pnnspid = c.relnamespace)"
    "   AND NOT EXISTS (SELECT FROM pg_publication_rel JOIN family ON prrelid = family.oid),"
    " (SELECT count(*) FROM keys),"
    " (SELECT min((indkey::int2[])[0 : indnkeyatts - 1]::text) FROM keys"
    "   WHERE indrelid = c.oid AND indisunique AND indexprs IS NULL"
    "   AND NOT EXISTS (SELECT FROM pg_collation"
    "     WHERE oid = ANY (indcollation) AND NOT collisdeterministic))"
    " FROM pg_class c WHERE c.oid = $1";

enum {
    IS_TABLE,
    RULES,
    ROW_SECURITY,
    TRIGGERS,
    FOREIGN,
    CHECKS,
    SELF_REFERENCE,
    DELETABLE,
    KEYS,
    KEY
};

/* A default differs between rows if it calls a function that is not known to be stable. */
static const char columns_sql[] =
    "SELECT a.attname, a.attnum = ANY ($2::int2[]),"
    " a.attidentity <> '' OR a.attgenerated = '' AND EXISTS (SELECT FROM pg_proc p,"
    "   regexp_matches(coalesce(d.adbin, t.typdefaultbin)::text, ':funcid (\\d+)', 'g') AS called"
    "   WHERE p.oid = called[1]::oid AND p.provolatile = 'v'),"
    " t.typtype = 'd' OR a.attgenerated <> '', a.attnotnull AND d.oid IS NULL AND a.attidentity = "
    "'',"
    " t.typtype = 'e' OR t.oid = 'json'::regtype, coalesce(NOT l.collisdeterministic, false)"
    " FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid"
    " LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum"
    " LEFT JOIN pg_collation l ON l.oid = a.attcollation"
    " WHERE a.attrelid = $1 AND a.attnum > 0 AND NOT a.attisdropped";

enum { NAME, IN_KEY, VOLATILE_DEFAULT, COMPUTED, NEEDS_VALUE, READS_TEXT, LOOSE };

static void read_table(const PGresult *table, TptTraits *traits)
{
    bool ordinary = tpt_result_flag(table, 0, IS_TABLE) && !tpt_result_flag(table, 0, RULES);
    bool secured = tpt_result_flag(table, 0, ROW_SECURITY);
    int64_t keys = tpt_result_integer(table, 0, KEYS);

    traits->rewrites =
        !ordinary || tpt_result_flag(table, 0, TRIGGERS) || tpt_result_flag(table, 0, FOREIGN);
    traits->takes_copy = ordinary && !secured;
    traits->has_checks = traits->rewrites || tpt_result_flag(table, 0, CHECKS);
    traits->has_key = keys == 1 && !PQgetisnull(table, 0, KEY);
    traits->solitary = traits->rewrites || (keys > 0 && !traits->has_key) ||
                       tpt_result_flag(table, 0, SELF_REFERENCE);
    traits->deletable = !traits->rewrites && !secured && tpt_result_flag(table, 0, DELETABLE);
}

static void read_column(const PGresult *columns, int row, const TptSqlInsert *insert,
                        TptTraits *traits)
{
    size_t index = 0;

    while (index < insert->count &&
           strcmp(insert->values[index].column->name, PQgetvalue(columns, row, NAME)) != 0)
        index++;
    traits->has_checks |= tpt_result_flag(columns, row, COMPUTED);
    if (index == insert->count) {
        bool differs = tpt_result_flag(columns, row, VOLATILE_DEFAULT);

        traits->rows_differ |= differs;
        traits->key_differs |= differs && tpt_result_flag(columns, row, IN_KEY);
        traits->has_checks |= tpt_result_flag(columns, row, NEEDS_VALUE);
    } else {
        traits->in_key[index] = tpt_result_flag(columns, row, IN_KEY);
        traits->reads_text[index] = tpt_result_flag(columns, row, READS_TEXT);
        traits->loose[index] = tpt_result_flag(columns, row, LOOSE);
    }
}

bool tpt_traits_read(TptArena *arena, TptSession *session, const TptSqlInsert *insert,
                     TptTraits *traits, GError **error)
{
    const char *oid = tpt_arena_printf(arena, "%u", insert->table->oid);
    g_autoptr(PGresult) table = tpt_session_query(session, table_sql, TPT_PARAMETERS(oid), error);

    if (table == NULL)
        return false;
    *traits = (TptTraits){.in_key = TPT_NEW_ARRAY(arena, bool, insert->count),
                          .reads_text = TPT_NEW_ARRAY(arena, bool, insert->count),
                          .loose = TPT_NEW_ARRAY(arena, bool, insert->count)};
    read_table(table, traits);

    const char *key = traits->has_key ? PQgetvalue(table, 0, KEY) : "{}";
    g_autoptr(PGresult) columns =
        tpt_session_query(session, columns_sql, TPT_PARAMETERS(oid, key), error);
    for (int row = 0; columns != NULL && row < PQntuples(columns); row++)
        read_column(columns, row, insert, traits);
    return columns != NULL;
}
