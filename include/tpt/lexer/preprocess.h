/* INCLUDE, SET, @variables and $JOBID. Every token keeps its place in the source that it came from.
 */
#pragma once

#include "tpt/lexer/variables.h"

typedef struct {
    TptVariables *variables; /* SET adds to them. */
    const char *job_id;
    const char *encoding; /* Of included files; see tpt_source_read_as(). */
    /* Where to look for an included file that the working directory lacks; may be NULL. */
    const char *include_directory;
    bool includes_refused;
} TptScriptEnvironment;

/* Each returns false after an error, which goes to `diagnostics`. */
bool tpt_preprocess(const TptSource *source, const TptScriptEnvironment *environment,
                    TptDiagnostics *diagnostics, TptTokens *tokens);
bool tpt_expand_variable(const TptVariable *variable, const TptScriptEnvironment *environment,
                         TptDiagnostics *diagnostics, TptTokens *tokens);
