/* What the libFuzzer targets share. Each takes any bytes, and must neither crash nor hang. */
#pragma once

#include <string.h>

#include "tpt/checker/checker.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The text ends at its first NUL, since a file that holds one is refused before any parser. */
static inline const TptSource *fuzz_source(TptArena *arena, const uint8_t *data, size_t size)
{
    const char *text = size > 0 ? (const char *)data : "";

    return tpt_source_new(arena, "input", text, strnlen(text, size));
}

static inline void fuzz_check(const TptSource *script, TptVariables *variables, TptCheckMode mode,
                              TptDiagnostics *diagnostics)
{
    tpt_check_script(script,
                     (TptCheckOptions){mode,
                                       &tpt_default_settings,
                                       {variables, "job-1", .includes_refused = true}},
                     diagnostics);
    g_free(tpt_diagnostics_render(diagnostics));
}
