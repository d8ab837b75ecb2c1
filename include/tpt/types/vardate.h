/* VARDATE: text that holds a date or time, and is rewritten from one format into another. */
#pragma once

#include "tpt/base/arena.h"
#include "tpt/types/value.h"

typedef struct TptVardate TptVardate;

/* NULL if either format is not one that we know. */
const TptVardate *tpt_vardate_new(TptArena *arena, const char *format_in, const char *format_out);
/* Blank text becomes NULL, and text that does not fit the first format invalid. */
void tpt_vardate_rewrite(const TptVardate *vardate, TptValue *value, TptArena *scratch);
