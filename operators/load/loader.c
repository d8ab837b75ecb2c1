#include "loader.h"

#include <semaphore.h>

#include "tpt/base/strings.h"

enum {
    LANE_CAPACITY = 1024 * 1024,
    SESSIONS_PER_CONVERTER = 4,
    COMMIT_MILLISECONDS = 1000,
    IDLE_MILLISECONDS = 200,
};

/* A parcel that holds its place in a queue while it is being filled. */
typedef struct {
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

static bool join(void *target, TptSession *session, GError **error)
{
    return tpt_target_join(target, session, true, error);
}

static void prepare_threads(TptOperator *op)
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
            session, tpt_table_writer_new(self->target, session, tpt_rejects_add, &self->rejects)};
    }
}

bool tpt_loader_open(TptOperator *op, bool commits_as_it_goes, GError **error)
{
    TptLoader *self = op->state;
    const TptPlanGroup *group = op->step->groups.items[0];
    TptSession *session = tpt_database_open(&self->database, op, error);

    self->commits_as_it_goes = commits_as_it_goes;
    pthread_mutex_init(&self->order, NULL);
    if (session == NULL)
        return false;
    if (!commits_as_it_goes)
        tpt_operator_say(op, "preparing target table");
    self->target = tpt_target_open(
        op->arena, session,
        (TptTargetRequest){group->requests.items[0], op->plan->schema, !commits_as_it_goes}, error);
    if (self->target == NULL ||
        !tpt_rejects_open(&self->rejects, op, session, tpt_target_insert(self->target), error))
        return false;
    if (tpt_target_allows_several_sessions(self->target) &&
        !tpt_database_add_sessions(
            &self->database,
            tpt_database_sessions_for(&self->database, tpt_operator_expected_bytes(op)), join,
            self->target, error))
        return false;
    prepare_threads(op);
    return true;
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
                               (*batch)->data.size / self->lane_count + 1, error);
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

static bool commit_lane(TptLoader *self, TptLane *lane, GError **error)
{
    if (!tpt_cancel_check(self->database.op->job->cancel, error) ||
        !tpt_rejects_write(&self->rejects, lane->session, error) ||
        !tpt_session_commit(lane->session, error))
        return false;
    lane->committed = tpt_table_writer_counts(lane->writer).applied;
    return true;
}

/* Writes parcels until the stream ends or, for STREAM, until it is time to commit. */
static bool write_parcels(const TptLoader *self, TptLane *lane, bool *ended, GError **error)
{
    gint64 deadline = g_get_monotonic_time() + COMMIT_MILLISECONDS * G_TIME_SPAN_MILLISECOND;

    while (!self->commits_as_it_goes ||
           (g_get_monotonic_time() < deadline && tpt_queue_wait(lane->queue, IDLE_MILLISECONDS))) {
        g_autoptr(Delivery) delivery = NULL;

        if (!tpt_queue_pop(lane->queue, (void **)&delivery, error))
            return false;
        *ended = delivery == NULL;
        if (*ended)
            break;
        while (sem_wait(&delivery->filled) != 0)
            continue;
        if (!tpt_table_writer_add(lane->writer, &delivery->parcel, error))
            return false;
    }
    return tpt_table_writer_finish(lane->writer, error);
}

static bool drive_lane(TptLoader *self, TptLane *lane, GError **error)
{
    bool ended = false;

    while (write_parcels(self, lane, &ended, error)) {
        if (ended)
            return true;
        if (!commit_lane(self, lane, error))
            return false;
        /* While there is nothing to write, hold no transaction and no lock. */
        while (!tpt_queue_wait(lane->queue, COMMIT_MILLISECONDS))
            continue;
        if (!tpt_target_join(self->target, lane->session, false, error))
            return false;
    }
    return false;
}

