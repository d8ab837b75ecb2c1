/* The operator types and their attributes. One entry gives the checks, the default and the hints.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    TPT_OPERATOR_FILE_READER,
    TPT_OPERATOR_FILE_WRITER,
    TPT_OPERATOR_DDL,
    TPT_OPERATOR_EXPORT,
    TPT_OPERATOR_LOAD,
    TPT_OPERATOR_STREAM,
    TPT_OPERATOR_UNSUPPORTED, /* Its role is checked, but it cannot run. */
} TptOperatorKind;

typedef enum { TPT_PRODUCER, TPT_CONSUMER, TPT_FILTER, TPT_STANDALONE } TptRole;

typedef struct {
    const char *name;
    TptRole role;
    TptOperatorKind kind;
    bool external; /* Needs EXTERNAL NAME. */
} TptOperatorType;

typedef enum {
    TPT_ATTRIBUTE_TEXT,
    TPT_ATTRIBUTE_TEXTS, /* A string, or an array of them. */
    TPT_ATTRIBUTE_INTEGER,
    TPT_ATTRIBUTE_FLAG,
    TPT_ATTRIBUTE_CHOICE,
} TptAttributeKind;

typedef enum {
    TPT_OPTIONAL,
    TPT_REQUIRED,
    TPT_NO_EFFECT,   /* It has no meaning on PostgreSQL. */
    TPT_UNSUPPORTED, /* Any value but the default is refused, since it would change the result. */
} TptAttributeUse;

typedef struct {
    const char *names;  /* Separated by |: synonyms, or attributes that nothing reads. */
    unsigned operators; /* A bit for each TptOperatorKind. */
    TptAttributeKind kind;
    TptAttributeUse use;
    const char *default_value;
    const char *choices; /* Separated by |. Y and N stand for Yes and No. */
    int64_t minimum;
} TptAttributeSpec;

/* Returns NULL for an unknown name, and then sets `nearest` to a likely one or to NULL. */
const TptOperatorType *tpt_operator_type_find(const char *name, const char **nearest);
const TptAttributeSpec *tpt_attribute_find(TptOperatorKind kind, const char *name);

/* Ends with an entry that has no names. */
extern const TptAttributeSpec tpt_attribute_specs[];

static inline bool tpt_attribute_applies(const TptAttributeSpec *spec, TptOperatorKind kind)
{
    return (spec->operators & 1U << kind) != 0;
}

/* The position of a flag's or choice's value, or -1. A flag's No is 0, and its Yes 1. */
int tpt_attribute_choice_of(const TptAttributeSpec *spec, const char *value);
