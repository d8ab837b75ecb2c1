#include "database.h"

/* A session takes some milliseconds to open, in which another moves about this much. */
enum { BYTES_WORTH_A_SESSION = 2 * 1024 * 1024, MOST_SESSIONS = 16 };

TptLogon tpt_logon_of(const TptPlanOperator *op)
{
    return (TptLogon){.tdpid = tpt_attribute_text(op, "TdpId"),
                      .user = tpt_attribute_text(op, "UserName"),
                      .password = tpt_attribute_text(op, "UserPassword"),
                      .working_database = tpt_attribute_text(op, "WorkingDatabase"),
                      .require_tls = tpt_attribute_choice(op, "DataEncryption") == 1};
}

TptSession *tpt_database_open(TptDatabase *database, TptOperator *op, GError **error)
{
    const TptPlanOperator *plan = op->plan;
    const char *log_name = tpt_attribute_text(plan, "PrivateLogName");

    *database = (TptDatabase){
        .op = op,
        .logon = tpt_logon_of(plan),
        .started = time(NULL),
        .opened_at = g_get_monotonic_time(),
        .processor_time_before = clock(),
    };
    if (log_name != NULL)
        tpt_operator_say(op, "private log specified: %s", log_name);
    else
        tpt_operator_say(op, "private log not specified");
    tpt_operator_say(op, "connecting sessions");

    TptSession *session =
        tpt_session_open(op->job->servers, &database->logon, op->job->cancel, error);
    if (session != NULL)
        tpt_list_add(op->arena, &database->sessions, session);
    return session;
}

void tpt_database_disconnect(TptDatabase *database)
{
    TPT_EACH (TptSession, session, database->sessions)
        tpt_session_close(session);
    database->sessions = (TptList){0};
}

void tpt_database_begin_phase(TptDatabase *database, const char *phase)
{
    database->phase = phase;
    database->phase_began_at = g_get_monotonic_time();
}

void tpt_database_end_phase(TptDatabase *database)
{
    database->phase_ended_at = g_get_monotonic_time();
}

static void say_elapsed(const TptDatabase *database, const char *before, const char *after,
                        gint64 micros)
{
    const char *elapsed = micros < G_USEC_PER_SEC
                              ? "< 1 second"
                              : tpt_arena_printf(database->op->arena, "  %d second(s)",
                                                 (int)(micros / G_USEC_PER_SEC));

    tpt_operator_say(database->op, "    Elapsed time %s %s phase%s: %s", before, database->phase,
                     after, elapsed);
}

static void say_performance(const TptDatabase *database)
{
    gint64 micros = MAX(database->phase_ended_at - database->phase_began_at, 1);

    tpt_operator_say(database->op, "Performance metrics:");
    tpt_operator_say(database->op, "    MB/sec in %s phase: %.3f", database->phase,
                     (double)tpt_operator_bytes_sent(database->op) / (double)micros);
    say_elapsed(database, "from start to", "", database->phase_began_at - database->opened_at);
    say_elapsed(database, "in", "", micros);
    say_elapsed(database, "from", " to end", g_get_monotonic_time() - database->phase_ended_at);
}

void tpt_database_close(TptDatabase *database)
{
    const TptOperator *op = database->op;

    tpt_operator_say(op, "disconnecting sessions");
    tpt_database_disconnect(database);
    if (database->phase_ended_at != 0)
        say_performance(database);
    tpt_operator_say(op, "Total processor time used = '%.2f Second(s)'",
                     (double)(clock() - database->processor_time_before) / CLOCKS_PER_SEC);
    tpt_log_time(op->job->log, tpt_arena_printf(op->arena, "%s: Start : ", op->plan->name),
                 database->started);
    tpt_log_time(op->job->log, tpt_arena_printf(op->arena, "%s: End   : ", op->plan->name),
                 time(NULL));
}

unsigned tpt_database_sessions_for(const TptDatabase *database, uint64_t bytes)
{
    const TptPlanOperator *plan = database->op->plan;
    uint64_t busy = MAX(g_get_num_processors(), 2);
    uint64_t least = (uint64_t)tpt_attribute_integer(plan, "MinSessions");
    uint64_t most = (uint64_t)tpt_attribute_integer(plan, "MaxSessions");
    uint64_t count = MIN(MAX(busy, least), 1 + bytes / BYTES_WORTH_A_SESSION);

    return (unsigned)MIN(count, MIN(most, MOST_SESSIONS));
}

bool tpt_database_add_sessions(TptDatabase *database, unsigned wanted, TptSessionStart *start,
                               void *context, GError **error)
{
    TptOperator *op = database->op;

    while (database->sessions.count < wanted) {
        g_autoptr(GError) refusal = NULL;
        g_autoptr(TptSession) session =
            tpt_session_open(op->job->servers, &database->logon, op->job->cancel, &refusal);

        if (session == NULL || !start(context, session, &refusal)) {
            if ((int64_t)database->sessions.count >= tpt_attribute_integer(op->plan, "MinSessions"))
                return tpt_cancel_check(op->job->cancel, error);
            return tpt_fail(error, "cannot get MinSessions sessions: %s", refusal->message);
        }
        tpt_list_add(op->arena, &database->sessions, g_steal_pointer(&session));
    }
    return true;
}
