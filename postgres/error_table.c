#include "tpt/postgres/error_table.h"

#include <pthread.h>

#include "binary.h"
#include "copy.h"
#include "tpt/base/error.h"
#include "tpt/base/spool.h"
#include "tpt/base/strings.h"
#include "tpt/sql/names.h"

/* The table's comment starts with this, and goes on with a digest of its columns. */
#define MARK "pgtpt error table, format 1"

enum { NAME_LOCK_CLASS = 0x54505402, COMMON_FIELDS = 5 };

struct TptErrorTable {
    TptErrorTableSpec spec;
    const char *shown_name;
    const char *sql_name;
    const char *copy_target;
    const char *create_sql;
    const char *comment;
    pthread_mutex_t lock; /* For the rest. */
    TptSpool rows;
    TptBuffer row;
    bool exists;
};

typedef struct {
    TptArena *arena;
    TptList definitions;
    TptList copied;
} Columns;

static void add_column(Columns *columns, const char *name, const char *type)
{
    tpt_list_add(columns->arena, &columns->definitions,
                 tpt_arena_printf(columns->arena, "%s %s", name, type));
    if (strstr(type, " DEFAULT ") == NULL)
        tpt_list_add(columns->arena, &columns->copied, name);
}

/* In the order in which tpt_error_table_add() writes them. */
static Columns list_columns(TptArena *arena, TptErrorTableSpec spec)
{
    static const char *const common[][2] = {
        {"errorcode", "integer"}, {"errormsg", "text"},
        {"sourcefile", "text"},   {"sourceseq", "bigint"},
        {"jobid", "text"},        {"rowinserttime", "timestamptz DEFAULT now()"}};
    Columns columns = {arena};
    bool beside_values = spec.kind == TPT_LOAD_KEY_ERRORS;
    bool stream = spec.kind == TPT_STREAM_ERRORS;

    for (size_t i = 0; i < spec.insert->count && beside_values; i++) {
        const TptSqlColumn *column = spec.insert->values[i].column;

        add_column(&columns, tpt_sql_quote_name(arena, column->name), column->server_type);
    }
    if (!beside_values) {
        add_column(&columns, stream ? "errorfield" : "errorfieldname", "text");
        add_column(&columns, stream ? "hostdata" : "dataparcel", "bytea");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(common); i++)
        add_column(&columns,
                   tpt_arena_printf(arena, "%s%s", beside_values ? "tpt_" : "", common[i][0]),
                   common[i][1]);
    if (stream) {
        add_column(&columns, "dmlseq", "integer DEFAULT 1");
        add_column(&columns, "smtseq", "integer DEFAULT 1");
    }
    return columns;
}

typedef enum { ABSENT, FITS, OTHER_LAYOUT } Presence;

static bool look_up(const TptErrorTable *table, TptSession *session, Presence *presence,
                    GError **error)
{
    g_autoptr(PGresult) found = tpt_session_query(
        session,
        "SELECT obj_description(c.oid, 'pg_class') FROM pg_class c JOIN pg_namespace n"
        " ON n.oid = c.relnamespace WHERE n.nspname = $1::name AND c.relname = $2::name",
        TPT_PARAMETERS(table->spec.schema, table->spec.name), error);

    if (found == NULL)
        return false;
    *presence = PQntuples(found) == 0                                  ? ABSENT
                : strcmp(PQgetvalue(found, 0, 0), table->comment) == 0 ? FITS
                                                                       : OTHER_LAYOUT;
    return *presence == ABSENT || g_str_has_prefix(PQgetvalue(found, 0, 0), MARK) ||
           tpt_fail_rdbms(
               error, 3803,
               "%s already exists, and is not an error table that pgtpt made; drop it, or "
               "give the error table another name",
               table->shown_name);
}

TptErrorTable *tpt_error_table_open(TptArena *arena, TptSession *session, TptErrorTableSpec spec,
                                    GError **error)
{
    Columns columns = list_columns(arena, spec);
    const char *definitions = tpt_list_join(arena, columns.definitions, ", ");
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, definitions, -1);
    TptErrorTable *table = TPT_BOX(arena, TptErrorTable, spec, .lock = PTHREAD_MUTEX_INITIALIZER);
    Presence presence;

    table->shown_name = tpt_arena_printf(arena, "%s.%s", spec.schema, spec.name);
    table->sql_name = tpt_arena_printf(arena, "%s.%s", tpt_sql_quote_name(arena, spec.schema),
                                       tpt_sql_quote_name(arena, spec.name));
    table->copy_target = tpt_arena_printf(arena, "%s (%s)", table->sql_name,
                                          tpt_list_join(arena, columns.copied, ", "));
    table->comment = tpt_arena_printf(arena, MARK ", layout %.12s", digest);
    table->create_sql =
        tpt_arena_printf(arena, "CREATE TABLE %s (%s); COMMENT ON TABLE %s IS '%s'",
                         table->sql_name, definitions, table->sql_name, table->comment);
    return look_up(table, session, &presence, error) ? table : NULL;
}

