/* Exact numbers of up to 38 digits, and how they lose digits. */
#pragma once

#include "tpt/types/outcome.h"
#include "tpt/types/type.h"
#include "tpt/types/value.h"

typedef enum { TPT_ROUND_DOWN, TPT_ROUND_HALF_EVEN, TPT_ROUND_HALF_AWAY } TptRounding;

extern const TptInt128 tpt_powers_of_ten[TPT_MAX_DIGITS + 1];

static inline TptUint128 tpt_magnitude(TptInt128 number)
{
    return number < 0 ? -(TptUint128)number : (TptUint128)number;
}

/* A number of any size, as the digits that matter: 0.digits * 10^point. */
typedef struct {
    char digits[128]; /* No leading zero. Digits beyond these are folded into the last one. */
    int count;
    int point;
    int scale; /* Digits that were written after the point. */
    bool negative;
} TptDigits;

void tpt_digits_append(TptDigits *number, char digit);
/* From an integer, decimal or finite float value. A float gives its shortest exact form. */
void tpt_digits_from_value(TptDigits *number, const TptValue *value);
/* TPT_OK, TPT_ROUNDED, or TPT_OVERFLOW past `precision` digits. */
TptOutcome tpt_digits_round(const TptDigits *number, int precision, int scale, TptRounding rounding,
                            TptInt128 *coefficient);
double tpt_digits_to_float(const TptDigits *number);

/* Each writes without a final NUL, may overshoot by TPT_PADDING, and returns the end. */
char *tpt_put_unsigned(char *out, TptUint128 number);
/* Exactly `width` digits, at most 8, filled with zeros. */
char *tpt_put_digits(char *out, uint32_t number, int width);
/* With all `scale` digits after the point, and at least one before it. */
char *tpt_put_decimal(char *out, TptInt128 coefficient, int scale);
