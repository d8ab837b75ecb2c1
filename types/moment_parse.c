#include <string.h>

#include "tpt/types/calendar.h"
#include "tpt/types/moment_format.h"

/* The unread text, and the fields found so far. */
typedef struct {
    const char *at;
    const char *end;
    TptCivil date;
    unsigned day_of_year;
    unsigned hour;
    unsigned minute;
    unsigned second;
    unsigned micros;
    int32_t zone;
    bool has_day_of_year;
    bool has_zone;
    bool afternoon;
    bool short_year;
    bool finer_than_micros;
} Scan;

static bool digit_ahead(const Scan *scan, ptrdiff_t distance)
{
    return scan->end - scan->at > distance && (unsigned)(scan->at[distance] - '0') <= 9;
}

static bool read_digits(Scan *scan, int count, unsigned *number)
{
    for (*number = 0; count > 0; count--) {
        if (!digit_ahead(scan, 0))
            return false;
        *number = *number * 10 + (unsigned)(*scan->at++ - '0');
    }
    return true;
}

static bool accept(Scan *scan, char character)
{
    bool found = scan->at < scan->end && g_ascii_toupper(*scan->at) == character;

    scan->at += found;
    return found;
}

/* Any separator stands for any other. */
static bool read_separator(Scan *scan)
{
    bool found = scan->at < scan->end && (g_ascii_ispunct(*scan->at) || *scan->at == ' ');

    scan->at += found;
    return found;
}

static bool read_name(Scan *scan, const char *const *names, unsigned count, int width,
                      unsigned *number)
{
    for (unsigned i = 0; i < count; i++) {
        size_t length = MIN(strlen(names[i]), (size_t)width);

        if ((size_t)(scan->end - scan->at) >= length &&
            g_ascii_strncasecmp(scan->at, names[i], length) == 0) {
            scan->at += length;
            *number = i + 1;
            return true;
        }
    }
    return false;
}

static bool read_year(Scan *scan, bool may_be_long)
{
    scan->short_year = !may_be_long || !digit_ahead(scan, 2);
    return read_digits(scan, scan->short_year ? 2 : 4, &scan->date.year);
}

static void read_fraction(Scan *scan, bool has_point)
{
    if (has_point && !(digit_ahead(scan, 1) && accept(scan, '.')))
        return;
    for (unsigned unit = 100000; digit_ahead(scan, 0); unit /= 10, scan->at++) {
        scan->micros += unit * (unsigned)(*scan->at - '0');
        scan->finer_than_micros |= unit == 0 && *scan->at != '0';
    }
}

/* Nothing, Z, +HH, +HHMI or +HH:MI. */
static bool read_zone(Scan *scan)
{
    unsigned hours = 0;
    unsigned minutes = 0;
    bool west = accept(scan, '-');

    if (!west && !accept(scan, '+')) {
        scan->has_zone = accept(scan, 'Z');
        return true;
    }
    if (!read_digits(scan, 2, &hours) ||
        ((accept(scan, ':') || digit_ahead(scan, 0)) && !read_digits(scan, 2, &minutes)))
        return false;
    scan->has_zone = true;
    scan->zone = (int32_t)(hours * 3600 + minutes * 60) * (west ? -1 : 1);
    return hours <= 15 && minutes < 60;
}

static bool read_part(Scan *scan, const TptMomentFormat *format, size_t index)
{
    const TptMomentPart *part = &format->parts[index];
    unsigned weekday;

    switch (part->kind) {
    case TPT_PART_SEPARATOR:
        return read_separator(scan);
    case TPT_PART_YEAR:
        return read_digits(scan, 4, &scan->date.year);
    case TPT_PART_SHORT_YEAR:
        return read_year(scan, tpt_moment_year_may_be_long(format, index));
    case TPT_PART_MONTH:
        return read_digits(scan, 2, &scan->date.month);
    case TPT_PART_SHORT_MONTH_NAME:
    case TPT_PART_MONTH_NAME:
        return read_name(scan, tpt_month_names, 12, part->width, &scan->date.month);
    case TPT_PART_DAY:
        return read_digits(scan, 2, &scan->date.day);
    case TPT_PART_DAY_OF_YEAR:
        scan->has_day_of_year = true;
        return read_digits(scan, 3, &scan->day_of_year);
    case TPT_PART_SHORT_WEEKDAY:
    case TPT_PART_WEEKDAY:
        return read_name(scan, tpt_weekday_names, 7, part->width, &weekday);
    case TPT_PART_HOUR:
        return read_digits(scan, 2, &scan->hour);
    case TPT_PART_MINUTE:
        return read_digits(scan, 2, &scan->minute);
    case TPT_PART_SECOND:
        return read_digits(scan, 2, &scan->second);
    case TPT_PART_FRACTION:
        read_fraction(scan, part->character != '\0');
        return true;
    case TPT_PART_MERIDIEM:
        scan->afternoon = accept(scan, 'P');
        return (scan->afternoon || accept(scan, 'A')) && accept(scan, 'M');
    case TPT_PART_ZONE:
        return read_zone(scan);
    }
    return false;
}

