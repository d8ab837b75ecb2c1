/* The tokens of Teradata SQL. Only the parser knows which words are keywords. */
#pragma once

#include "sql/syntax/ast.h"

typedef enum {
    SQL_TOKEN_END,
    SQL_TOKEN_WORD,
    SQL_TOKEN_SYMBOL,
    SQL_TOKEN_QUOTED_NAME,
    SQL_TOKEN_NUMBER,
    SQL_TOKEN_STRING,
    SQL_TOKEN_HEX,
    SQL_TOKEN_UNCLOSED, /* A string, name or comment that runs to the end of the text. */
} SqlTokenKind;

typedef struct {
    SqlTokenKind kind;
    SqlPlace place;
    const char *chars;
    bool opens_query; /* A parenthesis around a query. */
} SqlToken;

typedef struct {
    const char *text;
    uint32_t length;
    uint32_t read;  /* How much flex has been given. */
    SqlPlace place; /* Of the latest token. */
    void *flex;
} SqlScanner;

/* `scanner` must stay where it is until it is cleared. */
void sql_scanner_start(SqlScanner *scanner, const char *text, uint32_t start, uint32_t length);
SqlToken sql_scanner_next(SqlScanner *scanner);
void sql_scanner_clear(SqlScanner *scanner);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SqlScanner, sql_scanner_clear)

static inline size_t sql_token_length(const SqlToken *token)
{
    return token->place.end - token->place.start;
}

/*
 * How many tokens, from `tokens` on, spell a phrase such as "ORDER BY"; 0 if they do not. In a
 * phrase, <text> stands for any string. The tokens must run on to an SQL_TOKEN_END.
 */
size_t sql_match_phrase(const SqlToken *tokens, const char *phrase);
/* Whether the token is one of the `|`-separated words. */
bool sql_token_among(const SqlToken *token, const char *words);
