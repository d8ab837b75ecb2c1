/* The DDL operator: one session, and one transaction for each group. */
#include "classes.h"
#include "database.h"
#include "tpt/postgres/execute.h"

typedef struct {
    TptDatabase database;
    TptSession *session;
} Ddl;

static bool open_ddl(TptOperator *op, GError **error)
{
    Ddl *self = op->state;

    op->threads = 1;
    self->session = tpt_database_open(&self->database, op, error);
    return self->session != NULL;
}

static void report_activity(void *op, const char *verb, uint64_t rows)
{
    tpt_operator_say(op, "Rows %s:%*s%" G_GUINT64_FORMAT, verb, 9 - (int)strlen(verb), "", rows);
}

static bool run_ddl(TptOperator *op, unsigned thread, GError **error)
{
    Ddl *self = op->state;
    g_autoptr(TptExecutor) executor = tpt_executor_new(self->session, report_activity, op);

    (void)thread;
    tpt_operator_say(op, "sending SQL requests");
    TPT_EACH (const TptPlanGroup, group, op->plan->groups) {
        g_autoptr(GError) failure = NULL;

        if (tpt_executor_run_group(executor, group->requests, &failure))
            continue;
        if (failure->domain != TPT_RDBMS_ERROR || !tpt_error_list_has(op->plan, failure->code)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        g_autofree char *line = tpt_error_describe(failure);
        tpt_operator_say(op, "%s", line);
        tpt_operator_say(op, "TPT18046: Error is ignored as requested in ErrorList");
    }
    return !tpt_executor_in_transaction(executor) ||
           tpt_fail(error, "a BT has no ET, so its transaction is undone");
}

static void close_ddl(TptOperator *op)
{
    tpt_database_close(&((Ddl *)op->state)->database);
}

const TptOperatorClass tpt_ddl_class = {"SQL DDL", sizeof(Ddl), open_ddl, run_ddl,
                                        NULL,      NULL,        close_ddl};
