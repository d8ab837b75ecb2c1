/* Values as the plain text that files and messages hold. No FORMAT applies, and nothing is lost. */
#pragma once

#include "tpt/types/type.h"
#include "tpt/types/value.h"

/* The most bytes that tpt_render() writes for a value. */
static inline size_t tpt_render_size(const TptValue *value)
{
    bool has_bytes = value->kind <= TPT_VALUE_BYTES || value->kind == TPT_VALUE_INVALID;

    return has_bytes ? (size_t)value->length * 2 : 192;
}

/* May overshoot by TPT_PADDING. Returns the end. NULL writes nothing. */
char *tpt_render(char *out, const TptType *type, const TptValue *value);
/* As a text value, whose bytes end with a NUL. */
TptValue tpt_render_text(const TptType *type, const TptValue *value, TptArena *arena);
