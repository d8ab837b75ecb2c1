#pragma once

#include "tpt/base/settings.h"
#include "tpt/checker/plan.h"

/* Parses and checks a script, with no server. NULL if `diagnostics` gains an error. */
const TptPlan *tpt_check_script(TptArena *arena, const TptSource *source,
                                const TptSettings *settings, TptDiagnostics *diagnostics);
