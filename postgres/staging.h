/*
 * The careful way into a table, and the search for duplicates. Rows are copied into a temporary
 * table with their origin, and inserted from there: all at once if that works, and otherwise one by
 * one in a server-side loop that sets the refused ones aside. Nothing outlives the transaction.
 */
#pragma once

#include "target_plan.h"
#include "tpt/postgres/table_writer.h"

typedef struct {
    const TptTarget *target;
    TptSession *session;
    TptRejectHandler *reject;
    void *context;
    TptWriteCounts *counts;
    bool created;
    uint64_t position;
} TptStaging;

/* Starts a COPY of parcels, which the caller ends. */
bool tpt_staging_begin(TptStaging *staging, GError **error);
bool tpt_staging_add(TptStaging *staging, const TptParcel *parcel, GError **error);
/* Moves the staged rows into the table. `known_bad` skips the attempt to insert them all at once.
 */
bool tpt_staging_apply(TptStaging *staging, bool known_bad, GError **error);
/* Drops duplicates if some hash was `repeated`, and settles the rows that clashed on a key. */
bool tpt_staging_finish(TptStaging *staging, bool repeated, GError **error);

/* Whether the session's latest error could be one row's fault, rather than the job's. */
bool tpt_staging_row_at_fault(const TptSession *session);
