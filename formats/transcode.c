#include "transcode.h"

#include "tpt/formats/layout.h"
#include "tpt/types/outcome.h"
#include "tpt/types/text.h"

static GIConv open_converter(const TptCharset *charset, TptDirection direction)
{
    return direction == TPT_TO_UTF8 ? g_iconv_open("UTF-8", charset->iconv_name)
                                    : g_iconv_open(charset->iconv_name, "UTF-8");
}

static void transcode(GIConv converter, TptValue *value, TptArena *arena)
{
    char *in = (char *)value->bytes;
    gsize unread = value->length;
    gsize room = unread * 3;
    char *converted = tpt_arena_bytes(arena, room);
    char *out = converted;

    if (g_iconv(converter, &in, &unread, &out, &room) == 0) {
        *value = tpt_text_value(converted, (size_t)(out - converted));
    } else {
        *value = tpt_invalid_value(value->bytes, value->length, TPT_BAD_ENCODING);
    }
}

void tpt_transcode_batch(TptBatch *batch, const TptCharset *charset, TptDirection direction)
{
    if (charset->iconv_name == NULL || batch->plain_ascii)
        return;

    GIConv converter = open_converter(charset, direction);
    for (TptValue *value = batch->values; value < tpt_batch_row(batch, batch->rows); value++) {
        if (value->kind == TPT_VALUE_TEXT && !tpt_text_is_ascii(value->bytes, value->length))
            transcode(converter, value, batch->arena);
    }
    g_iconv_close(converter);
}

bool tpt_mark_encode(TptMark *mark, const char *text, const TptCharset *charset, TptArena *arena)
{
    /* Text that is not UTF-8 came from hex digits, or from a script in the data's own set. */
    if (text != NULL && charset->iconv_name != NULL && g_utf8_validate(text, -1, NULL)) {
        text = tpt_arena_take(arena,
                              g_convert(text, -1, charset->iconv_name, "UTF-8", NULL, NULL, NULL));
        if (text == NULL)
            return false;
    }
    text = tpt_arena_strdup(arena, text != NULL ? text : "");
    *mark = (TptMark){text, strlen(text)};
    return true;
}
