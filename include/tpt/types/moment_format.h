/* Dates, times and timestamps to and from text, by Teradata's FORMAT phrases. */
#pragma once

#include "tpt/base/settings.h"
#include "tpt/types/outcome.h"
#include "tpt/types/type.h"
#include "tpt/types/value.h"

typedef enum {
    TPT_PART_SEPARATOR,
    TPT_PART_YEAR,
    TPT_PART_SHORT_YEAR,
    TPT_PART_MONTH,
    TPT_PART_SHORT_MONTH_NAME,
    TPT_PART_MONTH_NAME,
    TPT_PART_DAY,
    TPT_PART_DAY_OF_YEAR,
    TPT_PART_SHORT_WEEKDAY,
    TPT_PART_WEEKDAY,
    TPT_PART_HOUR,
    TPT_PART_MINUTE,
    TPT_PART_SECOND,
    TPT_PART_FRACTION, /* With the point before it, if `character` is one. */
    TPT_PART_MERIDIEM,
    TPT_PART_ZONE,
} TptPartKind;

typedef struct {
    TptPartKind kind;
    char character;
    int width; /* The most characters that it is written with. */
} TptMomentPart;

typedef struct {
    TptMomentPart parts[32];
    size_t count;
    bool twelve_hour;
    int width;
} TptMomentFormat;

extern const char *const tpt_month_names[12];
extern const char *const tpt_weekday_names[7]; /* From Sunday. */

/* The type's own FORMAT, or its default one. NULL if the phrase is not one that we know. */
const TptMomentFormat *tpt_moment_format_of(TptArena *arena, const TptType *type);
/* The fixed-width ISO form that records and delimited files hold. */
const TptMomentFormat *tpt_moment_format_iso(TptArena *arena, const TptType *type);
bool tpt_moment_format_has(const TptMomentFormat *format, TptPartKind kind);
/* Whether four digits may fill the two-digit year at `index`: only where its end is marked. */
bool tpt_moment_year_may_be_long(const TptMomentFormat *format, size_t index);

/* Writes at most `format->width` bytes, may overshoot by TPT_PADDING, and returns the end. */
char *tpt_moment_put(char *out, const TptMomentFormat *format, const TptValue *moment);
/* With no `format`, reads ISO 8601 and Teradata's default forms. `kind` is the type wanted. */
TptOutcome tpt_moment_parse(const TptValue *text, const TptMomentFormat *format, TptTypeKind kind,
                            const TptSettings *settings, TptValue *moment);
/* The first two-digit year that is 19yy, or TPT_NO_CENTURY_BREAK if such years are refused. */
int tpt_century_break(const TptSettings *settings);
