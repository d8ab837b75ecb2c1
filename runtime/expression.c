/* While they are worked on, numbers are decimals or floats, and everything else is text. */
#include "expression.h"

#include <math.h>

#include "tpt/types/calendar.h"
#include "tpt/types/render.h"

enum { QUOTIENT_DIGITS = 15 };

static TptOutcome read_column(const TptExpression *expression, const TptEvaluation *at,
                              TptValue *result)
{
    const TptValue *value = &at->row[expression->column];
    bool number = expression->yields == TPT_YIELDS_NUMBER;

    if (number && value->kind == TPT_VALUE_INVALID)
        return value->outcome;
    if (value->kind == TPT_VALUE_TEXT)
        tpt_set_bytes(result, TPT_VALUE_TEXT, value->bytes, value->length);
    else if (value->kind == TPT_VALUE_INTEGER || (number && value->kind == TPT_VALUE_DATE))
        tpt_set_decimal(
            result,
            value->kind == TPT_VALUE_DATE ? tpt_integer_from_days(value->days) : value->integer, 0);
    else
        *result =
            number || value->kind == TPT_VALUE_NULL
                ? *value
                : tpt_render_text(&at->schema->fields[expression->column].type, value, at->scratch);
    return TPT_OK;
}

static double as_float(const TptValue *number)
{
    TptDigits digits;

    if (number->kind == TPT_VALUE_FLOAT)
        return number->real;
    tpt_digits_from_value(&digits, number);
    return tpt_digits_to_float(&digits);
}

static bool rescale(TptValue *number, int scale)
{
    __extension__ __int128 scaled = 0;

    if (scale > TPT_MAX_DIGITS ||
        __builtin_mul_overflow(number->coefficient, tpt_powers_of_ten[scale - number->scale],
                               &scaled))
        return false;
    tpt_set_decimal(number, scaled, scale);
    return true;
}

static bool align(TptValue *left, TptValue *right)
{
    return left->scale < right->scale ? rescale(left, right->scale) : rescale(right, left->scale);
}

static TptOutcome float_arithmetic(TptAstExpressionKind kind, double left, double right,
                                   TptValue *result)
{
    double real = kind == TPT_AST_ADD        ? left + right
                  : kind == TPT_AST_SUBTRACT ? left - right
                  : kind == TPT_AST_MULTIPLY ? left * right
                                             : left / right;

    *result = (TptValue){.kind = TPT_VALUE_FLOAT, .real = real};
    return isfinite(real) ? TPT_OK : TPT_OVERFLOW;
}

static TptOutcome arithmetic(TptAstExpressionKind kind, TptValue left, TptValue right,
                             TptValue *result)
{
    __extension__ __int128 exact = 0;
    int scale = left.scale + right.scale;
    bool fits = true;

    if (kind == TPT_AST_DIVIDE && as_float(&right) == 0)
        return TPT_DIVISION_BY_ZERO;
    if (left.kind == TPT_VALUE_FLOAT || right.kind == TPT_VALUE_FLOAT)
        return float_arithmetic(kind, as_float(&left), as_float(&right), result);
    if (kind == TPT_AST_MULTIPLY) {
        fits = !__builtin_mul_overflow(left.coefficient, right.coefficient, &exact);
    } else if (kind == TPT_AST_DIVIDE) {
        /* Whole numbers divide as integers do. */
        scale = scale == 0 ? 0 : MAX(left.scale, QUOTIENT_DIGITS);
        fits = rescale(&left, scale + right.scale);
        exact = left.coefficient / right.coefficient;
    } else {
        fits = align(&left, &right) &&
               !(kind == TPT_AST_ADD
                     ? __builtin_add_overflow(left.coefficient, right.coefficient, &exact)
                     : __builtin_sub_overflow(left.coefficient, right.coefficient, &exact));
        scale = left.scale;
    }
    tpt_set_decimal(result, exact, scale);
    return fits && scale <= TPT_MAX_DIGITS &&
                   tpt_magnitude(exact) < (TptUint128)tpt_powers_of_ten[TPT_MAX_DIGITS]
               ? TPT_OK
               : TPT_OVERFLOW;
}

/* Text compares byte by byte, without its trailing blanks. */
static int compare(TptValue *left, TptValue *right)
{
    if (left->kind == TPT_VALUE_TEXT) {
        size_t left_length = tpt_length_without_padding(left->bytes, left->length);
        size_t right_length = tpt_length_without_padding(right->bytes, right->length);
        int order = memcmp(left->bytes, right->bytes, MIN(left_length, right_length));

        return order != 0 ? order : (left_length > right_length) - (left_length < right_length);
    }
    if (left->kind == TPT_VALUE_INTEGER)
        return (int)(left->integer - right->integer);
    if (left->kind == TPT_VALUE_DECIMAL && right->kind == TPT_VALUE_DECIMAL && align(left, right))
        return (left->coefficient > right->coefficient) - (left->coefficient < right->coefficient);
    return (as_float(left) > as_float(right)) - (as_float(left) < as_float(right));
}

