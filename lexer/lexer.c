#include "tokens.h"

#include "lexer/scanner.h"
#include "tpt/base/strings.h"

typedef struct {
    yyscan_t scanner;
    TptSpan span; /* Of the latest match; the scanner advances it. */
} Lexer;

static void start(Lexer *lexer, const TptSource *source, uint32_t size)
{
    lexer->span = (TptSpan){source};
    tpt_script_lex_init_extra(&lexer->span, &lexer->scanner);
    tpt_script__scan_bytes(source->text, (int)size, lexer->scanner);
}

static TptToken next(Lexer *lexer)
{
    TptTokenKind kind = (TptTokenKind)tpt_script_lex(lexer->scanner);

    return (TptToken){kind, .span = lexer->span};
}

TptTokens tpt_tokens_finish(TptArena *arena, GArray *tokens, TptSpan end)
{
    g_array_append_vals(tokens, &(TptToken){TPT_TOKEN_END, .span = end}, 1);

    TptTokens finished = {tpt_arena_copy(arena, tokens->data, tokens->len * sizeof(TptToken)),
                          tokens->len - 1};
    g_array_unref(tokens);
    return finished;
}

bool tpt_tokenize(const TptSource *source, TptDiagnostics *diagnostics, TptTokens *tokens)
{
    GArray *found = g_array_new(FALSE, FALSE, sizeof(TptToken));
    TptToken token;
    Lexer lexer;

    start(&lexer, source, source->size);
    while ((token = next(&lexer)).kind != TPT_TOKEN_END && token.kind != TPT_TOKEN_UNCLOSED &&
           found->len < TPT_MOST_TOKENS)
        g_array_append_val(found, token);
    tpt_script_lex_destroy(lexer.scanner);
    *tokens =
        tpt_tokens_finish(diagnostics->arena, found, (TptSpan){source, source->size, source->size});
    if (token.kind == TPT_TOKEN_END)
        return true;

    char opener = source->text[token.span.start];
    token.span.end = token.span.start + 1;
    if (token.kind != TPT_TOKEN_UNCLOSED)
        tpt_report_error(diagnostics, token.span, "there are more than %d tokens", TPT_MOST_TOKENS);
    else
        tpt_report_error(diagnostics, token.span, "this %s is never closed",
                         opener == '\''  ? "string"
                         : opener == '"' ? "quoted name"
                                         : "comment")
            ->hint = opener == '\'' ? "A quote inside a string is written twice." : NULL;
    return false;
}

bool tpt_looks_like_job(const TptSource *source)
{
    enum { HEAD_SIZE = 256 * 1024, HEAD_TOKENS = 2000 };
    Lexer lexer;

    start(&lexer, source, MIN(source->size, HEAD_SIZE));

    TptToken previous = next(&lexer);
    bool possible = tpt_token_is(&previous, "USING|DEFINE|SET|INCLUDE");
    bool found = false;

    for (int i = 0; i < HEAD_TOKENS && possible && !found && previous.kind != TPT_TOKEN_END; i++) {
        TptToken token = next(&lexer);

        found = tpt_token_is(&previous, "DEFINE") && tpt_token_is(&token, "JOB");
        previous = token;
    }
    tpt_script_lex_destroy(lexer.scanner);
    return found;
}

bool tpt_token_is(const TptToken *token, const char *spellings)
{
    return token->kind != TPT_TOKEN_END &&
           tpt_choice_index_of(spellings, token->span.source->text + token->span.start,
                               token->span.end - token->span.start) >= 0;
}
