#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(TptArena) arena = tpt_arena_new();

    fuzz_check(fuzz_source(arena, data, size), NULL, (TptCheckMode)(size % 3),
               &(TptDiagnostics){arena});
    return 0;
}
