#pragma once

#include "tpt/lexer/lexer.h"

/* Of a script, with its included files and its variables' values. */
#define TPT_MOST_TOKENS 4000000

/* Moves the tokens into the arena, ending them at `end`, and frees the array. */
TptTokens tpt_tokens_finish(TptArena *arena, GArray *tokens, TptSpan end);
