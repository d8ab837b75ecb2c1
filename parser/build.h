/* The constructors that the grammar's actions call. */
#pragma once

#include "tpt/base/diagnostics.h"
#include "tpt/lexer/lexer.h"
#include "tpt/parser/ast.h"

typedef struct {
    TptArena *arena;
    TptDiagnostics *diagnostics;
    TptAstJob *job;
    TptToken token; /* The one being parsed. */
} TptParser;

TptList tpt_ast_append(TptParser *parser, TptList list, const void *item);
const TptAstName *tpt_ast_name(TptParser *parser, TptSpan span);
/* Adds a string literal or an integer to the pieces of a concatenation. */
TptList tpt_ast_add_piece(TptParser *parser, TptList pieces, TptSpan literal);
/* `phrase` is NULL for a phrase's first part. */
TptAstPhrase *tpt_ast_add_word(TptParser *parser, TptAstPhrase *phrase, TptSpan word);
TptAstPhrase *tpt_ast_add_number(TptAstPhrase *phrase, TptSpan number);
/* Takes in the parenthesised part of a type such as PERIOD(TIME(3)). */
TptAstPhrase *tpt_ast_add_phrase(TptParser *parser, TptAstPhrase *phrase,
                                 const TptAstPhrase *inner);

/* `expected` holds the names of the tokens that could have stood here, if they are few. */
void tpt_report_syntax_error(TptParser *parser, const char *const *expected, int count);
