#include "tpt/runtime/job.h"

#include "step.h"
#include "tpt/runtime/operator.h"

/* Logs why it cannot, and then returns NULL. */
static const TptPlanStep *complete(const TptJob *job, const TptPlanStep *step, TptExit *status,
                                   char **summary)
{
    g_autoptr(TptArena) arena = tpt_arena_new();
    g_autoptr(GError) error = NULL;
    TptDiagnostics diagnostics = {.arena = arena};
    const TptPlanStep *completed = tpt_plan_complete_step(
        job->plan, step, job->connect(arena, job->servers, job->cancel), &diagnostics, &error);

    if (completed != NULL)
        return completed;
    if (error != NULL) {
        g_prefix_error(&error, "cannot generate the schema: ");
        *summary = tpt_error_describe(error);
        tpt_log_line(job->log, "TPT_INFRA: %s", *summary);
    } else {
        g_autofree char *findings = tpt_diagnostics_render(&diagnostics);

        *summary = tpt_diagnostics_first_error(&diagnostics);
        tpt_log_line(job->log, "%s", g_strchomp(findings));
    }
    *status = error != NULL ? tpt_error_exit(error) : TPT_EXIT_USAGE;
    return NULL;
}

static TptExit run_step(const TptJob *job, const TptPlanStep *step, char **summary)
{
    TptExit status = TPT_EXIT_OK;
    const TptPlanStep *ready = step->deferred ? complete(job, step, &status, summary) : step;

    if (ready != NULL)
        status = tpt_step_run(job, ready, summary);
    if (status > TPT_EXIT_WARNING)
        tpt_log_line(job->log, "Job step %s terminated (status %d)", step->name, status);
    else
        tpt_log_line(job->log, "Job step %s completed successfully", step->name);
    return status;
}

TptExit tpt_job_run(const TptJob *job, char **summary)
{
    time_t started = time(NULL);
    TptExit status = job->warned ? TPT_EXIT_WARNING : TPT_EXIT_OK;

    for (size_t i = job->first_step; i < job->plan->steps.count; i++) {
        g_autofree char *failure = NULL;
        TptExit step_status = run_step(job, job->plan->steps.items[i], &failure);

        status = MAX(status, step_status);
        if (*summary == NULL)
            *summary = g_steal_pointer(&failure);
        if (step_status > TPT_EXIT_WARNING &&
            (!job->goes_on || !tpt_cancel_check(job->cancel, NULL)))
            break;
    }
    if (status > TPT_EXIT_WARNING)
        tpt_log_line(job->log, "Job %s terminated (status %d)", job->name, status);
    else
        tpt_log_line(job->log, "Job %s completed successfully%s", job->name,
                     status == TPT_EXIT_WARNING ? ", but with warning(s)." : "");
    tpt_log_time(job->log, "Job start: ", started);
    tpt_log_time(job->log, "Job end:   ", time(NULL));
    return status;
}
