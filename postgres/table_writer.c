/*
 * Rows go in chunks. Where the client has checked all that the table will, a chunk is a plain COPY.
 * Otherwise it is a COPY inside a savepoint, and its parcels are held until the server has accepted
 * them; a chunk that fails goes through staging, once, which finds the refused rows. Chunks grow
 * while they succeed and shrink when they fail, so the time stays linear however many rows are bad.
 */
#include "tpt/postgres/table_writer.h"

#include "copy.h"
#include "repeats.h"
#include "staging.h"

enum {
    SMALLEST_CHUNK = 256 * 1024,
    HELD_BY_ALL_SESSIONS = 16 * 1024 * 1024,
    /* Bounds only how late we hear of a full disk or the like. */
    PLAIN_CHUNK = 256 * 1024 * 1024,
};

struct TptTableWriter {
    const TptTarget *target;
    TptSession *session;
    char *copy_target;
    TptStaging staging;
    TptRepeats *repeats;
    GArray *held; /* TptParcel */
    bool copying;
    size_t chunk_size;
    size_t chunk_limit;
    size_t largest_held_chunk;
    TptWriteCounts counts;
};

TptTableWriter *tpt_table_writer_new(const TptTarget *target, TptSession *session,
                                     unsigned sessions, TptRejectHandler *reject, void *context)
{
    TptTableWriter *writer = g_new(TptTableWriter, 1);

    *writer = (TptTableWriter){
        .target = target,
        .session = session,
        .copy_target =
            g_strdup_printf("%s (%s)", target->insert->table->sql_name, target->column_list),
        .staging = {target, session, reject, context, &writer->counts},
        .repeats = target->duplicates != TPT_DUPLICATES_KEPT ? tpt_repeats_new() : NULL,
        .held = g_array_new(FALSE, FALSE, sizeof(TptParcel)),
        .chunk_limit = target->may_refuse ? SMALLEST_CHUNK * 4 : PLAIN_CHUNK,
        .largest_held_chunk = HELD_BY_ALL_SESSIONS / sessions,
    };
    g_array_set_clear_func(writer->held, (GDestroyNotify)tpt_parcel_clear);
    return writer;
}

void tpt_table_writer_free(TptTableWriter *writer)
{
    if (writer == NULL)
        return;
    g_array_unref(writer->held);
    tpt_repeats_free(writer->repeats);
    g_free(writer->copy_target);
    g_free(writer);
}

TptWriteCounts tpt_table_writer_counts(const TptTableWriter *writer)
{
    return writer->counts;
}

static bool begin_chunk(TptTableWriter *writer, GError **error)
{
    writer->copying = true;
    writer->chunk_size = 0;
    if (!writer->target->direct)
        return tpt_staging_begin(&writer->staging, error);
    return (!writer->target->may_refuse ||
            tpt_session_run(writer->session, "SAVEPOINT chunk", error)) &&
           tpt_copy_in_begin(writer->session, writer->copy_target, error);
}

static bool retry_through_staging(TptTableWriter *writer, GError **error)
{
    if (!tpt_session_run(writer->session, "ROLLBACK TO chunk; RELEASE chunk", error) ||
        !tpt_staging_begin(&writer->staging, error))
        return false;
    for (guint i = 0; i < writer->held->len; i++) {
        if (!tpt_staging_add(&writer->staging, &g_array_index(writer->held, TptParcel, i), error))
            return false;
    }
    return tpt_copy_in_end(writer->session, NULL, error) &&
           tpt_staging_apply(&writer->staging, true, error);
}

static bool end_held_chunk(TptTableWriter *writer, GError **error)
{
    g_autoptr(GError) refusal = NULL;
    bool settled;

    if (tpt_copy_in_end(writer->session, &writer->counts.applied, &refusal)) {
        settled = tpt_session_run(writer->session, "RELEASE chunk", error);
        writer->chunk_limit = MIN(writer->chunk_limit * 2, writer->largest_held_chunk);
    } else if (tpt_staging_row_at_fault(writer->session)) {
        settled = retry_through_staging(writer, error);
        writer->chunk_limit = SMALLEST_CHUNK;
    } else {
        g_propagate_error(error, g_steal_pointer(&refusal));
        return false;
    }
    g_array_set_size(writer->held, 0);
    return settled;
}

static bool end_chunk(TptTableWriter *writer, GError **error)
{
    const TptTarget *target = writer->target;

    writer->copying = false;
    if (!target->may_refuse)
        return tpt_copy_in_end(writer->session, &writer->counts.applied, error);
    if (target->direct)
        return end_held_chunk(writer, error);
    return tpt_copy_in_end(writer->session, NULL, error) &&
           (target->duplicates == TPT_DUPLICATES_STAGED ||
            tpt_staging_apply(&writer->staging, false, error));
}

bool tpt_table_writer_add(TptTableWriter *writer, TptParcel *parcel, GError **error)
{
    const TptTarget *target = writer->target;

    if (parcel->count == 0)
        return true;
    if ((!writer->copying && !begin_chunk(writer, error)) ||
        !(target->direct
              ? tpt_copy_in_put(writer->session, parcel->rows.data, parcel->rows.size, error)
              : tpt_staging_add(&writer->staging, parcel, error)))
        return false;
    if (writer->repeats != NULL &&
        !tpt_repeats_add(writer->repeats, (const uint64_t *)parcel->hashes.data, parcel->count,
                         error))
        return false;
    writer->chunk_size += parcel->rows.capacity + parcel->origins.capacity;
    if (target->direct && target->may_refuse) {
        g_array_append_val(writer->held, *parcel);
        *parcel = (TptParcel){0};
    }
    return writer->chunk_size < writer->chunk_limit || end_chunk(writer, error);
}

bool tpt_table_writer_finish(TptTableWriter *writer, GError **error)
{
    bool repeated = false;

    /* The search runs while the server is still taking in the last rows. */
    return (writer->repeats == NULL || tpt_repeats_search(writer->repeats, &repeated, error)) &&
           (!writer->copying || end_chunk(writer, error)) &&
           tpt_staging_finish(&writer->staging, repeated, error);
}
