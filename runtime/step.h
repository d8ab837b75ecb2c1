#pragma once

#include "tpt/runtime/job.h"

/* Logs its own failure, and sets `*summary` to that line. */
TptExit tpt_step_run(const TptJob *job, const TptPlanStep *step, char **summary);
