#include "tpt/types/decimal.h"

#include <math.h>
#include <string.h>

#define E19 ((TptInt128)UINT64_C(10000000000000000000))
#define NINETEEN_POWERS(base)                                                                      \
    (base), (base)*10, (base)*100, (base)*1000, (base)*10000, (base)*100000, (base)*1000000,       \
        (base)*10000000, (base)*100000000, (base)*1000000000, (base)*10000000000,                  \
        (base)*100000000000, (base)*1000000000000, (base)*10000000000000, (base)*100000000000000,  \
        (base)*1000000000000000, (base)*10000000000000000, (base)*100000000000000000,              \
        (base)*1000000000000000000

const TptInt128 tpt_powers_of_ten[] = {NINETEEN_POWERS((TptInt128)1), NINETEEN_POWERS(E19),
                                       (E19 * E19)};

enum { EIGHT_DIGITS = 100000000, EXACT_DOUBLE_POWER = 22, EXACT_LONG_DOUBLE_POWER = 27 };

/* The eight digits of a number, one in each byte, the most significant in the lowest. */
static inline uint64_t spread_digits(uint32_t number)
{
    uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
    uint64_t high_twos = (fours * 10486 >> 20) & 0x0000007F0000007F;
    uint64_t twos = high_twos | (fours - high_twos * 100) << 16;
    uint64_t high_ones = (twos * 103 >> 10) & 0x000F000F000F000F;

    return high_ones | (twos - high_ones * 10) << 8;
}

static inline char *put_last_digits(char *out, uint64_t spread, int width)
{
    uint64_t text = GUINT64_TO_LE((spread | 0x3030303030303030) >> (8 * (8 - width)));

    memcpy(out, &text, sizeof text);
    return out + width;
}

char *tpt_put_digits(char *out, uint32_t number, int width)
{
    return put_last_digits(out, spread_digits(number), width);
}

/* At least `least` digits, at most 8, filled with zeros. */
static inline char *put_small(char *out, uint32_t number, int least)
{
    uint64_t spread = spread_digits(number);

    return put_last_digits(out, spread,
                           8 - __builtin_ctzll(spread | UINT64_C(1) << (8 * (8 - least))) / 8);
}

static __attribute__((noinline)) char *put_large(char *out, TptUint128 number)
{
    /* 128-bit division is a library call, so leave it as soon as the number allows. */
    TptUint128 high = number >> 64 ? number / EIGHT_DIGITS : (uint64_t)number / EIGHT_DIGITS;

    out = high < EIGHT_DIGITS ? put_small(out, (uint32_t)high, 1) : put_large(out, high);
    return tpt_put_digits(out, (uint32_t)(number - high * EIGHT_DIGITS), 8);
}

char *tpt_put_unsigned(char *out, TptUint128 number)
{
    return number < EIGHT_DIGITS ? put_small(out, (uint32_t)number, 1) : put_large(out, number);
}

static __attribute__((noinline)) char *put_long_decimal(char *out, TptUint128 magnitude, int scale)
{
    char digits[TPT_MAX_DIGITS + 16];
    int count = (int)(tpt_put_unsigned(digits, magnitude) - digits);
    int whole = MAX(count - scale, 0);

    out = whole > 0 ? mempcpy(out, digits, (size_t)whole) : mempcpy(out, "0", 1);
    *out++ = '.';
    for (int i = count; i < scale; i++)
        *out++ = '0';
    return mempcpy(out, digits + whole, (size_t)(count - whole));
}

char *tpt_put_decimal(char *out, TptInt128 coefficient, int scale)
{
    TptUint128 magnitude = tpt_magnitude(coefficient);

    *out = '-';
    out += coefficient < 0;
    if (scale == 0)
        return tpt_put_unsigned(out, magnitude);
    if (magnitude < EIGHT_DIGITS && scale < 8) {
        uint64_t spread = spread_digits((uint32_t)magnitude);
        int count = 8 - __builtin_ctzll(spread | UINT64_C(1) << (8 * (7 - scale))) / 8;

        out = put_last_digits(out, spread, count) - scale;
        *out = '.';
        return put_last_digits(out + 1, spread, scale);
    }

    return put_long_decimal(out, magnitude, scale);
}

void tpt_digits_append(TptDigits *number, char digit)
{
    if (number->count < (int)sizeof number->digits)
        number->digits[number->count++] = digit;
    else if (digit != '0')
        number->digits[number->count - 1] |= 1;
}

