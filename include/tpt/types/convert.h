/* The one definition of how a value of one type becomes a value of another. */
#pragma once

#include "tpt/types/moment_format.h"
#include "tpt/types/number_format.h"

typedef enum {
    TPT_ASSIGN,        /* Into a column. Refuses to cut or guess, unless the settings allow it. */
    TPT_CAST,          /* CAST(x AS type) */
    TPT_TERADATA_CAST, /* x (type), which keeps the blanks in front of a formatted number. */
    TPT_EXACT,         /* Into a job's schema. Loses nothing, and writes dates in ISO form. */
} TptConversionMode;

/* What a conversion depends on besides its two types. */
typedef struct {
    const TptSettings *settings;
    GTimeZone *zone; /* The session's; NULL is UTC. */
} TptRules;

/* Read-only once made, so threads may share one. */
typedef struct {
    TptType from;
    TptType to;
    TptConversionMode mode;
    TptRules rules;
    const TptNumberFormat *number_format; /* For the side that is not text; may be NULL. */
    const TptMomentFormat *moment_format;
} TptConversion;

/* NULL, with the reason in `problem`, if the types or their FORMAT allow no conversion. */
const TptConversion *tpt_conversion_new(TptArena *arena, const TptType *from, const TptType *to,
                                        TptConversionMode mode, TptRules rules,
                                        const char **problem);
/* Whether it changes values in silence as Teradata does, where we would otherwise refuse. */
bool tpt_conversion_is_lossy(const TptConversion *conversion);
/* Whether text that is too long is cut, or else what it fails with. */
TptOutcome tpt_conversion_when_too_long(const TptConversion *conversion);
/* Whether a formatted number loses the blanks in front of it. */
bool tpt_conversion_trims_number(const TptConversion *conversion);
TptRounding tpt_conversion_rounding(const TptConversion *conversion);

/* `out` may be `in`. New bytes come from `scratch`. NULL stays NULL. */
TptOutcome tpt_convert(const TptConversion *conversion, const TptValue *in, TptValue *out,
                       TptArena *scratch);
