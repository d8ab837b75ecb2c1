/* Teradata's numbers for PostgreSQL's errors. */
#pragma once

#include <glib.h>

/* The fields of an error that tell its cause. Any but the first two may be NULL. */
typedef struct {
    const char *sqlstate;
    const char *message;
    const char *detail;
    const char *constraint;
    const char *column;
} TptServerError;

/* A TPT_RDBMS_ERROR if Teradata has a number for the cause, otherwise a TPT_ERROR_FAILED. */
GError *tpt_server_error_translate(const TptServerError *cause);
