/* Hashes encoded rows, such that rows or keys which are equal on the server hash alike. */
#pragma once

#include "target_plan.h"

typedef struct {
    const TptTarget *target;
    bool bytewise; /* Equal rows have equal bytes. */
    TptBuffer canonical;
    TptArena *scratch;
} TptRowHasher;

TptRowHasher tpt_row_hasher_new(const TptTarget *target);
void tpt_row_hasher_clear(TptRowHasher *hasher);
uint64_t tpt_row_hash(TptRowHasher *hasher, const char *row, size_t size, bool key_only);
