/* Turns a job script into tokens. Which words are keywords is the parser's business. */
#pragma once

#include "tpt/base/diagnostics.h"

typedef enum {
    TPT_TOKEN_END,
    TPT_TOKEN_WORD,
    TPT_TOKEN_QUOTED_NAME,
    TPT_TOKEN_STRING,
    TPT_TOKEN_INTEGER,
    TPT_TOKEN_VARIABLE, /* @name */
    TPT_TOKEN_TEMPLATE, /* $name */
    TPT_TOKEN_CONCATENATE,
    TPT_TOKEN_SYMBOL,   /* Any other single character. */
    TPT_TOKEN_UNCLOSED, /* A string, name or comment that never ends. It has been reported. */
} TptTokenKind;

typedef struct {
    TptTokenKind kind;
    TptSpan span;
} TptToken;

typedef struct TptLexer TptLexer;

TptLexer *tpt_lexer_new(const TptSource *source, TptDiagnostics *diagnostics);
void tpt_lexer_free(TptLexer *lexer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TptLexer, tpt_lexer_free)
TptToken tpt_lexer_next(TptLexer *lexer);
