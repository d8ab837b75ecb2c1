/* A loader's account of its rejected rows: the error tables, the counts and ErrorLimit. */
#pragma once

#include <pthread.h>

#include "tpt/postgres/error_table.h"
#include "tpt/runtime/operator.h"

enum { TPT_EXAMPLES = 3 };

typedef struct {
    TptOperator *op;
    TptErrorTable *errors;
    TptErrorTable *key_errors; /* NULL for STREAM. */
    uint64_t limit;
    bool ignores_duplicates;
    pthread_mutex_t lock; /* For the rest, while the threads run. */
    uint64_t error_count;
    uint64_t key_error_count;
    uint64_t ignored;
    uint64_t unconverted;
    uint64_t teradata_stores;
    bool ended_job; /* The step failed because of them. */
    char *examples[TPT_EXAMPLES];
    char *refusal_example; /* Of a row that Teradata would have stored. */
} TptRejects;

bool tpt_rejects_open(TptRejects *rejects, TptOperator *op, TptSession *session,
                      const TptSqlInsert *insert, GError **error);
void tpt_rejects_close(TptRejects *rejects);
TptRejectHandler tpt_rejects_add;
/* Writes them in the session's open transaction. */
bool tpt_rejects_write(TptRejects *rejects, TptSession *session, GError **error);
/* Fails if there were rows, and not one of them could be converted. */
bool tpt_rejects_check_some_converted(TptRejects *rejects, uint64_t sent, GError **error);
/* Shows the first few, says where the rest are, and sets the exit code that they call for. */
void tpt_rejects_report(const TptRejects *rejects);
