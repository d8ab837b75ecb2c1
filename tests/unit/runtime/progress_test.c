#include "runtime/progress.h"

#include "tests/unit/support.h"

static void shows_time_left_only_when_the_total_is_known(void **state)
{
    TptProgress progress = {.total = 1000, .done = 250, .rows = 1230000};
    g_autofree char *known = tpt_progress_describe(&progress, 30 * G_USEC_PER_SEC);

    (void)state;
    progress.total = 0;

    g_autofree char *unknown = tpt_progress_describe(&progress, 30 * G_USEC_PER_SEC);
    assert_string_equal(known, "1,230,000 rows, 41,000 rows/s, 25%, 1:30 left");
    assert_string_equal(unknown, "1,230,000 rows, 41,000 rows/s");
}

int main(void)
{
    const struct CMUnitTest progress[] = {
        cmocka_unit_test(shows_time_left_only_when_the_total_is_known)};

    return cmocka_run_group_tests(progress, NULL, NULL);
}
