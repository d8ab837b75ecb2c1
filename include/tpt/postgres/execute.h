/* Runs Teradata SQL on a session. */
#pragma once

#include "tpt/postgres/session.h"
#include "tpt/sql/request.h"

/* Keeps what lasts between requests, such as the default database. */
typedef struct TptExecutor TptExecutor;

/* Hears of each statement that changed rows. `verb` is "Inserted", "Updated" or "Deleted". */
typedef void TptActivityHandler(void *context, const char *verb, uint64_t rows);

TptExecutor *tpt_executor_new(TptSession *session, TptActivityHandler *handler, void *context);
void tpt_executor_free(TptExecutor *executor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TptExecutor, tpt_executor_free)

/* Runs a list of TptSqlRequest as one transaction. After a failure the session is usable. */
bool tpt_executor_run_group(TptExecutor *executor, TptList requests, GError **error);
