/* Bytes set aside for later: in memory while few, then in a nameless file under $TMPDIR. */
#pragma once

#include <stdbool.h>

#include "tpt/base/buffer.h"

/* A zeroed spool is empty and ready. */
typedef struct {
    TptBuffer recent;
    uint64_t spilled; /* Bytes in the file, which exists only when this is above 0. */
    int file;
} TptSpool;

bool tpt_spool_append(TptSpool *spool, const void *bytes, size_t size, GError **error);
bool tpt_spool_read(const TptSpool *spool, uint64_t offset, void *into, size_t size,
                    GError **error);
void tpt_spool_clear(TptSpool *spool);

static inline uint64_t tpt_spool_size(const TptSpool *spool)
{
    return spool->spilled + spool->recent.size;
}