static TptOutcome choose_case(const TptExpression *expression, const TptEvaluation *at,
                              TptValue *result)
{
    TptList operands = expression->operands;
    size_t i = 0;

    for (; i + 1 < operands.count; i += 2) {
        TptOutcome outcome = tpt_evaluate(operands.items[i], at, result);

        if (outcome != TPT_OK || tpt_is_true(result))
            return outcome != TPT_OK ? outcome : tpt_evaluate(operands.items[i + 1], at, result);
    }
    result->kind = TPT_VALUE_NULL;
    return i < operands.count ? tpt_evaluate(operands.items[i], at, result) : TPT_OK;
}

static bool decides(const TptExpression *expression, const TptValue *truth)
{
    return expression->kind >= TPT_AST_AND && truth->kind != TPT_VALUE_NULL &&
           tpt_is_true(truth) == (expression->kind == TPT_AST_OR);
}

static TptOutcome combine(const TptExpression *expression, TptValue *left, TptValue *right,
                          TptArena *scratch, TptValue *result)
{
    if (expression->kind == TPT_AST_COMPARE) {
        int order = compare(left, right);

        tpt_set_whole(result, TPT_VALUE_INTEGER,
                      expression->orders & (order < 0   ? TPT_LESS
                                            : order > 0 ? TPT_GREATER
                                                        : TPT_EQUAL)
                          ? 1
                          : 0);
    } else if (expression->kind == TPT_AST_CONCATENATE) {
        size_t length = (size_t)left->length + right->length;

        if (length > TPT_MAX_SOURCE_SIZE)
            return TPT_OVERFLOW;

        char *joined = tpt_arena_bytes(scratch, length);
        memcpy(mempcpy(joined, left->bytes, left->length), right->bytes, right->length);
        tpt_set_bytes(result, TPT_VALUE_TEXT, joined, (uint32_t)length);
    } else if (expression->kind >= TPT_AST_AND) {
        tpt_set_whole(result, TPT_VALUE_INTEGER, expression->kind == TPT_AST_AND);
    } else {
        return arithmetic(expression->kind, *left, *right, result);
    }
    return TPT_OK;
}

static TptOutcome evaluate_binary(const TptExpression *expression, TptValue *left,
                                  const TptEvaluation *at, TptValue *result)
{
    TptValue right = {0};
    TptOutcome outcome = decides(expression, left)
                             ? TPT_OK
                             : tpt_evaluate(expression->operands.items[1], at, &right);

    if (outcome != TPT_OK)
        return outcome;
    if (decides(expression, left) || decides(expression, &right))
        tpt_set_whole(result, TPT_VALUE_INTEGER, expression->kind == TPT_AST_OR);
    else if (left->kind == TPT_VALUE_NULL || right.kind == TPT_VALUE_NULL)
        result->kind = TPT_VALUE_NULL;
    else
        return combine(expression, left, &right, at->scratch, result);
    return TPT_OK;
}

TptOutcome tpt_evaluate(const TptExpression *expression, const TptEvaluation *at, TptValue *result)
{
    TptValue first = {0};

    if (expression->kind == TPT_AST_COLUMN)
        return read_column(expression, at, result);
    if (expression->kind == TPT_AST_CASE)
        return choose_case(expression, at, result);
    if (expression->operands.count == 0) {
        *result = expression->constant;
        return TPT_OK;
    }

    TptOutcome outcome = tpt_evaluate(expression->operands.items[0], at, &first);
    if (outcome != TPT_OK)
        return outcome;
    if (expression->operands.count == 2)
        return evaluate_binary(expression, &first, at, result);
    if (expression->kind == TPT_AST_IS_NULL)
        tpt_set_whole(result, TPT_VALUE_INTEGER, first.kind == TPT_VALUE_NULL);
    else if (first.kind == TPT_VALUE_NULL)
        result->kind = TPT_VALUE_NULL;
    else if (expression->kind == TPT_AST_NOT)
        tpt_set_whole(result, TPT_VALUE_INTEGER, !tpt_is_true(&first));
    else
        return arithmetic(TPT_AST_SUBTRACT, tpt_decimal_value(0, 0), first, result);
    return TPT_OK;
}
