#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char script[] = "APPLY $INSERT @t TO OPERATOR ($LOAD[@n]) SELECT * FROM OPERATOR "
                                 "($FILE_READER) WHERE a = @v;";
    g_autoptr(TptArena) arena = tpt_arena_new();
    TptVariables *variables = tpt_variables_new(arena, NULL);
    TptDiagnostics diagnostics = {arena};

    tpt_variables_read(variables, fuzz_source(arena, data, size), TPT_FROM_FILE, &diagnostics);
    fuzz_check(tpt_source_new(arena, "job", script, strlen(script)), variables, TPT_CHECK_AS_RUN,
               &diagnostics);
    return 0;
}
