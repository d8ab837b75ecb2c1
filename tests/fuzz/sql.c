#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(TptArena) arena = tpt_arena_new();
    const TptSource *source = fuzz_source(arena, data, size);
    TptDiagnostics diagnostics = {arena};
    const TptSqlRequest *request =
        tpt_sql_parse(arena, tpt_text_of_span(arena, (TptSpan){source, 0, source->size}),
                      (TptSqlOptions){(TptSqlUse)(size % 4)}, &diagnostics);

    if (request != NULL)
        tpt_sql_unfiltered_changes(arena, request);
    g_free(tpt_diagnostics_render(&diagnostics));
    return 0;
}
