/*
 * Tells whether any hash came twice, in bounded memory. Hashes are dealt into partitions that spill
 * to a spool, and each partition is searched on its own at the end, within the processor's cache.
 */
#pragma once

#include "tpt/base/spool.h"

typedef struct TptRepeats TptRepeats;

TptRepeats *tpt_repeats_new(void);
void tpt_repeats_free(TptRepeats *repeats);
bool tpt_repeats_add(TptRepeats *repeats, const uint64_t *hashes, size_t count, GError **error);
/* May also say yes when there are too many hashes to search, so the caller must confirm. */
bool tpt_repeats_search(const TptRepeats *repeats, bool *found, GError **error);
