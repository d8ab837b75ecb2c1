/* Bytes to rows. */
#pragma once

#include "tpt/formats/input.h"
#include "tpt/formats/layout.h"

/* A record that does not fit the schema. `kept` says that it was mended and sent on all the same.
 */
typedef bool TptBrokenHandler(void *context, const char *source, const TptRecord *record,
                              const char *reason, bool kept, GError **error);

typedef struct {
    uint64_t bytes;
    uint64_t skipped;
    uint64_t empty_lines;
    uint64_t empty_rows; /* Nothing but delimiters. They are rows all the same. */
    uint64_t rounded;    /* Values that took the scale of their schema column. */
} TptReadCounts;

typedef struct TptReader TptReader;

/* The handler returns false to end the reading. The reader borrows the layout and the input. */
TptReader *tpt_reader_new(const TptLayout *layout, TptInput *input, uint64_t skip,
                          TptBrokenHandler *handler, void *context);
void tpt_reader_free(TptReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TptReader, tpt_reader_free)

/* The caller owns `*batch`, which has at least one row, or is NULL at the end. */
bool tpt_reader_next(TptReader *reader, TptBatch **batch, GError **error);
TptReadCounts tpt_reader_counts(const TptReader *reader);
