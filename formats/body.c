#include "body.h"

#include "tpt/types/calendar.h"
#include "tpt/types/decimal.h"
#include "tpt/types/render.h"

/* Records use the client's byte order, so a number's low bytes are copied as they lie. */
G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

size_t tpt_fixed_width(const TptType *type)
{
    size_t time = 8 + (type->scale > 0 ? (size_t)type->scale + 1 : 0) + (type->with_zone ? 6 : 0);
    int digits = type->precision;

    switch (type->kind) {
    case TPT_DECIMAL:
        return (size_t)1 << ((digits > 2) + (digits > 4) + (digits > 9) + (digits > 18));
    case TPT_FLOAT:
        return sizeof(double);
    case TPT_CHAR:
    case TPT_BYTE:
        return type->length;
    case TPT_DATE:
        return type->ansi_date ? 10 : 4;
    case TPT_TIME:
        return time;
    case TPT_TIMESTAMP:
        return 11 + time;
    default:
        return tpt_type_is_integer(type) ? (size_t)1 << type->kind : 0;
    }
}

static size_t prefix_size(const TptType *type)
{
    return type->kind == TPT_NUMBER ? 1 : 2;
}

static bool held_as_text(const TptType *type)
{
    return tpt_type_is_text(type) || type->kind == TPT_TIME || type->kind == TPT_TIMESTAMP ||
           type->ansi_date;
}

static size_t indicator_size(const TptLayout *layout)
{
    return layout->indicators ? (layout->schema->count + 7) / 8 : 0;
}

/* 1 to 16 bytes. */
static inline TptInt128 read_signed(const char *bytes, size_t size)
{
    TptUint128 word;

    memcpy(&word, bytes, sizeof word);
    return (TptInt128)(word << (128 - 8 * size)) >> (128 - 8 * size);
}

static TptValue read_number(const char *bytes, size_t size)
{
    if (size < 3)
        return tpt_decimal_value(0, 0);

    int scale = (int)read_signed(bytes, 2);
    TptInt128 mantissa = read_signed(bytes + 2, MIN(size - 2, 16));
    bool fits =
        (size <= 18 || (signed char)bytes[18] == (mantissa < 0 ? -1 : 0)) &&
        abs(scale) <= TPT_MAX_DIGITS &&
        tpt_magnitude(mantissa) < (TptUint128)tpt_powers_of_ten[TPT_MAX_DIGITS + MIN(scale, 0)];

    if (!fits)
        return tpt_invalid_value(bytes, size, TPT_OVERFLOW);
    return tpt_decimal_value(scale < 0 ? mantissa * tpt_powers_of_ten[-scale] : mantissa,
                             MAX(scale, 0));
}

static TptValue read_integer_date(const char *bytes, TptArena *arena)
{
    int64_t integer = (int64_t)read_signed(bytes, 4);
    int64_t days = 0;

    if (tpt_days_from_integer(integer, &days))
        return tpt_date_value(days);

    char *digits = tpt_arena_bytes(arena, 16);
    return tpt_invalid_value(digits, (size_t)(tpt_put_decimal(digits, integer, 0) - digits),
                             TPT_BAD_DATE);
}

static inline void read_value(const TptType *type, const char *bytes, size_t size, TptArena *arena,
                              TptValue *value)
{
    if (held_as_text(type))
        tpt_set_bytes(value, TPT_VALUE_TEXT, bytes, (uint32_t)size);
    else if (tpt_type_is_integer(type) || type->kind == TPT_FLOAT)
        tpt_set_whole(value, type->kind == TPT_FLOAT ? TPT_VALUE_FLOAT : TPT_VALUE_INTEGER,
                      (int64_t)read_signed(bytes, size));
    else if (type->kind == TPT_DECIMAL)
        tpt_set_decimal(value, read_signed(bytes, size), type->scale);
    else if (type->kind == TPT_NUMBER)
        *value = read_number(bytes, size);
    else if (type->kind == TPT_DATE)
        *value = read_integer_date(bytes, arena);
    else
        tpt_set_bytes(value, TPT_VALUE_BYTES, bytes, (uint32_t)size);
}

