#include "staging.h"

#include "copy.h"
#include "origin.h"
#include "staging_sql.h"
#include "tpt/base/error.h"
#include "tpt/postgres/errors.h"

bool tpt_staging_row_at_fault(const TptSession *session)
{
    const char *state = tpt_session_error_field(session, PG_DIAG_SQLSTATE);

    return state != NULL && !g_regex_match_simple(TPT_JOB_FAILURES, state, 0, 0);
}

bool tpt_staging_begin(TptStaging *staging, GError **error)
{
    g_autoptr(TptArena) arena = tpt_arena_new();

    if (!staging->created &&
        !tpt_session_run(staging->session, tpt_staging_create_sql(arena, staging->target), error))
        return false;
    staging->created = true;
    return tpt_copy_in_begin(staging->session, TPT_STAGE, error);
}

bool tpt_staging_add(TptStaging *staging, const TptParcel *parcel, GError **error)
{
    enum { ORIGIN_FIELDS = 4, FIELD_COUNT_SIZE = 2 };
    g_auto(TptBuffer) source = {0};
    g_auto(TptBuffer) rows = {0};
    const char *row = parcel->rows.data;
    const char *at = parcel->origins.data;

    tpt_wire_append_text(&source, parcel->source);
    for (size_t i = 0; i < parcel->count; i++) {
        TptOrigin origin;

        memcpy(&origin, at, sizeof origin);
        at += sizeof origin;
        tpt_wire_append_count(&rows, ORIGIN_FIELDS + staging->target->slot_count);
        tpt_wire_append_bigint(&rows, staging->position++);
        tpt_buffer_append(&rows, source.data, source.size);
        tpt_wire_append_bigint(&rows, origin.record_number);
        tpt_wire_append_bytes(&rows, at, origin.record_length);
        tpt_buffer_append(&rows, row + FIELD_COUNT_SIZE, origin.row_size - FIELD_COUNT_SIZE);
        at += origin.record_length;
        row += origin.row_size;
    }
    return tpt_copy_in_put(staging->session, rows.data, rows.size, error);
}

static bool report_refused(TptStaging *staging, TptArena *arena, const TptCopyOut *copy,
                           GError **error)
{
    const char *fields[TPT_REFUSED_FIELDS];
    const char *at = copy->row + 2;
    uint32_t length = 0;

    for (size_t i = 0; i < TPT_REFUSED_FIELDS; i++) {
        fields[i] = tpt_wire_next_field(&at, &length);
        fields[i] = fields[i] != NULL ? tpt_arena_strndup(arena, fields[i], length) : NULL;
    }

    TptServerError cause = {fields[TPT_REFUSED_STATE], fields[TPT_REFUSED_MESSAGE],
                            fields[TPT_REFUSED_DETAIL], fields[TPT_REFUSED_CONSTRAINT],
                            fields[TPT_REFUSED_COLUMN]};
    g_autoptr(GError) translated = tpt_server_error_translate(&cause);
    size_t values_size = copy->size - (size_t)(at - copy->row);

    g_assert(cause.sqlstate != NULL && fields[TPT_REFUSED_NUMBER] != NULL);
    return staging->reject(
        staging->context,
        &(TptReject){
            .number = translated->domain == TPT_RDBMS_ERROR ? translated->code : 0,
            .column = cause.column,
            .reason = translated->message,
            .source = fields[TPT_REFUSED_SOURCE],
            .record = {fields[TPT_REFUSED_RECORD], length, tpt_get64(fields[TPT_REFUSED_NUMBER])},
            .unconverted = g_str_has_prefix(cause.sqlstate, "22"),
            .values = values_size > 0 ? at : NULL,
            .values_size = values_size},
        error);
}

static bool take_refused(TptStaging *staging, bool clashes, GError **error)
{
    g_autoptr(TptArena) arena = tpt_arena_new();
    g_auto(TptCopyOut) copy = {staging->session};

    if (!tpt_copy_out_begin(&copy, tpt_staging_take_refused_sql(arena, staging->target, clashes),
                            error))
        return false;
    while (tpt_copy_out_next(&copy, error)) {
        if (copy.row == NULL)
            return true;
        tpt_arena_reset(arena);
        if (!report_refused(staging, arena, &copy, error))
            return false;
    }
    return false;
}

