/* The STREAM operator: adds rows to any table, and commits as it goes. */
#include <unistd.h>

#include "loader.h"
#include "operators/classes.h"

static bool open_stream(TptOperator *op, GError **error)
{
    tpt_operator_say(op, "Start-up Rate: UNLIMITED statements per Minute");
    tpt_operator_say(op, "Operator Command ID for External Command Interface: %s%d", op->plan->name,
                     getpid());
    if (!tpt_loader_open(op, true, error))
        return false;
    tpt_operator_say(op, "entering Load Phase");
    return true;
}

static bool commit_stream(TptOperator *op, GError **error)
{
    const TptLoader *self = op->state;

    if (!tpt_loader_commit(op, error))
        return false;

    TptWriteCounts counts = tpt_loader_counts(self);
    tpt_operator_say(op, "Load Statistics for DML Group 1 :");
    tpt_operator_say(op, "Target Table:  '%s'", tpt_target_insert(self->target)->table_as_written);
    tpt_operator_say(op, "Rows Inserted: %" G_GUINT64_FORMAT, counts.applied);
    tpt_operator_say(op, "entering Cleanup Phase");
    tpt_operator_say(op, "Total Rows in Error Table:  %" G_GUINT64_FORMAT,
                     self->rejects.error_count);
    if (counts.duplicates > 0)
        tpt_loader_say_total(op, "Total Duplicate Rows:", counts.duplicates);
    tpt_loader_report(op);
    return true;
}

const TptOperatorClass tpt_stream_class = {
    "Stream",           sizeof(TptLoader), open_stream,      tpt_loader_run,
    tpt_loader_verdict, commit_stream,     tpt_loader_close,
};
