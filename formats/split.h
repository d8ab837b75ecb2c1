/*
 * The reader fills a batch's buffer with bytes, and a format's splitter turns the whole records
 * among them into rows. What is left over starts the next batch. A splitter leaves text as text:
 * the reader then applies the character set and the schema's types.
 */
#pragma once

#include "tpt/formats/reader.h"

struct TptReader {
    const TptLayout *layout;
    TptInput *input;
    TptBrokenHandler *handler;
    void *context;
    TptArena *arena;
    const struct TptTypedColumn *typed;
    size_t typed_count;
    uint64_t skip;
    uint64_t records; /* Seen so far, skipped ones and empty lines too. */
    TptReadCounts counts;
    bool at_end;
    bool sent_rows;
    TptBuffer leftover;
    TptBuffer positions;
};

/* Each sets `*used` to the bytes that it is done with. Those for text get whole lines only. */
typedef bool TptSplitter(TptReader *reader, TptBatch *batch, size_t size, size_t *used,
                         GError **error);
TptSplitter tpt_split_delimited;
TptSplitter tpt_split_text;
TptSplitter tpt_split_binary;

/* Counts a record. False if it is among those to skip. */
static inline bool tpt_reader_count_record(TptReader *reader)
{
    bool skipped = ++reader->records <= reader->skip;

    reader->counts.skipped += skipped;
    return !skipped;
}

/* The latest record, whose values are in the batch's next row, becomes that row. */
static inline void tpt_reader_keep(const TptReader *reader, TptBatch *batch, const char *bytes,
                                   size_t length)
{
    batch->records[batch->rows++] = (TptRecord){bytes, (uint32_t)length, reader->records};
}

/* Reports the latest record. Frees `reason`. */
bool tpt_reader_broken(TptReader *reader, const char *bytes, size_t length, char *reason, bool kept,
                       GError **error);
