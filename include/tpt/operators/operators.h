#pragma once

#include "tpt/runtime/job.h"

/* By TptOperatorKind. */
extern const TptOperatorClass *const tpt_operator_classes[];
