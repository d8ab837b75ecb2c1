#include "tpt/types/calendar.h"

enum { INTEGER_DATE_BIAS = 19000000, UNIX_SECONDS_AT_2000 = 946684800 };

int32_t tpt_integer_from_days(int64_t days)
{
    TptCivil date = tpt_civil_from_days(days);

    return (int32_t)(date.year * 10000 + date.month * 100 + date.day) - INTEGER_DATE_BIAS;
}

bool tpt_days_from_integer(int64_t integer, int64_t *days)
{
    if (integer < -INTEGER_DATE_BIAS || integer > INT32_MAX)
        return false;

    unsigned digits = (unsigned)(integer + INTEGER_DATE_BIAS);
    TptCivil date = {digits / 10000, digits / 100 % 100, digits % 100};
    if (!tpt_civil_valid(date))
        return false;
    *days = tpt_days_from_civil(date);
    return true;
}

int32_t tpt_zone_offset_at(GTimeZone *zone, int64_t utc_micros)
{
    if (zone == NULL)
        return 0;

    gint64 seconds = tpt_day_of_timestamp(utc_micros) * 86400 +
                     tpt_time_of_timestamp(utc_micros) / TPT_MICROS_PER_SECOND;
    return g_time_zone_get_offset(zone, g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL,
                                                                  seconds + UNIX_SECONDS_AT_2000));
}

int32_t tpt_zone_offset_of_local(GTimeZone *zone, int64_t local_micros)
{
    /* A repeated hour takes the offset after the change, and a skipped hour the one before. */
    int32_t after = tpt_zone_offset_at(zone, local_micros + TPT_MICROS_PER_DAY);

    return tpt_zone_offset_at(zone, local_micros - after * TPT_MICROS_PER_SECOND);
}
