#include "tpt/parser/parser.h"

#include <string.h>

#include "parser/grammar.h"
#include "tpt/base/strings.h"

/* A word that is not `reserved` is a keyword only where the grammar has a use for that keyword. */
static const struct {
    const char *spellings;
    int token;
    bool reserved;
} keywords[] = {
    {"APPLY", TOKEN_APPLY, true},
    {"ATTRIBUTES|ATTR", TOKEN_ATTRIBUTES},
    {"CHARACTER|CHAR", TOKEN_CHARACTER},
    {"DEFINE", TOKEN_DEFINE, true},
    {"DESCRIPTION", TOKEN_DESCRIPTION},
    {"EXTERNAL", TOKEN_EXTERNAL},
    {"FROM", TOKEN_FROM, true},
    {"INPUT", TOKEN_INPUT},
    {"JOB", TOKEN_JOB},
    {"MARK|IGNORE|SERIALIZE|USE|ARRAY|ARRAYSUPPORT", TOKEN_OPTION},
    {"NAME", TOKEN_NAME},
    {"NULL", TOKEN_NULL},
    {"OPERATOR", TOKEN_OPERATOR},
    {"OUTPUT", TOKEN_OUTPUT},
    {"SCHEMA", TOKEN_SCHEMA},
    {"SELECT", TOKEN_SELECT, true},
    {"SET", TOKEN_SET},
    {"STEP", TOKEN_STEP},
    {"TO", TOKEN_TO},
    {"TYPE", TOKEN_TYPE},
    {"USING", TOKEN_USING},
    {"VIA", TOKEN_VIA},
};

/* Parts of TPT's language that we recognise, but cannot run. */
static const struct {
    const char *words;
    const char *feature;
} unsupported[] = {
    {"SET", "job variables are"},
    {"INCLUDE", "INCLUDE is"},
    {"WHERE", "WHERE in an APPLY statement is"},
    {"UNION", "UNION ALL in an APPLY statement is"},
    {"CASE", "CASE in an APPLY statement is"},
    {"AS|CAST", "derived columns are"},
    {"INSERT", "upserts are"},
    {"ADJUST", "ADJUST UNICODE is"},
};

/* Empty for a token that is too long to be any word we know. */
static void copy_word(TptSpan span, char (*word)[16])
{
    size_t length = span.end - span.start;

    g_strlcpy(*word, "", sizeof *word);
    if (length < sizeof *word)
        *(char *)mempcpy(*word, span.source->text + span.start, length) = '\0';
}

static int word_token(tpt_grammar_pstate *state, TptSpan span)
{
    char word[16];

    copy_word(span, &word);
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++) {
        if (tpt_choice_index(keywords[i].spellings, word) >= 0 &&
            (keywords[i].reserved || tpt_grammar_accepts(state, keywords[i].token)))
            return keywords[i].token;
    }
    return TOKEN_WORD;
}

static int grammar_token(tpt_grammar_pstate *state, TptToken token)
{
    char first = token.span.source->text[token.span.start];

    switch (token.kind) {
    case TPT_TOKEN_END:
        return TOKEN_END;
    case TPT_TOKEN_WORD:
        return word_token(state, token.span);
    case TPT_TOKEN_QUOTED_NAME:
        return TOKEN_QUOTED_NAME;
    case TPT_TOKEN_STRING:
        return TOKEN_STRING;
    case TPT_TOKEN_INTEGER:
        return TOKEN_INTEGER;
    case TPT_TOKEN_CONCATENATE:
        return TOKEN_CONCATENATE;
    default:
        return strchr("()[],;=*-", first) != NULL ? first : TOKEN_OTHER;
    }
}

static const char *unsupported_feature(TptToken token)
{
    char word[16];

    if (token.kind == TPT_TOKEN_VARIABLE)
        return "job variables are";
    if (token.kind == TPT_TOKEN_TEMPLATE)
        return "templates, $INSERT and $JOBID are";
    copy_word(token.span, &word);
    for (size_t i = 0; i < G_N_ELEMENTS(unsupported); i++) {
        if (tpt_choice_index(unsupported[i].words, word) >= 0)
            return unsupported[i].feature;
    }
    return NULL;
}

static const char *describe(TptArena *arena, TptToken token)
{
    if (token.kind == TPT_TOKEN_END)
        return "the end of the script";
    return token.kind == TPT_TOKEN_STRING ? "a string" : tpt_span_quote(arena, token.span);
}

void tpt_report_syntax_error(TptParser *parser, const char *const *expected, int count)
{
    TptToken token = parser->token;
    const char *feature = unsupported_feature(token);
    g_autoptr(GString) choices = g_string_new(NULL);

    if (feature != NULL) {
        tpt_report_error(parser->diagnostics, token.span, "%s not supported yet", feature);
        return;
    }
    for (int i = 0; i < count; i++)
        g_string_append_printf(choices, "%s%s",
                               i == 0          ? "; expected "
                               : i + 1 < count ? ", "
                                               : " or ",
                               expected[i]);

    TptDiagnostic *diagnostic =
        tpt_report_error(parser->diagnostics, token.span, "TPT02954: syntax error at %s%s",
                         describe(parser->arena, token), choices->str);
    if (g_str_has_prefix(token.span.source->text + token.span.start, "\xE2\x80"))
        diagnostic->hint = "A word processor may have replaced a plain quote or hyphen.";
    else if (token.span.start > 0 && token.span.source->text[token.span.start - 1] == '\'')
        diagnostic->hint = "A quote inside a string is written twice; or an earlier string may "
                           "lack its closing quote.";
}

const TptAstJob *tpt_parse_script(TptArena *arena, const TptSource *source,
                                  TptDiagnostics *diagnostics)
{
    enum { MOST_ERRORS = 100 };
    g_autoptr(TptLexer) lexer = tpt_lexer_new(source, diagnostics);
    TptParser parser = {arena, diagnostics, TPT_NEW(arena, TptAstJob)};
    tpt_grammar_pstate *state = tpt_grammar_pstate_new();
    size_t earlier_errors = diagnostics->errors;
    int status = YYPUSH_MORE;

    while (status == YYPUSH_MORE && diagnostics->errors - earlier_errors < MOST_ERRORS) {
        parser.token = tpt_lexer_next(lexer);
        if (parser.token.kind == TPT_TOKEN_UNCLOSED)
            break;
        status = tpt_grammar_push_parse(state, grammar_token(state, parser.token), NULL,
                                        &parser.token.span, &parser);
    }
    tpt_grammar_pstate_delete(state);
    return diagnostics->errors == earlier_errors ? parser.job : NULL;
}
