#pragma once

#include "tpt/lexer/preprocess.h"
#include "tpt/parser/ast.h"

/* Syntax errors go to `diagnostics`. NULL if they leave too little to check. */
const TptAstJob *tpt_parse_script(const TptSource *source, const TptScriptEnvironment *environment,
                                  TptDiagnostics *diagnostics);
/* A variable's value, as a template reads it. NULL after an error. Adds to `unset`, as a job has
 * it. */
const TptAstValue *tpt_parse_variable(const TptVariable *variable,
                                      const TptScriptEnvironment *environment, TptList *unset,
                                      TptDiagnostics *diagnostics);
