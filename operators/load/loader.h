/* What LOAD and STREAM share. */
#pragma once

#include "operators/database.h"
#include "rejects.h"
#include "tpt/postgres/table_writer.h"

typedef struct {
    TptQueue *queue;
    TptSession *session;
    TptTableWriter *writer;
    struct TptDelivery *next; /* Taken from the queue, and perhaps still being filled. */
    uint64_t committed;
} TptLane;

typedef struct {
    TptDatabase database;
    TptTarget *target;
    TptRejects rejects;
    bool commits_as_it_goes;
    TptEncoder **encoders;
    unsigned converters;
    TptLane *lanes;
    unsigned lane_count;
    pthread_mutex_t order; /* Held from taking a batch to reserving its places in the queues. */
    uint64_t sent;
    bool completed;
} TptLoader;

/* Connects, and prepares the table and the threads. */
bool tpt_loader_open(TptOperator *op, bool commits_as_it_goes, GError **error);
bool tpt_loader_run(TptOperator *op, unsigned thread, GError **error);
bool tpt_loader_verdict(TptOperator *op, GError **error);
bool tpt_loader_commit(TptOperator *op, GError **error);
void tpt_loader_close(TptOperator *op);

TptWriteCounts tpt_loader_counts(const TptLoader *loader);
/* After TPT's own totals: rounded values, rows that triggers dropped, and rejected rows. */
void tpt_loader_report(TptOperator *op);
/* A line such as "Total Rows Applied:            12". */
void tpt_loader_say_total(const TptOperator *op, const char *label, uint64_t count);
