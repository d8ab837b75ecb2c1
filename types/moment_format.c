#include "tpt/types/moment_format.h"

#include <string.h>

#include "tpt/types/calendar.h"
#include "tpt/types/decimal.h"

const char *const tpt_month_names[] = {"January",   "February", "March",    "April",
                                       "May",       "June",     "July",     "August",
                                       "September", "October",  "November", "December"};
const char *const tpt_weekday_names[] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                         "Thursday", "Friday", "Saturday"};

/* Longer spellings come before their prefixes. */
static const struct {
    const char *spelling;
    TptMomentPart part;
} tokens[] = {
    {"YYYY", {TPT_PART_YEAR, 0, 4}},
    {"Y4", {TPT_PART_YEAR, 0, 4}},
    {"YY", {TPT_PART_SHORT_YEAR, 0, 2}},
    {"MMMM", {TPT_PART_MONTH_NAME, 0, 9}},
    {"M4", {TPT_PART_MONTH_NAME, 0, 9}},
    {"MMM", {TPT_PART_SHORT_MONTH_NAME, 0, 3}},
    {"M3", {TPT_PART_SHORT_MONTH_NAME, 0, 3}},
    {"MM", {TPT_PART_MONTH, 0, 2}},
    {"DDD", {TPT_PART_DAY_OF_YEAR, 0, 3}},
    {"D3", {TPT_PART_DAY_OF_YEAR, 0, 3}},
    {"DD", {TPT_PART_DAY, 0, 2}},
    {"EEEE", {TPT_PART_WEEKDAY, 0, 9}},
    {"E4", {TPT_PART_WEEKDAY, 0, 9}},
    {"EEE", {TPT_PART_SHORT_WEEKDAY, 0, 3}},
    {"E3", {TPT_PART_SHORT_WEEKDAY, 0, 3}},
    {"HH", {TPT_PART_HOUR, 0, 2}},
    {"MI", {TPT_PART_MINUTE, 0, 2}},
    {"SS", {TPT_PART_SECOND, 0, 2}},
    {"T", {TPT_PART_MERIDIEM, 0, 2}},
    {"Z", {TPT_PART_ZONE, 0, 6}},
    {"B", {TPT_PART_SEPARATOR, ' ', 1}},
};

/* Each reader returns how many characters it took, or 0. */
static size_t read_fraction(const char *at, const TptType *type, TptMomentPart *part)
{
    size_t point = *at == '.' || g_ascii_toupper(*at) == 'D';

    at += point;
    if (g_ascii_strncasecmp(at, "S(", 2) != 0 || at[2] == '\0' ||
        strchr("0123456Ff", at[2]) == NULL || at[3] != ')')
        return 0;

    int digits = g_ascii_isdigit(at[2]) ? at[2] - '0' : type->scale;
    *part = (TptMomentPart){TPT_PART_FRACTION, point ? '.' : '\0',
                            digits == 0 ? 0 : digits + (int)point};
    return point + 4;
}

static size_t read_token(const char *at, TptMomentPart *part)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tokens); i++) {
        size_t length = strlen(tokens[i].spelling);

        if (g_ascii_strncasecmp(at, tokens[i].spelling, length) == 0) {
            *part = tokens[i].part;
            return length;
        }
    }
    *part = (TptMomentPart){TPT_PART_SEPARATOR, *at, 1};
    return g_ascii_ispunct(*at) || *at == ' ';
}

static bool part_suits(TptPartKind part, TptTypeKind type)
{
    if (part == TPT_PART_SEPARATOR || type == TPT_TIMESTAMP)
        return true;
    return (part < TPT_PART_HOUR) == (type == TPT_DATE);
}

static const TptMomentFormat *compile(TptArena *arena, const char *phrase, const TptType *type)
{
    TptMomentFormat *format = TPT_NEW(arena, TptMomentFormat);

    while (*phrase != '\0') {
        TptMomentPart part;
        size_t length = read_fraction(phrase, type, &part);

        if (length == 0)
            length = read_token(phrase, &part);
        if (length == 0 || format->count == G_N_ELEMENTS(format->parts) ||
            !part_suits(part.kind, type->kind))
            return NULL;
        if (part.kind == TPT_PART_ZONE && !type->with_zone)
            part.width = 0;
        format->parts[format->count++] = part;
        format->twelve_hour |= part.kind == TPT_PART_MERIDIEM;
        format->width += part.width;
        phrase += length;
    }
    return format->count > 0 ? format : NULL;
}

