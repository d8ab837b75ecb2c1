/* Turns a job script into tokens. Which words are keywords is the parser's business. */
#pragma once

#include "tpt/base/diagnostics.h"

typedef enum {
    TPT_TOKEN_END,
    TPT_TOKEN_WORD,
    TPT_TOKEN_QUOTED_NAME,
    TPT_TOKEN_STRING,
    TPT_TOKEN_INTEGER,
    TPT_TOKEN_NUMBER,   /* With a point or an exponent. */
    TPT_TOKEN_VARIABLE, /* @name. After preprocessing, one that is not set. */
    TPT_TOKEN_TEMPLATE, /* $name */
    TPT_TOKEN_CONCATENATE,
    TPT_TOKEN_COMPARISON, /* But for =, which is a symbol. */
    TPT_TOKEN_SYMBOL,     /* Any other single character. */
    TPT_TOKEN_UNCLOSED,   /* A string, name or comment that never ends. */
} TptTokenKind;

typedef struct {
    TptTokenKind kind;
    bool substituted; /* It came from a variable. */
    TptSpan span;
} TptToken;

/* In an arena. The last one, which `count` leaves out, is a TPT_TOKEN_END. */
typedef struct {
    const TptToken *items;
    size_t count;
} TptTokens;

/* False after an error, which goes to `diagnostics`. */
bool tpt_tokenize(const TptSource *source, TptDiagnostics *diagnostics, TptTokens *tokens);
/* Whether the text starts as a job script does. */
bool tpt_looks_like_job(const TptSource *source);

/* `spellings` are separated by |, and ignore case. */
bool tpt_token_is(const TptToken *token, const char *spellings);
