/* An INSERT of :fields, planned so that the client computes all that it can. */
#pragma once

#include "tpt/sql/catalog.h"
#include "tpt/sql/request.h"

/* An expression that the client evaluates. Threads may share one. */
typedef struct TptSqlScalar TptSqlScalar;

/* On failure, `out` is the value that was at fault. */
TptOutcome tpt_sql_scalar_evaluate(const TptSqlScalar *scalar, const TptValue *row, TptValue *out,
                                   TptArena *scratch);

/* One column's value. It has exactly one of `field`, `scalar` and `server_sql`. */
typedef struct {
    const TptSqlColumn *column;
    ptrdiff_t field; /* -1 unless it is one field, perhaps cast to the column's own type. */
    const TptSqlScalar *scalar;
    /* From the field or scalar to the column's type; to unbounded text if the server reads that. */
    const TptConversion *conversion;
    /* Ready to assign. It names field number n, from 0, as "fn"; see tpt_sql_server_type(). */
    const char *server_sql;
} TptSqlInsertValue;

typedef struct {
    const TptSqlTable *table;
    const char *table_as_written;
    const TptSqlInsertValue *values; /* Columns that take their default are left out. */
    size_t count;
    const bool *server_fields; /* For each field: does some `server_sql` name it? */
} TptSqlInsert;

/* With `one_moment`, the current date and time are read once, for all rows. */
const TptSqlInsert *tpt_sql_plan_insert(TptArena *arena, const TptSqlRequest *request,
                                        const TptSchema *fields, TptSqlCatalog *catalog,
                                        bool one_moment, GError **error);

/*
 * The PostgreSQL type in which `server_sql` expects a field: smallint (for BYTEINT too), integer,
 * bigint, numeric, float8, text (with a CHAR's padding), bytea, date, time[tz] or timestamp[tz].
 */
const char *tpt_sql_server_type(const TptType *type);
