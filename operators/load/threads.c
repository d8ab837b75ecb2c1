/*
 *     data stream --> converter threads --> a lane for each session --> session threads
 *
 * Each lane gets its parcels in the order of the stream, whichever converter finishes first, so
 * rows with one key keep their input order.
 */
#include "threads.h"

#include <semaphore.h>

#include "tpt/base/strings.h"

enum {
    LANE_CAPACITY = 1024 * 1024,
    SESSIONS_PER_CONVERTER = 4,
    COMMIT_MILLISECONDS = 1000,
    IDLE_MILLISECONDS = 200,
};

/* A parcel that holds its place in a queue while it is being filled. */
typedef struct TptDelivery {
    TptParcel parcel;
    sem_t filled;
} Delivery;

static void free_delivery(Delivery *delivery)
{
    tpt_parcel_clear(&delivery->parcel);
    sem_destroy(&delivery->filled);
    g_free(delivery);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Delivery, free_delivery)

void tpt_loader_prepare_threads(TptOperator *op)
{
    TptLoader *self = op->state;

    self->lane_count = (unsigned)self->database.sessions.count;
    self->converters =
        MAX(MIN(op->threads, g_get_num_processors()),
            (self->lane_count + SESSIONS_PER_CONVERTER - 1) / SESSIONS_PER_CONVERTER);
    op->threads = self->converters + self->lane_count;
    self->encoders = TPT_NEW_ARRAY(op->arena, TptEncoder *, self->converters);
    for (unsigned i = 0; i < self->converters; i++)
        self->encoders[i] = tpt_encoder_new(self->target, tpt_rejects_add, &self->rejects);
    self->lanes = TPT_NEW_ARRAY(op->arena, TptLane, self->lane_count);
    for (unsigned i = 0; i < self->lane_count; i++) {
        TptSession *session = self->database.sessions.items[i];

        self->lanes[i] = (TptLane){
            tpt_operator_queue(op, LANE_CAPACITY, self->converters, (GDestroyNotify)free_delivery),
            session,
            tpt_table_writer_new(self->target, session, self->lane_count, tpt_rejects_add,
                                 &self->rejects)};
    }
}

void tpt_lane_clear(TptLane *lane)
{
    tpt_table_writer_free(lane->writer);
    g_clear_pointer(&lane->next, free_delivery);
}

static bool spells(const TptValue *value, const char *name)
{
    if (value->kind != TPT_VALUE_TEXT && value->kind != TPT_VALUE_INVALID)
        return false;

    g_autofree char *text = g_strndup(value->bytes, value->length);
    g_strdelimit(g_strstrip(g_strdelimit(text, "\"", ' ')), " ", '_');
    return tpt_same_name(text, name);
}

static void notice_header(const TptOperator *op, const TptSqlInsert *insert, const TptBatch *batch)
{
    bool field_names = true;
    bool column_names = batch->columns == insert->count;

    for (size_t i = 0; i < batch->columns; i++) {
        field_names &= spells(&batch->values[i], op->plan->schema->fields[i].name);
        column_names = column_names && spells(&batch->values[i], insert->values[i].column->name);
    }
    if (field_names || column_names)
        tpt_operator_say(op,
                         "warning: record %" G_GUINT64_FORMAT
                         " of \"%s\" spells the column names, so it is "
                         "probably a header; SkipRows would skip it",
                         batch->records[0].number, batch->source);
}

/* Sets `*reserved` to the number of parcels that now wait in their queues, to be filled. */
static bool take_batch(TptOperator *op, TptBatch **batch, TptParcel **parcels, unsigned *reserved,
                       GError **error)
{
    TptLoader *self = op->state;

    pthread_mutex_lock(&self->order);
    bool taken = tpt_operator_receive(op, batch, error);
    for (*reserved = 0; taken && *batch != NULL && *reserved < self->lane_count;
         *reserved += taken) {
        Delivery *delivery = g_new0(Delivery, 1);

        sem_init(&delivery->filled, 0, 0);
        parcels[*reserved] = &delivery->parcel;
        taken = tpt_queue_push(self->lanes[*reserved].queue, delivery,
                               tpt_batch_weight(*batch) / 4 / self->lane_count + 1, error);
    }
    self->sent += *batch != NULL ? (*batch)->rows : 0;
    pthread_mutex_unlock(&self->order);
    return taken;
}