bool tpt_loader_run(TptOperator *op, unsigned thread, GError **error)
{
    TptLoader *self = op->state;

    if (thread < self->converters)
        return convert(op, self->encoders[thread], error);

    TptLane *lane = &self->lanes[thread - self->converters];
    return drive_lane(self, lane, error);
}

bool tpt_loader_commit(TptOperator *op, GError **error)
{
    TptLoader *self = op->state;

    if (!tpt_rejects_check_some_converted(&self->rejects, self->sent, error) ||
        !commit_lane(self, &self->lanes[self->lane_count - 1], error))
        return false;
    /* Once one session has committed, nothing interrupts the rest. The first holds LOAD's lock. */
    for (unsigned i = self->lane_count - 1; i-- > 0;) {
        if (!tpt_session_commit(self->lanes[i].session, error))
            return false;
        self->lanes[i].committed = tpt_table_writer_counts(self->lanes[i].writer).applied;
    }
    self->completed = true;
    return true;
}

TptWriteCounts tpt_loader_counts(const TptLoader *loader)
{
    TptWriteCounts total = {.duplicates = loader->rejects.ignored};

    for (unsigned i = 0; i < loader->lane_count; i++) {
        total.applied += tpt_table_writer_counts(loader->lanes[i].writer).applied;
        total.duplicates += tpt_table_writer_counts(loader->lanes[i].writer).duplicates;
    }
    return total;
}

void tpt_loader_say_total(const TptOperator *op, const char *label, uint64_t count)
{
    tpt_operator_say(op, "%-30s %" G_GUINT64_FORMAT, label, count);
}

void tpt_loader_report(TptOperator *op)
{
    TptLoader *self = op->state;
    TptWriteCounts counts = tpt_loader_counts(self);
    uint64_t accounted = counts.applied + counts.duplicates + self->rejects.error_count +
                         self->rejects.key_error_count;
    const char *column = NULL;
    uint64_t count = 0;

    if (accounted < self->sent)
        tpt_loader_say_total(op, "Rows Filtered by Triggers:", self->sent - accounted);
    for (size_t slot = 0; tpt_encoder_rounded(self->encoders[0], slot, &column, &count); slot++) {
        uint64_t total = count;

        for (unsigned i = 1; i < self->converters; i++)
            total += tpt_encoder_rounded(self->encoders[i], slot, &column, &count) ? count : 0;
        if (total > 0)
            tpt_operator_say(op, "Values rounded to the scale of column \"%s\": %" G_GUINT64_FORMAT,
                             column, total);
    }
    tpt_rejects_report(&self->rejects);
}

/* The step's own transactions are undone, so the rows that explain why need one of their own. */
static void keep_rejects_of_failure(TptOperator *op)
{
    TptLoader *self = op->state;
    g_autoptr(GError) error = NULL;
    g_autoptr(TptSession) session =
        tpt_session_open(op->job->servers, &self->database.logon, NULL, &error);

    if (session != NULL && tpt_session_begin(session, NULL, &error) &&
        tpt_rejects_write(&self->rejects, session, &error) && tpt_session_commit(session, &error))
        tpt_rejects_report(&self->rejects);
    else
        tpt_operator_say(op, "error: %s", error->message);
}

void tpt_loader_close(TptOperator *op)
{
    TptLoader *self = op->state;
    uint64_t committed = 0;

    tpt_database_disconnect(&self->database);
    for (unsigned i = 0; i < self->lane_count; i++) {
        committed += self->lanes[i].committed;
        tpt_table_writer_free(self->lanes[i].writer);
    }
    if (self->rejects.ended_job)
        keep_rejects_of_failure(op);
    if (!self->completed && committed > 0)
        tpt_loader_say_total(op, "Rows Committed Before Failure:", committed);
    for (unsigned i = 0; i < self->converters; i++)
        tpt_encoder_free(self->encoders[i]);
    tpt_rejects_close(&self->rejects);
    pthread_mutex_destroy(&self->order);
    tpt_database_close(&self->database);
}
