/* A job script as it is written. Nodes live in the parser's arena; the checker gives the meaning.
 */
#pragma once

#include "tpt/base/source.h"

typedef struct {
    const char *text;
    TptSpan span;
} TptAstName;

/* A run of words and parenthesised numbers: a type, or an attribute's type and name. */
typedef struct {
    TptList words; /* TptAstName * */
    int64_t numbers[2];
    size_t number_count;
    TptSpan span;
} TptAstPhrase;

typedef struct {
    const TptAstName *name;
    const TptAstPhrase *type;
} TptAstColumn;

typedef struct {
    const TptAstName *name;
    TptList columns; /* TptAstColumn * */
} TptAstSchema;

typedef struct {
    TptList texts; /* TptText *: one for a string or an integer; an array's, without its NULLs. */
    TptSpan span;
} TptAstValue;

typedef struct {
    const TptAstPhrase *declaration; /* The name is its last word. */
    const TptAstValue *value;        /* May be NULL. */
} TptAstAttribute;

/* SCHEMA s, SCHEMA * or SCHEMA (columns). */
typedef struct {
    const TptAstName *name;
    TptList columns;
    TptSpan span;
} TptAstSchemaUse;

typedef struct {
    const TptAstSchemaUse *plain; /* Any of the three may be NULL. */
    const TptAstSchemaUse *input;
    const TptAstSchemaUse *output;
} TptAstSchemaClause;

typedef struct {
    const TptAstName *name;
    const TptAstPhrase *type;
    TptAstSchemaClause schemas;
    const TptText *external_name;
    TptList attributes; /* TptAstAttribute * */
} TptAstOperator;

typedef struct {
    const TptAstName *name;
    const TptAstName *instances; /* Digits, or NULL. */
    TptList overrides;           /* TptAstAttribute * */
} TptAstOperatorUse;

typedef struct {
    TptList statements; /* TptText * */
    TptList options;    /* TptAstPhrase *, such as IGNORE DUPLICATE ROWS. */
    TptSpan span;
} TptAstGroup;

typedef struct {
    TptList columns; /* TptAstName *; empty for a star. */
    const TptAstOperatorUse *producer;
    const TptAstOperatorUse *filter;
    TptSpan span;
} TptAstSelect;

typedef struct {
    TptList groups; /* TptAstGroup * */
    const TptAstOperatorUse *target;
    const TptAstOperatorUse *filter;
    const TptAstSelect *select;
} TptAstApply;

typedef struct {
    const TptAstName *name; /* NULL for an APPLY that stands alone. */
    const TptAstApply *apply;
    TptSpan span;
} TptAstStep;

typedef struct {
    const TptAstName *name;
    const TptAstName *character_set;
    TptList schemas;   /* TptAstSchema * */
    TptList operators; /* TptAstOperator * */
    TptList steps;     /* TptAstStep * */
} TptAstJob;
