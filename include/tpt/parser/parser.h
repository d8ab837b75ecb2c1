#pragma once

#include "tpt/base/diagnostics.h"
#include "tpt/parser/ast.h"

/* NULL if the script has syntax errors, which go to `diagnostics`. */
const TptAstJob *tpt_parse_script(TptArena *arena, const TptSource *source,
                                  TptDiagnostics *diagnostics);