static bool run_counted(TptStaging *staging, const char *sql, uint64_t *count, GError **error)
{
    g_autoptr(PGresult) result = tpt_session_query(staging->session, sql, NULL, error);

    if (result == NULL)
        return false;
    *count += g_ascii_strtoull(
        PQntuples(result) > 0 ? PQgetvalue(result, 0, 0) : PQcmdTuples(result), NULL, 10);
    return true;
}

static bool run_loop(TptStaging *staging, TptArena *arena, bool trial, GError **error)
{
    return run_counted(staging, tpt_staging_loop_sql(arena, staging->target, trial),
                       &staging->counts->applied, error) &&
           take_refused(staging, false, error);
}

/* Runs `sql` if no row makes it fail. Otherwise it has no effect, and `*done` is false. */
static bool attempt(TptStaging *staging, const char *sql, uint64_t *count, bool *done,
                    GError **error)
{
    g_autoptr(GError) refusal = NULL;

    if (!tpt_session_run(staging->session, "SAVEPOINT attempt", error))
        return false;
    *done = run_counted(staging, sql, count, &refusal);
    if (!*done && !tpt_staging_row_at_fault(staging->session)) {
        g_propagate_error(error, g_steal_pointer(&refusal));
        return false;
    }
    return tpt_session_run(staging->session,
                           *done ? "RELEASE attempt" : "ROLLBACK TO attempt; RELEASE attempt",
                           error);
}

bool tpt_staging_apply(TptStaging *staging, bool known_bad, GError **error)
{
    g_autoptr(TptArena) arena = tpt_arena_new();
    bool done = false;

    return (known_bad || attempt(staging, tpt_staging_insert_sql(arena, staging->target),
                                 &staging->counts->applied, &done, error)) &&
           (done || run_loop(staging, arena, false, error)) &&
           tpt_session_run(staging->session, "TRUNCATE " TPT_STAGE, error);
}

/* Values that cannot be computed cannot be compared either, so their rows must go first. */
static bool drop_staged_duplicates(TptStaging *staging, TptArena *arena, GError **error)
{
    const char *sql = tpt_duplicates_in_stage_sql(arena, staging->target);
    uint64_t *count = &staging->counts->duplicates;
    bool done = false;

    return attempt(staging, sql, count, &done, error) &&
           (done ||
            (run_loop(staging, arena, true, error) && run_counted(staging, sql, count, error)));
}

static bool drop_stored_duplicates(TptStaging *staging, TptArena *arena, GError **error)
{
    uint64_t deleted = 0;

    if (!run_counted(staging, tpt_duplicates_in_table_sql(arena, staging->target), &deleted, error))
        return false;
    staging->counts->applied -= deleted;
    staging->counts->duplicates += deleted;
    return true;
}

bool tpt_staging_finish(TptStaging *staging, bool repeated, GError **error)
{
    const TptTarget *target = staging->target;
    g_autoptr(TptArena) arena = tpt_arena_new();
    bool staged = staging->created;

    if (repeated && !tpt_session_run(staging->session,
                                     "SET LOCAL work_mem = '64MB'; SET LOCAL jit = off", error))
        return false;
    if (target->duplicates == TPT_DUPLICATES_STAGED && staged &&
        ((repeated && !drop_staged_duplicates(staging, arena, error)) ||
         !tpt_staging_apply(staging, false, error)))
        return false;
    if (target->duplicates == TPT_DUPLICATES_DELETED && repeated &&
        (!drop_stored_duplicates(staging, arena, error) ||
         (staged && !run_counted(staging, tpt_duplicates_in_refused_sql(arena, target),
                                 &staging->counts->duplicates, error))))
        return false;
    staging->created = false;
    return !(staged && target->bulk) || take_refused(staging, true, error);
}