static bool convert(TptOperator *op, TptEncoder *encoder, GError **error)
{
    TptLoader *self = op->state;
    g_autofree TptParcel **parcels = g_new(TptParcel *, self->lane_count);

    for (;;) {
        g_autoptr(TptBatch) batch = NULL;
        unsigned reserved = 0;
        bool going = take_batch(op, &batch, parcels, &reserved, error);

        if (going && batch == NULL)
            break;
        if (going && batch->starts_source)
            notice_header(op, tpt_target_insert(self->target), batch);
        going = going && tpt_encoder_encode(encoder, batch, parcels, self->lane_count, error);
        for (unsigned i = 0; i < reserved; i++) {
            /* Rows that came before a failure in their batch must not be committed without it. */
            parcels[i]->count *= going;
            sem_post(&((Delivery *)parcels[i])->filled);
        }
        if (!going)
            return false;
    }
    for (unsigned i = 0; i < self->lane_count; i++)
        tpt_queue_finish(self->lanes[i].queue);
    return true;
}

bool tpt_loader_commit_lane(TptLoader *self, TptLane *lane, GError **error)
{
    if (!tpt_cancel_check(self->database.op->job->cancel, error) ||
        !tpt_rejects_write(&self->rejects, lane->session, error) ||
        !tpt_session_commit(lane->session, error))
        return false;
    lane->committed = tpt_table_writer_counts(lane->writer).applied;
    return true;
}

typedef enum { ARRIVED, PAUSED, ENDED, FAILED } Arrival;

/*
 * A session that commits as it goes never waits long inside a transaction. Its sibling may be
 * queued behind someone who wants our lock, and the converter behind that sibling.
 */
static Arrival await_delivery(TptLane *lane, bool patient, GError **error)
{
    gint64 end = g_get_real_time() + IDLE_MILLISECONDS * G_TIME_SPAN_MILLISECOND;
    struct timespec deadline = {end / G_USEC_PER_SEC, end % G_USEC_PER_SEC * 1000};

    if (lane->next == NULL) {
        if (!patient && !tpt_queue_wait(lane->queue, IDLE_MILLISECONDS))
            return PAUSED;
        if (!tpt_queue_pop(lane->queue, (void **)&lane->next, error))
            return FAILED;
        if (lane->next == NULL)
            return ENDED;
    }
    while (sem_timedwait(&lane->next->filled, &deadline) != 0) {
        if (!patient)
            return PAUSED;
        deadline.tv_sec++;
    }
    return ARRIVED;
}

/* Writes parcels until the stream ends or, for STREAM, until it is time to commit. */
static Arrival write_parcels(const TptLoader *self, TptLane *lane, Arrival arrival, GError **error)
{
    gint64 deadline = g_get_monotonic_time() + COMMIT_MILLISECONDS * G_TIME_SPAN_MILLISECOND;

    for (; arrival == ARRIVED; arrival = await_delivery(lane, !self->commits_as_it_goes, error)) {
        g_autoptr(Delivery) delivery = g_steal_pointer(&lane->next);

        if (!tpt_table_writer_add(lane->writer, &delivery->parcel, error))
            return FAILED;
        if (self->commits_as_it_goes && g_get_monotonic_time() > deadline)
            return PAUSED;
    }
    return arrival;
}

static bool drive_lane(TptLoader *self, TptLane *lane, GError **error)
{
    Arrival arrival = await_delivery(lane, !self->commits_as_it_goes, error);

    for (;;) {
        arrival = write_parcels(self, lane, arrival, error);
        if (arrival == FAILED || !tpt_table_writer_finish(lane->writer, error))
            return false;
        if (arrival == ENDED)
            return true;
        if (!tpt_loader_commit_lane(self, lane, error))
            return false;
        /* While there is nothing to write, hold no transaction and no lock. */
        arrival = await_delivery(lane, true, error);
        if (arrival == FAILED || !tpt_target_join(self->target, lane->session, false, error))
            return false;
    }
}

bool tpt_loader_run(TptOperator *op, unsigned thread, GError **error)
{
    TptLoader *self = op->state;

    if (thread < self->converters)
        return convert(op, self->encoders[thread], error);

    TptLane *lane = &self->lanes[thread - self->converters];
    return drive_lane(self, lane, error);
}