const TptMomentFormat *tpt_moment_format_iso(TptArena *arena, const TptType *type)
{
    if (type->kind == TPT_DATE)
        return compile(arena, "YYYY-MM-DD", type);
    return compile(arena, type->kind == TPT_TIME ? "HH:MI:SS.S(F)Z" : "YYYY-MM-DDBHH:MI:SS.S(F)Z",
                   type);
}

const TptMomentFormat *tpt_moment_format_of(TptArena *arena, const TptType *type)
{
    if (type->format != NULL)
        return compile(arena, type->format, type);
    if (type->kind == TPT_DATE && !type->ansi_date)
        return compile(arena, "YY/MM/DD", type);
    return tpt_moment_format_iso(arena, type);
}

bool tpt_moment_format_has(const TptMomentFormat *format, TptPartKind kind)
{
    for (size_t i = 0; i < format->count; i++) {
        if (format->parts[i].kind == kind)
            return true;
    }
    return false;
}

bool tpt_moment_year_may_be_long(const TptMomentFormat *format, size_t index)
{
    if (index + 1 < format->count)
        return format->parts[index + 1].kind == TPT_PART_SEPARATOR;
    return index == 0 || format->parts[index - 1].kind == TPT_PART_SEPARATOR ||
           format->parts[index - 1].kind == TPT_PART_SHORT_MONTH_NAME;
}

static char *put_name(char *out, const char *name, int width)
{
    return mempcpy(out, name, MIN(strlen(name), (size_t)width));
}

static char *put_fraction(char *out, const TptMomentPart *part, int64_t micros)
{
    if (part->width == 0)
        return out;

    char *end = out + part->width;
    *out = '.';
    tpt_put_digits(out + (part->character != '\0'), (uint32_t)(micros % TPT_MICROS_PER_SECOND),
                   TPT_MAX_FRACTION);
    return end;
}

static char *put_zone(char *out, int32_t zone)
{
    uint32_t minutes = (uint32_t)abs(zone) / 60;

    *out = zone < 0 ? '-' : '+';
    out = tpt_put_digits(out + 1, minutes / 60, 2);
    *out = ':';
    return tpt_put_digits(out + 1, minutes % 60, 2);
}

char *tpt_moment_put(char *out, const TptMomentFormat *format, const TptValue *moment)
{
    bool is_date = moment->kind == TPT_VALUE_DATE;
    int64_t days = is_date ? moment->days : tpt_day_of_timestamp(moment->micros);
    int64_t micros = is_date ? 0 : tpt_time_of_timestamp(moment->micros);
    uint32_t seconds = (uint32_t)(micros / TPT_MICROS_PER_SECOND);
    uint32_t hour = seconds / 3600;
    TptCivil date = tpt_civil_from_days(days);

    for (const TptMomentPart *part = format->parts; part < format->parts + format->count; part++) {
        switch (part->kind) {
        case TPT_PART_SEPARATOR:
            *out++ = part->character;
            break;
        case TPT_PART_YEAR:
        case TPT_PART_SHORT_YEAR:
            out = tpt_put_digits(out, date.year, part->width);
            break;
        case TPT_PART_MONTH:
            out = tpt_put_digits(out, date.month, 2);
            break;
        case TPT_PART_SHORT_MONTH_NAME:
        case TPT_PART_MONTH_NAME:
            out = put_name(out, tpt_month_names[date.month - 1], part->width);
            break;
        case TPT_PART_DAY:
            out = tpt_put_digits(out, date.day, 2);
            break;
        case TPT_PART_DAY_OF_YEAR:
            out = tpt_put_digits(
                out, (uint32_t)(days - tpt_days_from_civil((TptCivil){date.year, 1, 1}) + 1), 3);
            break;
        case TPT_PART_SHORT_WEEKDAY:
        case TPT_PART_WEEKDAY:
            /* Day 0 is a Saturday. */
            out = put_name(out, tpt_weekday_names[(days % 7 + 13) % 7], part->width);
            break;
        case TPT_PART_HOUR:
            out = tpt_put_digits(out, format->twelve_hour ? (hour + 11) % 12 + 1 : hour, 2);
            break;
        case TPT_PART_MINUTE:
            out = tpt_put_digits(out, seconds / 60 % 60, 2);
            break;
        case TPT_PART_SECOND:
            out = tpt_put_digits(out, seconds % 60, 2);
            break;
        case TPT_PART_FRACTION:
            out = put_fraction(out, part, micros);
            break;
        case TPT_PART_MERIDIEM:
            out = put_name(out, hour < 12 ? "AM" : "PM", 2);
            break;
        case TPT_PART_ZONE:
            out = part->width > 0 ? put_zone(out, moment->zone) : out;
            break;
        }
    }
    return out;
}
