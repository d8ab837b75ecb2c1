/* A request to stop, which wakes every thread that waits on a file or a socket. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct TptCancel TptCancel;

/* It is also requested when `parent` is. That may be NULL, and has no parent of its own. */
TptCancel *tpt_cancel_new(TptCancel *parent);
void tpt_cancel_free(TptCancel *cancel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TptCancel, tpt_cancel_free)

/* Safe in any thread and in a signal handler. It cannot be undone. */
void tpt_cancel_request(TptCancel *cancel);

/* In the functions below, a NULL `cancel` is one that is never requested. */

/* Fails with TPT_ERROR_CANCELLED once the request has been made. */
bool tpt_cancel_check(TptCancel *cancel, GError **error);
/*
 * Waits until `file` has one of the poll(2) `events`, or for `milliseconds` (-1 is no limit).
 * Returns the events that it has, 0 when time ran out, or -1 when cancelled. `file` may be -1.
 */
int tpt_cancel_wait(TptCancel *cancel, int file, short events, int milliseconds, GError **error);
/* Sets the error that cancelled work ends with, and returns false. */
bool tpt_fail_cancelled(GError **error);
