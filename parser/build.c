#include "build.h"

TptList tpt_ast_append(TptParser *parser, TptList list, const void *item)
{
    if (item != NULL)
        tpt_list_add(parser->arena, &list, item);
    return list;
}

const TptAstName *tpt_ast_name(TptParser *parser, TptSpan span)
{
    const char *text = span.source->text + span.start;
    size_t length = span.end - span.start;
    bool quoted = *text == '"' || *text == '\'';
    const char *name = quoted ? tpt_arena_unquote(parser->arena, text, length)
                              : tpt_arena_strndup(parser->arena, text, length);

    if (!g_utf8_validate(name, -1, NULL))
        tpt_report_error(parser->diagnostics, span, "this name is not valid UTF-8");
    return TPT_BOX(parser->arena, TptAstName, name, span);
}

TptList tpt_ast_add_piece(TptParser *parser, TptList pieces, TptSpan literal)
{
    const char *text = literal.source->text;
    uint32_t quote = text[literal.start] == '\'';
    TptSpan piece = {literal.source, literal.start + quote, literal.end - quote};

    /* A doubled quote ends a piece, so that each character keeps its place in the source. */
    for (uint32_t at = piece.start; at < piece.end; at++) {
        if (text[at] == '\'') {
            tpt_list_add(parser->arena, &pieces,
                         TPT_BOX(parser->arena, TptSpan, piece.source, piece.start, ++at));
            piece.start = at + 1;
        }
    }
    return tpt_ast_append(parser, pieces, tpt_arena_copy(parser->arena, &piece, sizeof piece));
}

TptAstPhrase *tpt_ast_add_word(TptParser *parser, TptAstPhrase *phrase, TptSpan word)
{
    if (phrase == NULL)
        phrase = TPT_BOX(parser->arena, TptAstPhrase, .numbers = {-1, -1}, .span = word);
    tpt_list_add(parser->arena, &phrase->words, tpt_ast_name(parser, word));
    phrase->span = tpt_span_join(phrase->span, word);
    return phrase;
}

TptAstPhrase *tpt_ast_add_number(TptAstPhrase *phrase, TptSpan number)
{
    const char *text = number.source->text + number.start;

    if (phrase->number_count < G_N_ELEMENTS(phrase->numbers))
        phrase->numbers[phrase->number_count] = *text == '*' ? -1 : g_ascii_strtoll(text, NULL, 10);
    phrase->number_count++;
    return phrase;
}

TptAstPhrase *tpt_ast_add_phrase(TptParser *parser, TptAstPhrase *phrase, const TptAstPhrase *inner)
{
    TPT_EACH (const TptAstName, word, inner->words)
        tpt_list_add(parser->arena, &phrase->words, word);
    if (inner->number_count > 0) {
        phrase->numbers[0] = inner->numbers[0];
        phrase->number_count += inner->number_count;
    }
    return phrase;
}
