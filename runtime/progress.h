/* How far a step has come. The operators' threads count, and the step's own thread shows it. */
#pragma once

#include <glib.h>
#include <stdatomic.h>
#include <stdint.h>

typedef struct {
    gint64 started;
    uint64_t total; /* In the producer's own unit; 0 if unknown. */
    _Atomic uint64_t done;
    _Atomic uint64_t rows;
} TptProgress;

/* Rows, rate and time left, on one line. The caller frees it. */
char *tpt_progress_describe(const TptProgress *progress, gint64 now);
