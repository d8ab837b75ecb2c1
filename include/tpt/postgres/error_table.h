/*
 * Where rejected rows are kept. Rows gather in the client, and the table is made only when there
 * are some to write, so a clean job needs no right to create tables and leaves nothing to drop.
 */
#pragma once

#include "tpt/postgres/session.h"
#include "tpt/sql/insert.h"

typedef struct {
    int number; /* Teradata's, or 0 if it has none. */
    const char *column;
    const char *reason;
    const char *source;
    TptRecord record;
    bool unconverted;     /* A value was bad, as opposed to a row that a rule refused. */
    bool teradata_stores; /* Teradata would have stored the row. */
    /* Set for a LOAD's key violation: the INSERT's values, as binary COPY fields. */
    const char *values;
    size_t values_size;
} TptReject;

/* Returns false to end the work. */
typedef bool TptRejectHandler(void *context, const TptReject *reject, GError **error);

typedef enum { TPT_LOAD_ERRORS, TPT_LOAD_KEY_ERRORS, TPT_STREAM_ERRORS } TptErrorTableKind;

typedef struct TptErrorTable TptErrorTable;

typedef struct {
    TptErrorTableKind kind;
    const char *schema;
    const char *name;
    const char *job_id;
    const TptSqlInsert *insert;
    bool keep_when_empty;
} TptErrorTableSpec;

/* Fails if the name is taken by anything but an error table of ours. */
TptErrorTable *tpt_error_table_open(TptArena *arena, TptSession *session, TptErrorTableSpec spec,
                                    GError **error);
void tpt_error_table_close(TptErrorTable *table);
/* "schema.name", for messages. */
const char *tpt_error_table_name(const TptErrorTable *table);

/* Both are safe in any thread. */
bool tpt_error_table_add(TptErrorTable *table, const TptReject *reject, GError **error);
/* Writes the rows added so far, in the session's open transaction. */
bool tpt_error_table_write(TptErrorTable *table, TptSession *session, GError **error);