static bool read_formatted(Scan *scan, const TptMomentFormat *format)
{
    for (size_t i = 0; i < format->count; i++) {
        if (!read_part(scan, format, i))
            return false;
    }
    if (!format->twelve_hour)
        return true;
    if (scan->hour < 1 || scan->hour > 12)
        return false;
    scan->hour = scan->hour % 12 + (scan->afternoon ? 12 : 0);
    return true;
}

static bool read_default(Scan *scan, TptTypeKind kind)
{
    if (kind != TPT_TIME) {
        if (!read_year(scan, true) || !read_separator(scan) ||
            !read_digits(scan, 2, &scan->date.month) || !read_separator(scan) ||
            !read_digits(scan, 2, &scan->date.day))
            return false;
        if (kind == TPT_DATE || scan->at == scan->end)
            return true;
        if (!accept(scan, ' ') && !accept(scan, 'T'))
            return false;
    }
    if (!read_digits(scan, 2, &scan->hour) || !accept(scan, ':') ||
        !read_digits(scan, 2, &scan->minute))
        return false;
    if (accept(scan, ':')) {
        if (!read_digits(scan, 2, &scan->second))
            return false;
        read_fraction(scan, true);
    }
    return read_zone(scan);
}

int tpt_century_break(const TptSettings *settings)
{
    if (settings->century_break == TPT_NO_CENTURY_BREAK && settings->lossy_conversions)
        return 0;
    return settings->century_break;
}

static bool find_day(Scan *scan, int century_break, int64_t *days)
{
    if (scan->short_year)
        scan->date.year += (int)scan->date.year < century_break ? 2000 : 1900;
    if (!tpt_civil_valid(scan->date))
        return false;
    *days = tpt_days_from_civil(scan->date);
    if (!scan->has_day_of_year)
        return true;
    *days = tpt_days_from_civil((TptCivil){scan->date.year, 1, 1}) + (int)scan->day_of_year - 1;
    return tpt_civil_from_days(*days).year == scan->date.year;
}

TptOutcome tpt_moment_parse(const TptValue *text, const TptMomentFormat *format, TptTypeKind kind,
                            const TptSettings *settings, TptValue *moment)
{
    Scan scan = {.at = text->bytes,
                 .end = text->bytes + tpt_length_without_padding(text->bytes, text->length),
                 .date = {.month = 1, .day = 1}};
    int64_t days = 0;

    while (accept(&scan, ' '))
        continue;
    if (!(format != NULL ? read_formatted(&scan, format) : read_default(&scan, kind)) ||
        scan.at < scan.end || scan.hour > 23 || scan.minute > 59 || scan.second > 59 ||
        (kind != TPT_TIME && !find_day(&scan, tpt_century_break(settings), &days)))
        return kind == TPT_DATE   ? TPT_BAD_DATE
               : kind == TPT_TIME ? TPT_BAD_TIME
                                  : TPT_BAD_TIMESTAMP;
    if (scan.short_year && tpt_century_break(settings) == TPT_NO_CENTURY_BREAK)
        return TPT_TWO_DIGIT_YEAR;
    if (scan.finer_than_micros)
        return TPT_FRACTION_TOO_LONG;

    int64_t seconds = (scan.hour * 60 + scan.minute) * 60 + scan.second;
    if (kind == TPT_DATE)
        *moment = tpt_date_value(days);
    else
        *moment =
            (TptValue){.kind = kind == TPT_TIME ? TPT_VALUE_TIME : TPT_VALUE_TIMESTAMP,
                       .micros = (days * 86400 + seconds) * TPT_MICROS_PER_SECOND + scan.micros,
                       .zone = scan.zone,
                       .has_zone = scan.has_zone};
    return TPT_OK;
}
