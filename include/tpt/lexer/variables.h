/* Job variables. A value is a run of tokens, which keep their places in their own source. */
#pragma once

#include "tpt/lexer/lexer.h"

/* In rising order of precedence. */
typedef enum {
    TPT_FROM_SET,
    TPT_FROM_GLOBAL_FILE,
    TPT_FROM_FILE,
    TPT_FROM_COMMAND_LINE
} TptVariableOrigin;

typedef struct {
    const char *name;
    TptSpan span;
    TptTokens value;
    TptVariableOrigin origin;
} TptVariable;

typedef struct TptVariables TptVariables;

/* They live in the arena. Those of `base`, which may be NULL, are copied. */
TptVariables *tpt_variables_new(TptArena *arena, const TptVariables *base);
/* Reads assignments, as a variable file or -u has them. */
bool tpt_variables_read(TptVariables *variables, const TptSource *source, TptVariableOrigin origin,
                        TptDiagnostics *diagnostics);
/* Has no effect if the variable has a value of higher precedence. */
void tpt_variables_set(TptVariables *variables, TptVariable variable);
/* Names ignore case. NULL if it is not set. */
const TptVariable *tpt_variables_find(const TptVariables *variables, const char *name);
/* TptVariable * */
TptList tpt_variables_all(const TptVariables *variables);

/* The name in a token such as @name, @'name' or name. */
const char *tpt_variable_name(TptArena *arena, TptSpan span);
/* How many tokens make up the value that starts here; 0 if none does. */
size_t tpt_value_length(const TptToken *tokens);
