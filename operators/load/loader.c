#include "loader.h"

#include "threads.h"

static bool join(void *target, TptSession *session, GError **error)
{
    return tpt_target_join(target, session, true, error);
}

bool tpt_loader_open(TptOperator *op, bool commits_as_it_goes, GError **error)
{
    TptLoader *self = op->state;
    const TptPlanGroup *group = op->plan->groups.items[0];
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
    tpt_loader_prepare_threads(op);
    return true;
}

bool tpt_loader_verdict(TptOperator *op, GError **error)
{
    TptLoader *self = op->state;

    return tpt_rejects_check_some_converted(&self->rejects, self->sent, error);
}

bool tpt_loader_commit(TptOperator *op, GError **error)
{
    TptLoader *self = op->state;

    if (!tpt_loader_commit_lane(self, &self->lanes[self->lane_count - 1], error))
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
        tpt_lane_clear(&self->lanes[i]);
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
