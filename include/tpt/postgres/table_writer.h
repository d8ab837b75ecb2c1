/* Writes parcels into a target over one session, so that a refused row costs that row alone. */
#pragma once

#include "tpt/postgres/encoder.h"

typedef struct TptTableWriter TptTableWriter;

typedef struct {
    uint64_t applied;
    uint64_t duplicates;
} TptWriteCounts;

/* The session is one of the `sessions` that have joined the target. Refused rows go to `reject`. */
TptTableWriter *tpt_table_writer_new(const TptTarget *target, TptSession *session,
                                     unsigned sessions, TptRejectHandler *reject, void *context);
void tpt_table_writer_free(TptTableWriter *writer);

/* Takes over the parcel's buffers. */
bool tpt_table_writer_add(TptTableWriter *writer, TptParcel *parcel, GError **error);
/* Settles every row, and leaves the transaction ready to commit. It may then be joined again. */
bool tpt_table_writer_finish(TptTableWriter *writer, GError **error);
TptWriteCounts tpt_table_writer_counts(const TptTableWriter *writer);
