#include "progress.h"

static void append_grouped(GString *text, uint64_t number)
{
    if (number >= 1000)
        append_grouped(text, number / 1000);
    g_string_append_printf(text, number >= 1000 ? ",%03u" : "%u", (unsigned)(number % 1000));
}

char *tpt_progress_describe(const TptProgress *progress, gint64 now)
{
    double seconds = (double)MAX(now - progress->started, 1) / G_USEC_PER_SEC;
    uint64_t rows = progress->rows;
    uint64_t done = progress->done;
    GString *text = g_string_new(NULL);

    append_grouped(text, rows);
    g_string_append(text, " rows, ");
    append_grouped(text, (uint64_t)((double)rows / seconds));
    g_string_append(text, " rows/s");
    if (done > 0 && done < progress->total) {
        double share = (double)done / (double)progress->total;
        uint64_t left = (uint64_t)(seconds / share - seconds + 0.999);

        g_string_append_printf(text, ", %d%%, %" G_GUINT64_FORMAT ":%02u left", (int)(share * 100),
                               left / 60, (unsigned)(left % 60));
    }
    return g_string_free(text, FALSE);
}