static void set_digits(TptDigits *number, TptInt128 coefficient, int scale)
{
    char *end = tpt_put_unsigned(number->digits, tpt_magnitude(coefficient));

    number->count = coefficient == 0 ? 0 : (int)(end - number->digits);
    number->point = number->count - scale;
    number->scale = scale;
    number->negative = coefficient < 0;
}

/* Tries `count` significant digits without printf, which would dominate an export of floats. */
static bool try_float_digits(TptDigits *number, double real, int count)
{
    int scale = count - 1 - (int)floor(log10(fabs(real)));

    if (abs(scale) > (count == 15 ? EXACT_DOUBLE_POWER : EXACT_LONG_DOUBLE_POWER))
        return false;

    long double power = (long double)tpt_powers_of_ten[abs(scale)];
    set_digits(number, llrintl(scale < 0 ? real / power : real * power), scale);
    return number->count >= count && (count == 17 || tpt_digits_to_float(number) == real);
}

static void print_float_digits(TptDigits *number, double real, const char *format)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    const char *at = g_ascii_formatd(text, sizeof text, format, fabs(real));

    *number = (TptDigits){.negative = real < 0};
    for (; *at != 'e'; at++) {
        if (*at != '.')
            tpt_digits_append(number, *at);
    }
    number->point = (int)g_ascii_strtoll(at + 1, NULL, 10) + 1;
}

static void set_float_digits(TptDigits *number, double real)
{
    if (real == 0) {
        set_digits(number, 0, 0);
        return;
    }
    if (!try_float_digits(number, real, 15)) {
        bool short_form_ruled_out = fabs(real) >= 1e-7 && fabs(real) < 1e36;

        if (!short_form_ruled_out)
            print_float_digits(number, real, "%.14e");
        if ((short_form_ruled_out || tpt_digits_to_float(number) != real) &&
            !try_float_digits(number, real, 17))
            print_float_digits(number, real, "%.16e");
    }
    while (number->digits[number->count - 1] == '0')
        number->count--;
    number->scale = MAX(number->count - number->point, 0);
}

void tpt_digits_from_value(TptDigits *number, const TptValue *value)
{
    if (value->kind == TPT_VALUE_FLOAT)
        set_float_digits(number, value->real);
    else if (value->kind == TPT_VALUE_INTEGER)
        set_digits(number, value->integer, 0);
    else
        set_digits(number, value->coefficient, value->scale);
}

TptOutcome tpt_digits_round(const TptDigits *number, int precision, int scale, TptRounding rounding,
                            TptInt128 *coefficient)
{
    int kept = number->count == 0 ? 0 : number->point + scale;
    TptInt128 result = 0;
    bool more = false;

    if (kept > precision)
        return TPT_OVERFLOW;
    for (int i = 0; i < kept; i++)
        result = result * 10 + (i < number->count ? number->digits[i] - '0' : 0);

    int next = kept >= 0 && kept < number->count ? number->digits[kept] - '0' : 0;
    for (int i = MAX(kept + 1, 0); i < number->count; i++)
        more |= number->digits[i] != '0';

    bool tie_goes_up = more || rounding == TPT_ROUND_HALF_AWAY || (result & 1) != 0;
    result += rounding != TPT_ROUND_DOWN && (next > 5 || (next == 5 && tie_goes_up));
    if (result >= tpt_powers_of_ten[precision])
        return TPT_OVERFLOW;
    *coefficient = number->negative ? -result : result;
    return next > 0 || more ? TPT_ROUNDED : TPT_OK;
}

double tpt_digits_to_float(const TptDigits *number)
{
    int exponent = number->point - number->count;
    double magnitude = 0;

    if (number->count <= 15 && abs(exponent) <= EXACT_DOUBLE_POWER) {
        /* Both operands are exact, so the one operation rounds correctly. */
        double power = (double)tpt_powers_of_ten[abs(exponent)];
        int64_t whole = 0;

        for (int i = 0; i < number->count; i++)
            whole = whole * 10 + (number->digits[i] - '0');
        magnitude = exponent < 0 ? (double)whole / power : (double)whole * power;
    } else if (number->count > 0) {
        char text[sizeof number->digits + 32];
        char *end = mempcpy(text, number->digits, (size_t)number->count);

        *end++ = 'e';
        *tpt_put_decimal(end, exponent, 0) = '\0';
        magnitude = g_ascii_strtod(text, NULL);
    }
    return number->negative ? -magnitude : magnitude;
}
