/* What the translator knows about the tables of a server. */
#pragma once

#include "tpt/types/convert.h"

typedef struct {
    const char *name;        /* As PostgreSQL has it, unquoted. */
    TptType type;            /* TPT_OTHER, TPT_INTERVAL and TPT_PERIOD are read by the server. */
    uint32_t type_oid;       /* Of the base type, for a domain. */
    const char *server_type; /* That type's name in SQL, with no length or precision. */
    bool not_null;
} TptSqlColumn;

typedef struct {
    uint32_t oid;
    const char *schema; /* Both as PostgreSQL has them, unquoted. */
    const char *name;
    const char *sql_name; /* Qualified and quoted. */
    const TptSqlColumn *columns;
    size_t column_count;
    bool is_set;
    bool no_primary_index;
} TptSqlTable;

/* A table's name as written, folded to lower case. `database` may be NULL. */
typedef struct {
    const char *database;
    const char *name;
} TptSqlName;

typedef struct TptSqlCatalog TptSqlCatalog;

/* Results live in the arena that is passed in. */
struct TptSqlCatalog {
    /* Fails with 3807 for a missing table, and 3802 for a missing database. */
    const TptSqlTable *(*find_table)(TptSqlCatalog *catalog, TptArena *arena, TptSqlName name,
                                     GError **error);
    /* The schema that a new object of this name would go in. */
    const char *(*find_schema)(TptSqlCatalog *catalog, TptArena *arena, TptSqlName name,
                               GError **error);
    TptRules rules;
};
