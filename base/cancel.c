#include "tpt/base/cancel.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "tpt/base/error.h"

struct TptCancel {
    TptCancel *parent;
    atomic_bool requested;
    int event; /* Never read, so it stays readable for every waiter. */
};

TptCancel *tpt_cancel_new(TptCancel *parent)
{
    TptCancel *cancel = g_new0(TptCancel, 1);

    cancel->parent = parent;
    cancel->event = eventfd(0, EFD_CLOEXEC);
    return cancel;
}

void tpt_cancel_free(TptCancel *cancel)
{
    close(cancel->event);
    g_free(cancel);
}

void tpt_cancel_request(TptCancel *cancel)
{
    atomic_store(&cancel->requested, true);
    eventfd_write(cancel->event, 1);
}

bool tpt_fail_cancelled(GError **error)
{
    g_set_error_literal(error, TPT_ERROR, TPT_ERROR_CANCELLED, "the job was interrupted");
    return false;
}

bool tpt_cancel_check(TptCancel *cancel, GError **error)
{
    if (cancel == NULL)
        return true;
    return atomic_load(&cancel->requested) ? tpt_fail_cancelled(error)
                                           : tpt_cancel_check(cancel->parent, error);
}

int tpt_cancel_wait(TptCancel *cancel, int file, short events, int milliseconds, GError **error)
{
    struct pollfd watched[] = {
        {.fd = file, .events = events},
        {.fd = cancel == NULL ? -1 : cancel->event, .events = POLLIN},
        {.fd = cancel == NULL || cancel->parent == NULL ? -1 : cancel->parent->event,
         .events = POLLIN},
    };

    while (poll(watched, G_N_ELEMENTS(watched), milliseconds) < 0 && errno == EINTR)
        continue;
    return tpt_cancel_check(cancel, error) ? watched[0].revents : -1;
}
