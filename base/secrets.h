#pragma once

#include "tpt/base/source.h"

/* One flag for each byte from `from` to `to`: might it be part of a password? The caller frees. */
char *tpt_find_secrets(const TptSource *source, uint32_t from, uint32_t to);