TptBody tpt_body_read(const TptLayout *layout, const char *bytes, size_t size, TptValue *row,
                      TptArena *arena)
{
    enum { LONGEST_NUMBER = 19 };
    size_t at = indicator_size(layout);

    for (size_t i = 0; i < layout->schema->count; i++) {
        const TptType *type = &layout->schema->fields[i].type;
        size_t width = tpt_fixed_width(type);

        if (width == 0) {
            if (at + prefix_size(type) > size)
                return (TptBody){TPT_BODY_SHORT, at, i};
            memcpy(&width, bytes + at, prefix_size(type));
            at += prefix_size(type);
            if (width > (type->kind == TPT_NUMBER ? LONGEST_NUMBER : type->length))
                return (TptBody){TPT_BODY_BAD_LENGTH, at, i};
        }
        if (at + width > size)
            return (TptBody){TPT_BODY_SHORT, at, i};
        if (layout->indicators && (bytes[i / 8] & 0x80 >> i % 8) != 0)
            row[i] = (TptValue){.kind = TPT_VALUE_NULL};
        else
            read_value(type, bytes + at, width, arena, &row[i]);
        at += width;
    }
    return (TptBody){TPT_BODY_WHOLE, at};
}

/* As the database does: no trailing zeros, and the fewest bytes. */
static char *write_number(char *out, const TptValue *value)
{
    TptInt128 mantissa = value->coefficient;
    int16_t scale = (int16_t)(mantissa == 0 ? 0 : value->scale);
    size_t size = 1;

    for (; mantissa != 0 && mantissa % 10 == 0; scale--)
        mantissa /= 10;
    while (read_signed((const char *)&mantissa, size) != mantissa)
        size++;
    *out = (char)(size + 2);
    return mempcpy(mempcpy(out + 1, &scale, sizeof scale), &mantissa, size);
}

static char *write_value(char *out, const TptType *type, size_t width, const TptValue *value)
{
    uint16_t length = (uint16_t)value->length;
    int32_t date = 0;

    switch (value->kind) {
    case TPT_VALUE_NULL:
        width = width > 0 ? width : prefix_size(type);
        return (char *)memset(out, held_as_text(type) && type->kind != TPT_VARCHAR ? ' ' : 0,
                              width) +
               width;
    case TPT_VALUE_INTEGER:
    case TPT_VALUE_FLOAT:
    case TPT_VALUE_DECIMAL:
        return type->kind == TPT_NUMBER ? write_number(out, value)
                                        : mempcpy(out, &value->coefficient, width);
    case TPT_VALUE_DATE:
    case TPT_VALUE_TIME:
    case TPT_VALUE_TIMESTAMP:
        if (held_as_text(type))
            return tpt_render(out, type, value);
        date = tpt_integer_from_days(value->days);
        return mempcpy(out, &date, sizeof date);
    default:
        if (width == 0)
            out = mempcpy(out, &length, sizeof length);
        return tpt_copy_padded(out, value->bytes, length);
    }
}

ptrdiff_t tpt_body_write(const TptLayout *layout, const TptValue *row, TptBuffer *out)
{
    size_t start = out->size;

    memset(tpt_buffer_reserve(out, indicator_size(layout)), 0, indicator_size(layout));
    out->size += indicator_size(layout);
    for (size_t i = 0; i < layout->schema->count; i++) {
        const TptType *type = &layout->schema->fields[i].type;
        size_t width = tpt_fixed_width(type);

        if (row[i].kind == TPT_VALUE_INVALID && !(held_as_text(type) && row[i].length == width))
            return (ptrdiff_t)i;
        if (row[i].kind == TPT_VALUE_NULL && layout->indicators)
            ((uint8_t *)out->data)[start + i / 8] |= (uint8_t)(0x80 >> i % 8);
        tpt_buffer_end_at(out, write_value(tpt_buffer_reserve(out, type->length + TPT_PADDING),
                                           type, width, &row[i]));
    }
    return -1;
}
