#include "sql/syntax/tokens.h"

#include "tpt/sql/request.h"

static bool spells(const SqlToken *token, const char *word, size_t length)
{
    if (g_str_has_prefix(word, "<text>"))
        return token->kind == SQL_TOKEN_STRING;
    return (token->kind == SQL_TOKEN_WORD || token->kind == SQL_TOKEN_SYMBOL) &&
           sql_token_length(token) == length &&
           g_ascii_strncasecmp(token->chars, word, length) == 0;
}

size_t sql_match_phrase(const SqlToken *tokens, const char *phrase)
{
    size_t count = 0;

    for (; *phrase != '\0'; count++) {
        size_t length = strcspn(phrase, " ");

        if (!spells(&tokens[count], phrase, length))
            return 0;
        phrase += length + (phrase[length] == ' ');
    }
    return count;
}

bool sql_token_among(const SqlToken *token, const char *words)
{
    while (*words != '\0') {
        size_t length = strcspn(words, "|");

        if (spells(token, words, length))
            return true;
        words += length + (words[length] == '|');
    }
    return false;
}

/* How a token changes the nesting within a stored program, whose body holds semicolons. */
static int nesting_change(const SqlToken *previous, const SqlToken *token)
{
    if (sql_token_among(previous, "END"))
        return sql_token_among(token, "IF|LOOP|WHILE|FOR|REPEAT|TRANSACTION|REQUEST") -
               sql_token_among(token, ")|END");
    if (sql_token_among(previous, "BEGIN") && sql_token_among(token, "TRANSACTION|REQUEST"))
        return -1;
    return sql_token_among(token, "(|BEGIN|CASE") - sql_token_among(token, ")|END");
}

TptSpan tpt_sql_next_statement(const TptSource *source, uint32_t start)
{
    g_auto(SqlScanner) scanner;

    sql_scanner_start(&scanner, source->text, start, source->size);

    SqlToken first = sql_scanner_next(&scanner);
    SqlToken token = first;
    bool has_body = sql_token_among(&first, "CM");
    int nesting = 0;

    for (size_t index = 1;
         token.kind != SQL_TOKEN_END && (nesting > 0 || !sql_token_among(&token, ";")); index++) {
        SqlToken previous = token;

        token = sql_scanner_next(&scanner);
        has_body |= index == 1 && sql_token_among(&first, "CREATE|REPLACE") &&
                    sql_token_among(&token, "MACRO|PROCEDURE|TRIGGER|FUNCTION");
        nesting += has_body ? nesting_change(&previous, &token) : 0;
    }
    return (TptSpan){source, first.place.start, token.place.end};
}

uint32_t tpt_sql_skip_blanks(const TptSource *source, uint32_t start)
{
    g_auto(SqlScanner) scanner;

    sql_scanner_start(&scanner, source->text, start, source->size);
    return sql_scanner_next(&scanner).place.start;
}
