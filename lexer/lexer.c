#include "tpt/lexer/lexer.h"

#include "lexer/scanner.h"

struct TptLexer {
    yyscan_t scanner;
    TptSpan span; /* Of the latest match; the scanner advances it. */
    TptDiagnostics *diagnostics;
};

TptLexer *tpt_lexer_new(const TptSource *source, TptDiagnostics *diagnostics)
{
    TptLexer *lexer = g_new(TptLexer, 1);

    *lexer = (TptLexer){.span.source = source, .diagnostics = diagnostics};
    tpt_script_lex_init_extra(&lexer->span, &lexer->scanner);
    tpt_script__scan_bytes(source->text, (int)source->size, lexer->scanner);
    return lexer;
}

void tpt_lexer_free(TptLexer *lexer)
{
    tpt_script_lex_destroy(lexer->scanner);
    g_free(lexer);
}

TptToken tpt_lexer_next(TptLexer *lexer)
{
    TptTokenKind kind = (TptTokenKind)tpt_script_lex(lexer->scanner);
    TptToken token = {kind, lexer->span};

    if (kind == TPT_TOKEN_END)
        token.span.start = token.span.end;
    if (kind == TPT_TOKEN_UNCLOSED) {
        char opener = token.span.source->text[token.span.start];

        token.span.end = token.span.start + 1;
        tpt_report_error(lexer->diagnostics, token.span, "this %s is never closed",
                         opener == '\''  ? "string"
                         : opener == '"' ? "quoted name"
                                         : "comment");
    }
    return token;
}
