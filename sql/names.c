#include "tpt/sql/names.h"

#include <xxhash.h>

#include "sql/syntax/tokens.h"

enum { LONGEST_NAME = 63, HASH_SUFFIX = 9 };

const char *sql_fold_name(TptArena *arena, const char *spelling)
{
    const char *name =
        tpt_arena_take(arena, g_utf8_validate(spelling, -1, NULL) ? g_utf8_strdown(spelling, -1)
                                                                  : g_ascii_strdown(spelling, -1));
    int kept = LONGEST_NAME - HASH_SUFFIX;

    if (strlen(name) <= LONGEST_NAME)
        return name;
    while (kept > 0 && (name[kept] & 0xC0) == 0x80)
        kept--;
    return tpt_arena_printf(arena, "%.*s_%08x", kept, name, XXH32(name, strlen(name), 0));
}

static const char *read_name(TptArena *arena, SqlScanner *scanner)
{
    SqlToken token = sql_scanner_next(scanner);
    size_t length = sql_token_length(&token);

    if (token.kind == SQL_TOKEN_WORD)
        return sql_fold_name(arena, tpt_arena_strndup(arena, token.chars, length));
    if (token.kind == SQL_TOKEN_QUOTED_NAME && length > 2)
        return sql_fold_name(arena, tpt_arena_unquote(arena, token.chars, length));
    return NULL;
}

bool tpt_sql_name_parse(TptArena *arena, const char *text, TptSqlName *name)
{
    g_auto(SqlScanner) scanner;

    sql_scanner_start(&scanner, text, 0, (uint32_t)strlen(text));
    *name = (TptSqlName){.name = read_name(arena, &scanner)};

    SqlToken next = sql_scanner_next(&scanner);
    if (name->name != NULL && sql_token_among(&next, ".")) {
        *name = (TptSqlName){name->name, read_name(arena, &scanner)};
        next = sql_scanner_next(&scanner);
    }
    return name->name != NULL && next.kind == SQL_TOKEN_END;
}

static const char *enclose(TptArena *arena, const char *opening, const char *text,
                           const char *doubled)
{
    GString *out = g_string_new(opening);

    for (; *text != '\0'; text++) {
        if (strchr(doubled, *text) != NULL)
            g_string_append_c(out, *text);
        g_string_append_c(out, *text);
    }
    return tpt_arena_take(arena, g_string_free(g_string_append_c(out, doubled[0]), FALSE));
}

const char *tpt_sql_quote_name(TptArena *arena, const char *name)
{
    return enclose(arena, "\"", name, "\"");
}

const char *tpt_sql_quote_text(TptArena *arena, const char *text)
{
    return enclose(arena, strchr(text, '\\') != NULL ? "E'" : "'", text, "'\\");
}
