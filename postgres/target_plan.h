/* The inside of a TptTarget. It is read-only once the target is open. */
#pragma once

#include "binary.h"
#include "tpt/postgres/target.h"

/* How a slot's bytes enter a row's hash, such that values equal on the server hash alike. */
typedef enum {
    TPT_HASH_BYTES,
    TPT_HASH_TRIMMED,
    TPT_HASH_FOLDED,
    TPT_HASH_NUMERIC,
    TPT_HASH_FLOAT,
    TPT_HASH_SKIPPED,
} TptHashRule;

typedef enum { TPT_SHORTCUT_NONE, TPT_SHORTCUT_PLAIN, TPT_SHORTCUT_TEXT } TptShortcut;

/* One field of the rows that the client sends. */
typedef struct {
    TptWire wire;
    TptShortcut shortcut;
    TptHashRule hash_rule;
    bool not_null;
    bool never_empty; /* The column's type has no empty value. */
    bool in_key;
    ptrdiff_t field;
    const TptSqlScalar *scalar;
    const TptConversion *conversion;
    const char *name; /* Of the column; of the field, if the server computes with it. */
} TptSlot;

typedef enum {
    TPT_DUPLICATES_KEPT,
    TPT_DUPLICATES_DELETED, /* From the table, if the hashes say that there are any. */
    TPT_DUPLICATES_STAGED,  /* Where a DELETE is impossible or would be seen: before the insert. */
} TptDuplicates;

/* What the catalogue says the table may do to a row. */
typedef struct {
    bool takes_copy;  /* COPY means the same as INSERT. */
    bool has_checks;  /* Something that the client does not check may refuse a row. */
    bool rewrites;    /* A trigger, rule or view may change a row, or act on it. */
    bool solitary;    /* Two writers might wait on each other. */
    bool deletable;   /* A DELETE is allowed, and nothing would notice it. */
    bool has_key;     /* Exactly one unique index, on plain columns. */
    bool rows_differ; /* A column that the INSERT leaves out gets a new value in each row. */
    bool key_differs; /* Such a column is in the key. */
    bool *in_key;     /* These three are for each of the INSERT's values. */
    bool *reads_text; /* The type's binary form is its text. */
    bool *loose;      /* Its collation equates different bytes. */
} TptTraits;

struct TptTarget {
    const TptSqlInsert *insert;
    const TptSchema *fields;
    bool bulk;
    TptSlot *slots;
    size_t slot_count;
    bool direct;     /* The slots are the table's columns, and can be copied straight in. */
    bool may_refuse; /* The server may refuse a row, so each carries its origin. */
    bool routes_by_key;
    bool one_session;
    TptDuplicates duplicates;
    const char *column_list;
    const char *hold_sql; /* Locks the table, and returns `fingerprint` if it is unchanged. */
    const char *fingerprint;
    TptList staged_columns; /* The slots, as column definitions. */
    TptList staged_values;  /* For each of the INSERT's values, SQL over those columns. */
};

bool tpt_traits_read(TptArena *arena, TptSession *session, const TptSqlInsert *insert,
                     TptTraits *traits, GError **error);
