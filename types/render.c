#include "tpt/types/render.h"

#include <math.h>

#include "tpt/base/buffer.h"
#include "tpt/types/calendar.h"
#include "tpt/types/decimal.h"

#define TENS(first)                                                                                \
    first "0" first "1" first "2" first "3" first "4" first "5" first "6" first "7" first          \
          "8" first "9"

static char *put_two(char *out, size_t number, char after)
{
    static const char pairs[] = TENS("0") TENS("1") TENS("2") TENS("3") TENS("4") TENS("5")
        TENS("6") TENS("7") TENS("8") TENS("9");

    memcpy(out, pairs + 2 * number, 2);
    out[2] = after;
    return out + 3;
}

static char *put_date(char *out, int64_t days)
{
    TptCivil date = tpt_civil_from_days(days);

    out = put_two(put_two(out, date.year / 100, 0) - 1, date.year % 100, '-');
    return put_two(put_two(out, date.month, '-'), date.day, ' ') - 1;
}

static __attribute__((noinline)) char *put_time(char *out, const TptType *type,
                                                const TptValue *value)
{
    int64_t micros = tpt_time_of_timestamp(value->micros);
    unsigned seconds = (unsigned)(micros / TPT_MICROS_PER_SECOND);
    unsigned zone_minutes = (unsigned)abs(value->zone) / 60;

    out = put_two(put_two(out, seconds / 3600, ':'), seconds / 60 % 60, ':');
    out = put_two(out, seconds % 60, '.');
    tpt_put_digits(out, (uint32_t)(micros % TPT_MICROS_PER_SECOND), TPT_MAX_FRACTION);
    out += type->scale > 0 ? type->scale : -1;
    if (!value->has_zone)
        return out;
    *out = value->zone < 0 ? '-' : '+';
    return put_two(put_two(out + 1, zone_minutes / 60, ':'), zone_minutes % 60, 0) - 1;
}

/* Fifteen significant digits, or seventeen where the value needs them to read back equal. */
static __attribute__((noinline)) char *put_float(char *out, const TptValue *value)
{
    TptDigits digits;

    if (!isfinite(value->real))
        return g_stpcpy(out, isnan(value->real) ? "NaN"
                             : value->real < 0  ? "-Infinity"
                                                : "Infinity");
    tpt_digits_from_value(&digits, value);

    int exponent = digits.count == 0 ? 0 : digits.point - 1;
    out = mempcpy(out, "-", digits.negative);
    for (int i = 0; i < MAX(digits.count, 15); i++) {
        *out++ = (char)(i < digits.count ? digits.digits[i] : '0');
        if (i == 0)
            *out++ = '.';
    }
    out = mempcpy(out, exponent < 0 ? "E-" : "E+", 2);
    return tpt_put_digits(out, (uint32_t)abs(exponent), abs(exponent) < 100 ? 2 : 3);
}

static char *put_hex(char *out, const TptValue *value)
{
    for (uint32_t i = 0; i < value->length; i++) {
        *out++ = "0123456789ABCDEF"[(unsigned char)value->bytes[i] >> 4];
        *out++ = "0123456789ABCDEF"[value->bytes[i] & 15];
    }
    return out;
}

char *tpt_render(char *out, const TptType *type, const TptValue *value)
{
    switch (value->kind) {
    case TPT_VALUE_NULL:
        break;
    case TPT_VALUE_TEXT:
    case TPT_VALUE_INVALID:
        return tpt_copy_padded(out, value->bytes, value->length);
    case TPT_VALUE_BYTES:
        return put_hex(out, value);
    case TPT_VALUE_INTEGER:
        return tpt_put_decimal(out, value->integer, 0);
    case TPT_VALUE_DECIMAL:
        return tpt_put_decimal(out, value->coefficient, value->scale);
    case TPT_VALUE_FLOAT:
        return put_float(out, value);
    case TPT_VALUE_DATE:
        return put_date(out, value->days);
    case TPT_VALUE_TIME:
        return put_time(out, type, value);
    case TPT_VALUE_TIMESTAMP:
        return put_time(put_date(out, tpt_day_of_timestamp(value->micros)) + 1, type, value);
    }
    return out;
}

TptValue tpt_render_text(const TptType *type, const TptValue *value, TptArena *arena)
{
    /* A padded copy could overlap text that is itself in the arena. */
    if (value->kind == TPT_VALUE_TEXT || value->kind == TPT_VALUE_INVALID)
        return tpt_text_value(tpt_arena_strndup(arena, value->bytes, value->length), value->length);

    char *text = tpt_arena_bytes(arena, tpt_render_size(value) + 1);
    char *end = tpt_render(text, type, value);

    *end = '\0';
    return tpt_text_value(text, (size_t)(end - text));
}
