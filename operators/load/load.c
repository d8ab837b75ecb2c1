/* The LOAD operator: fills an empty table, drops identical rows, and commits when its step ends. */
#include "loader.h"
#include "operators/classes.h"

static bool open_load(TptOperator *op, GError **error)
{
    if (!tpt_loader_open(op, false, error))
        return false;
    tpt_database_begin_phase(&((TptLoader *)op->state)->database, "Acquisition");
    tpt_operator_say(op, "entering Acquisition Phase");
    return true;
}

static bool commit_load(TptOperator *op, GError **error)
{
    TptLoader *self = op->state;

    tpt_database_end_phase(&self->database);
    tpt_operator_say(op, "entering Application Phase");
    if (!tpt_loader_commit(op, error))
        return false;

    TptWriteCounts counts = tpt_loader_counts(self);
    tpt_operator_say(op, "Statistics for Target Table:  '%s'",
                     tpt_attribute_text(op->plan, "TargetTable"));
    tpt_loader_say_total(op, "Total Rows Sent To RDBMS:", self->sent);
    tpt_loader_say_total(op, "Total Rows Applied:", counts.applied);
    tpt_loader_say_total(op, "Total Rows in Error Table 1:", self->rejects.error_count);
    tpt_loader_say_total(op, "Total Rows in Error Table 2:", self->rejects.key_error_count);
    tpt_loader_say_total(op, "Total Duplicate Rows:", counts.duplicates);
    tpt_loader_report(op);
    return true;
}

const TptOperatorClass tpt_load_class = {
    "Load",      sizeof(TptLoader), open_load, tpt_loader_run, tpt_loader_verdict,
    commit_load, tpt_loader_close,
};
