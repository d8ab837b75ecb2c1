#include "tpt/types/vardate.h"

#include "tpt/types/moment_format.h"

/* TPT reads a two-digit year as strptime(3) does, whatever the database would. */
enum { CENTURY_BREAK = 69 };

struct TptVardate {
    const TptMomentFormat *in;
    const TptMomentFormat *out;
    TptTypeKind kind;
    TptSettings settings;
};

static const TptMomentFormat *compile(TptArena *arena, const char *format)
{
    return tpt_moment_format_of(arena, &(TptType){TPT_TIMESTAMP, .scale = TPT_MAX_FRACTION,
                                                  .with_zone = true, .format = format});
}

const TptVardate *tpt_vardate_new(TptArena *arena, const char *format_in, const char *format_out)
{
    TptVardate *vardate =
        TPT_BOX(arena, TptVardate, compile(arena, format_in), compile(arena, format_out),
                .settings.century_break = CENTURY_BREAK);

    if (vardate->in == NULL || vardate->out == NULL)
        return NULL;

    bool has_date = tpt_moment_format_has(vardate->in, TPT_PART_YEAR) ||
                    tpt_moment_format_has(vardate->in, TPT_PART_SHORT_YEAR);
    vardate->kind = !has_date                                           ? TPT_TIME
                    : tpt_moment_format_has(vardate->in, TPT_PART_HOUR) ? TPT_TIMESTAMP
                                                                        : TPT_DATE;
    return vardate;
}

/* Gives a leading zero to each digit that stands alone. */
static TptValue pad_digits(const TptValue *text, TptArena *scratch)
{
    char *padded = tpt_arena_bytes(scratch, (size_t)text->length * 2);
    char *out = padded;

    for (uint32_t i = 0; i < text->length; i++) {
        if (g_ascii_isdigit(text->bytes[i]) && (i == 0 || !g_ascii_isdigit(text->bytes[i - 1])) &&
            (i + 1 == text->length || !g_ascii_isdigit(text->bytes[i + 1])))
            *out++ = '0';
        *out++ = text->bytes[i];
    }
    return tpt_text_value(padded, (size_t)(out - padded));
}

void tpt_vardate_rewrite(const TptVardate *vardate, TptValue *value, TptArena *scratch)
{
    TptValue moment;

    if (value->kind != TPT_VALUE_TEXT)
        return;
    if (tpt_length_without_padding(value->bytes, value->length) == 0) {
        value->kind = TPT_VALUE_NULL;
        return;
    }

    TptOutcome outcome =
        tpt_moment_parse(value, vardate->in, vardate->kind, &vardate->settings, &moment);
    if (outcome != TPT_OK && !tpt_moment_format_has(vardate->in, TPT_PART_FRACTION)) {
        TptValue padded = pad_digits(value, scratch);

        outcome =
            tpt_moment_parse(&padded, vardate->in, vardate->kind, &vardate->settings, &moment);
    }
    if (outcome != TPT_OK) {
        *value = tpt_invalid_value(value->bytes, value->length, outcome);
        return;
    }

    char *text = tpt_arena_bytes(scratch, (size_t)vardate->out->width);
    tpt_set_bytes(value, TPT_VALUE_TEXT, text,
                  (uint32_t)(tpt_moment_put(text, vardate->out, &moment) - text));
}
