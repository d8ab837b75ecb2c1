#include "tpt/runtime/job.h"

#include "step.h"

TptExit tpt_job_run(const TptJob *job, char **summary)
{
    time_t started = time(NULL);
    TptExit status = TPT_EXIT_OK;

    TPT_EACH (const TptPlanStep, step, job->plan->steps) {
        TptExit step_status = tpt_step_run(job, step, summary);

        status = MAX(status, step_status);
        if (step_status > TPT_EXIT_WARNING) {
            tpt_log_line(job->log, "Job step %s terminated (status %d)", step->name, step_status);
            break;
        }
        tpt_log_line(job->log, "Job step %s completed successfully", step->name);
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
