/* The statements of staging.c. */
#pragma once

#include "target_plan.h"

#define TPT_STAGE "pg_temp.tpt_stage"

/* The SQLSTATEs of failures that no row is to blame for. Bad input may raise 42501 and 42601. */
#define TPT_JOB_FAILURES "^(0[38A]|2[5D8]|3[BDF]|40|42(?!501|601)|5[3578]|F0|HV|XX)"

const char *tpt_staging_create_sql(TptArena *arena, const TptTarget *target);
const char *tpt_staging_insert_sql(TptArena *arena, const TptTarget *target);
/*
 * Inserts the staged rows one by one, or with `trial` only computes their values. A row that fails
 * moves to the table of refused rows. Returns one row: the number that were inserted.
 */
const char *tpt_staging_loop_sql(TptArena *arena, const TptTarget *target, bool trial);

/* Its columns are in this order, and then, for `clashes`, the INSERT's values. */
typedef enum {
    TPT_REFUSED_STATE,
    TPT_REFUSED_MESSAGE,
    TPT_REFUSED_DETAIL,
    TPT_REFUSED_CONSTRAINT,
    TPT_REFUSED_COLUMN,
    TPT_REFUSED_SOURCE,
    TPT_REFUSED_NUMBER,
    TPT_REFUSED_RECORD,
    TPT_REFUSED_FIELDS,
} TptRefusedField;
/* Takes out refused rows, in input order: a LOAD's key violations, or else all the others. */
const char *tpt_staging_take_refused_sql(TptArena *arena, const TptTarget *target, bool clashes);

/* Each of these deletes duplicates: among the table's new rows, among the staged ones, */
const char *tpt_duplicates_in_table_sql(TptArena *arena, const TptTarget *target);
const char *tpt_duplicates_in_stage_sql(TptArena *arena, const TptTarget *target);
/* and the key violations that merely repeat a row of the table. */
const char *tpt_duplicates_in_refused_sql(TptArena *arena, const TptTarget *target);