void tpt_error_table_close(TptErrorTable *table)
{
    if (table == NULL)
        return;
    tpt_spool_clear(&table->rows);
    tpt_buffer_clear(&table->row);
    pthread_mutex_destroy(&table->lock);
}

const char *tpt_error_table_name(const TptErrorTable *table)
{
    return table->shown_name;
}

bool tpt_error_table_add(TptErrorTable *table, const TptReject *reject, GError **error)
{
    TptBuffer *row = &table->row;
    char number[4];

    pthread_mutex_lock(&table->lock);
    row->size = 0;
    if (table->spec.kind == TPT_LOAD_KEY_ERRORS) {
        tpt_wire_append_count(row, table->spec.insert->count + COMMON_FIELDS);
        tpt_buffer_append(row, reject->values, reject->values_size);
    } else {
        tpt_wire_append_count(row, 2 + COMMON_FIELDS);
        tpt_wire_append_text(row, reject->column);
        tpt_wire_append_bytes(row, reject->record.bytes, reject->record.length);
    }
    tpt_put32(number, (uint32_t)reject->number);
    tpt_wire_append_bytes(row, reject->number != 0 ? number : NULL, sizeof number);
    tpt_wire_append_text(row, reject->reason);
    tpt_wire_append_text(row, reject->source);
    tpt_wire_append_bigint(row, reject->record.number);
    tpt_wire_append_text(row, table->spec.job_id);

    bool added = tpt_spool_append(&table->rows, row->data, row->size, error);
    pthread_mutex_unlock(&table->lock);
    return added;
}

/* The lock lasts until the commit, so that two writers never both find the table missing. */
static bool ensure_table(const TptErrorTable *table, TptSession *session, GError **error)
{
    g_autoptr(TptArena) arena = tpt_arena_new();
    Presence presence = ABSENT;

    if (!tpt_session_run(session,
                         tpt_arena_printf(arena, "SELECT pg_advisory_xact_lock(%d, hashtext(%s))",
                                          NAME_LOCK_CLASS,
                                          tpt_sql_quote_text(arena, table->sql_name)),
                         error) ||
        !look_up(table, session, &presence, error))
        return false;
    if (presence == OTHER_LAYOUT) {
        /* Its rows stay, under a name that says when they were moved aside. */
        const char *aside = tpt_arena_printf(
            arena, "%.*s_%" G_GINT64_FORMAT,
            (int)tpt_utf8_prefix_size(table->spec.name, strlen(table->spec.name), 48),
            table->spec.name, g_get_real_time() / 1000);

        if (!tpt_session_run(session,
                             tpt_arena_printf(arena, "ALTER TABLE %s RENAME TO %s", table->sql_name,
                                              tpt_sql_quote_name(arena, aside)),
                             error))
            return false;
    }
    return presence == FITS || tpt_session_run(session, table->create_sql, error);
}

static bool copy_rows(const TptErrorTable *table, TptSession *session, GError **error)
{
    enum { PIECE = 64 * 1024 };
    g_autofree char *piece = g_malloc(PIECE);
    uint64_t size = tpt_spool_size(&table->rows);

    if (!tpt_copy_in_begin(session, table->copy_target, error))
        return false;
    for (uint64_t at = 0; at < size; at += PIECE) {
        size_t length = (size_t)MIN(size - at, PIECE);

        if (!tpt_spool_read(&table->rows, at, piece, length, error) ||
            !tpt_copy_in_put(session, piece, length, error))
            return false;
    }
    return tpt_copy_in_end(session, NULL, error);
}

bool tpt_error_table_write(TptErrorTable *table, TptSession *session, GError **error)
{
    bool written = true;

    pthread_mutex_lock(&table->lock);
    if (tpt_spool_size(&table->rows) > 0 || (table->spec.keep_when_empty && !table->exists)) {
        written = table->exists =
            ensure_table(table, session, error) && copy_rows(table, session, error);
        if (written)
            tpt_spool_clear(&table->rows);
        else
            g_prefix_error(error, "cannot keep the rejected rows in %s: ", table->shown_name);
    }
    pthread_mutex_unlock(&table->lock);
    return written;
}
