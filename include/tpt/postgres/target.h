/*
 * The write path.
 *
 *     batch --> encoder --> one parcel for each session --> table writer --> binary COPY
 *
 * A target is the plan for it: what the client sends for each row, and what the table may do with
 * it. Rows that could clash on a key, or repeat each other, always go to the same session, in input
 * order. So sessions never wait on each other, and each can find its own duplicates.
 */
#pragma once

#include "tpt/postgres/session.h"
#include "tpt/sql/insert.h"

typedef struct TptTarget TptTarget;

typedef struct {
    const TptSqlRequest *insert;
    const TptSchema *fields;
    /* LOAD's rules: the table starts empty, identical rows are dropped, and "now" is one moment. */
    bool bulk;
} TptTargetRequest;

/* Leaves the session in a transaction that holds the table, as tpt_target_join() does. */
TptTarget *tpt_target_open(TptArena *arena, TptSession *session, TptTargetRequest request,
                           GError **error);
/* Begins a transaction on the table. An `optional` session gives up rather than queue for a lock.
 */
bool tpt_target_join(const TptTarget *target, TptSession *session, bool optional, GError **error);

const TptSqlInsert *tpt_target_insert(const TptTarget *target);
bool tpt_target_allows_several_sessions(const TptTarget *target);
