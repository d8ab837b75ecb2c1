/* What the operators that log on to a server share: their sessions, and the lines around them. */
#pragma once

#include "tpt/postgres/session.h"
#include "tpt/runtime/operator.h"

typedef struct {
    TptOperator *op;
    TptLogon logon;
    TptList sessions;
    time_t started;
    clock_t processor_time_before;
    /* Monotonic times. If the phase has ended, the closing lines give its performance. */
    const char *phase;
    gint64 opened_at;
    gint64 phase_began_at;
    gint64 phase_ended_at;
} TptDatabase;

TptLogon tpt_logon_of(const TptPlanOperator *op);

/* Prints the opening lines, and returns the first session. The database owns its sessions. */
TptSession *tpt_database_open(TptDatabase *database, TptOperator *op, GError **error);
/* Closes the sessions, which undoes their open transactions. */
void tpt_database_disconnect(TptDatabase *database);
/* Disconnects, and prints the closing lines. */
void tpt_database_close(TptDatabase *database);

/* They mark the phase in which rows move, by the name that TPT gives it. */
void tpt_database_begin_phase(TptDatabase *database, const char *phase);
void tpt_database_end_phase(TptDatabase *database);

/* Sessions worth having for this much data: as many as the machine can keep busy, or MaxSessions.
 */
unsigned tpt_database_sessions_for(const TptDatabase *database, uint64_t bytes);

typedef bool TptSessionStart(void *context, TptSession *session, GError **error);
/*
 * Opens and starts sessions until there are `wanted`. The work can go on with fewer, so this fails
 * only if the server allows fewer than MinSessions.
 */
bool tpt_database_add_sessions(TptDatabase *database, unsigned wanted, TptSessionStart *start,
                               void *context, GError **error);
