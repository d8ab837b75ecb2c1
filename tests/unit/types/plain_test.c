#include "tpt/types/plain.h"

#include <math.h>

#include "tests/unit/support.h"
#include "tpt/types/convert.h"
#include "tpt/types/render.h"

static const TptConversion *from_text(const Fixture *fixture, const TptType *type)
{
    const char *problem = NULL;

    return tpt_conversion_new(fixture->arena, &(TptType){.kind = TPT_VARCHAR}, type, TPT_ASSIGN,
                              (TptRules){&tpt_default_settings}, &problem);
}

static void shortcuts_agree_with_the_full_conversion(void **state)
{
    const Fixture *fixture = *state;
    static const struct {
        TptType type;
        const char *sample; /* Mutated at random; if NULL, any run of number characters. */
    } cases[] = {
        {{TPT_BYTEINT}},
        {{TPT_INTEGER}},
        {{TPT_BIGINT}},
        {{TPT_DECIMAL, .precision = 5, .scale = 2}},
        {{TPT_DECIMAL, .precision = 38, .scale = 20}},
        {{TPT_NUMBER, .precision = 38, .scale = TPT_ANY_SCALE}},
        {{TPT_DATE}, "2000-02-29"},
        {{TPT_TIME, .scale = 3}, "23:59:09.1200"},
        {{TPT_TIMESTAMP, .scale = 6}, "1900-12-31 13:50:59.123456"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const TptType *type = &cases[i].type;
        const TptConversion *conversion = from_text(fixture, type);
        int taken = 0;

        for (int round = 0; round < 20000; round++) {
            char *text = random_text(fixture, "01234567890123456789012345..-/: \xB0", 20);

            if (cases[i].sample != NULL) {
                char noise = *text;

                text = tpt_arena_strdup(fixture->arena, cases[i].sample);
                text[random_below(fixture, strlen(text))] = noise;
            }
            TptValue in = tpt_text_value(text, strlen(text));
            TptValue quick;
            TptValue full;

            if (!tpt_plain_convert(type, &in, &quick))
                continue;
            taken++;
            assert_int_equal(tpt_convert(conversion, &in, &full, fixture->arena), TPT_OK);
            assert_string_equal(tpt_render_text(type, &quick, fixture->arena).bytes,
                                tpt_render_text(type, &full, fixture->arena).bytes);
        }
        assert_true(taken > 200);
    }
}

static void calendar_agrees_with_glib_on_every_day(void **state)
{
    GDate date = {0};

    (void)state;
    g_date_set_dmy(&date, 1, G_DATE_JANUARY, 1);
    for (int64_t days = TPT_FIRST_DAY; days <= TPT_LAST_DAY; days++, g_date_add_days(&date, 1)) {
        TptCivil civil = tpt_civil_from_days(days);

        if (civil.year != g_date_get_year(&date) || civil.month != g_date_get_month(&date) ||
            civil.day != g_date_get_day(&date) || !tpt_civil_valid(civil) ||
            tpt_days_from_civil(civil) != days)
            fail_msg("day %d", (int)days);
    }
    assert_int_equal(g_date_get_year(&date), 10000);
}

static void decimals_are_written_with_their_whole_scale(void **state)
{
    static const struct {
        int64_t coefficient;
        int scale;
        const char *text;
    } cases[] = {
        {0, 0, "0"},
        {0, 2, "0.00"},
        {-5, 2, "-0.05"},
        {99999999, 7, "9.9999999"},
        {100000000, 0, "100000000"},
        {1, 9, "0.000000001"},
        {INT64_MIN, 4, "-922337203685477.5808"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        TptValue value = tpt_decimal_value(cases[i].coefficient, cases[i].scale);

        assert_string_equal(
            tpt_render_text(&(TptType){TPT_DECIMAL}, &value, ((Fixture *)*state)->arena).bytes,
            cases[i].text);
    }
}

static void floats_read_back_equal(void **state)
{
    const Fixture *fixture = *state;
    const TptType type = {TPT_FLOAT};
    const TptConversion *conversion = from_text(fixture, &type);

    for (int round = 0; round < 100000; round++) {
        int spread = round % 2 == 0 ? 100 : 1000;
        TptValue value = {.kind = TPT_VALUE_FLOAT,
                          .real = round % 3 == 0
                                      ? (double)random_below(fixture, 100000) / 100
                                      : ldexp(g_rand_double(fixture->random) - 0.5,
                                              g_rand_int_range(fixture->random, -spread, spread))};
        TptValue text = tpt_render_text(&type, &value, fixture->arena);
        TptValue back;

        assert_int_equal(tpt_convert(conversion, &text, &back, fixture->arena), TPT_OK);
        if (back.real != value.real || g_ascii_strtod(text.bytes, NULL) != value.real)
            fail_msg("%a became %s", value.real, text.bytes);
    }
}

int main(void)
{
    const struct CMUnitTest plain[] = {
        FIXTURE_TEST(shortcuts_agree_with_the_full_conversion),
        FIXTURE_TEST(calendar_agrees_with_glib_on_every_day),
        FIXTURE_TEST(decimals_are_written_with_their_whole_scale),
        FIXTURE_TEST(floats_read_back_equal),
    };

    return cmocka_run_group_tests(plain, NULL, NULL);
}
