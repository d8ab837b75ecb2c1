/*
 * A regular file is written with no name, and is renamed over the old one on commit, so that not
 * even a killed job leaves half a file. Pipes, devices and appends are written in place.
 */
#include "tpt/formats/output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tpt/base/error.h"

struct TptOutput {
    char *path;
    TptCancel *cancel;
    int descriptor;
    char *final_path; /* These two are set when the file is to be replaced. */
    char *draft_path;
    bool draft_exists;
    off_t size_before; /* Of a regular file that is appended to; otherwise -1. */
};

static void open_draft(TptOutput *output, const struct stat *earlier)
{
    /* A symbolic link stays, and its target is replaced. */
    char *resolved = realpath(output->path, NULL);

    output->final_path = g_strdup(resolved != NULL ? resolved : output->path);
    free(resolved);

    g_autofree char *directory = g_path_get_dirname(output->final_path);
    output->draft_path =
        g_strdup_printf("%s/.tpt-%08x%08x", directory, g_random_int(), g_random_int());
    if (earlier != NULL && access(output->final_path, W_OK) != 0)
        return;
    output->descriptor = open(directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (output->descriptor < 0 && errno == EOPNOTSUPP) {
        output->descriptor =
            open(output->draft_path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
        output->draft_exists = output->descriptor >= 0;
    }
    if (output->descriptor < 0 || earlier == NULL)
        return;

    /* If the group cannot be kept, its rights must not pass to another. */
    bool same_group = fchown(output->descriptor, earlier->st_uid, earlier->st_gid) == 0 ||
                      fchown(output->descriptor, (uid_t)-1, earlier->st_gid) == 0;
    fchmod(output->descriptor, earlier->st_mode & (same_group ? 0777 : 0707));
}

static bool open_in_place(TptOutput *output, const struct stat *status, GError **error)
{
    enum { PAUSE_MILLISECONDS = 20 };

    while ((output->descriptor = open(output->path, O_WRONLY | O_APPEND | O_NONBLOCK | O_CLOEXEC)) <
               0 &&
           errno == ENXIO && S_ISFIFO(status->st_mode)) {
        if (tpt_cancel_wait(output->cancel, -1, 0, PAUSE_MILLISECONDS, error) < 0)
            return false;
    }
    if (output->descriptor >= 0 && S_ISREG(status->st_mode))
        output->size_before = status->st_size;
    return true;
}

TptOutput *tpt_output_open(const char *path, bool append, TptCancel *cancel, GError **error)
{
    TptOutput *output = g_new(TptOutput, 1);
    struct stat status;
    bool exists = stat(path, &status) == 0;
    bool cancelled = false;

    *output = (TptOutput){g_strdup(path), cancel, .descriptor = -1, .size_before = -1};
    /* /dev/stdout may lead to a regular file, which its owner still has open. */
    if (exists && (append || !S_ISREG(status.st_mode) || g_str_has_prefix(path, "/dev/std") ||
                   g_str_has_prefix(path, "/dev/fd/")))
        cancelled = !open_in_place(output, &status, error);
    else
        open_draft(output, exists ? &status : NULL);
    if (output->descriptor >= 0)
        return output;
    if (!cancelled)
        tpt_fail_errno(error, "cannot write \"%s\"", path);
    tpt_output_free(output);
    return NULL;
}

bool tpt_output_write(TptOutput *output, const char *bytes, size_t size, GError **error)
{
    while (size > 0) {
        ssize_t written = write(output->descriptor, bytes, size);

        if (written >= 0) {
            bytes += written;
            size -= (size_t)written;
        } else if (errno != EAGAIN && errno != EINTR) {
            return tpt_fail_errno(error, "cannot write \"%s\"", output->path);
        } else if (tpt_cancel_wait(output->cancel, output->descriptor, POLLOUT, -1, error) < 0) {
            return false;
        }
    }
    return true;
}

bool tpt_output_commit(TptOutput *output, GError **error)
{
    bool replaces = output->final_path != NULL;

    if (replaces && !output->draft_exists) {
        g_autofree char *self = g_strdup_printf("/proc/self/fd/%d", output->descriptor);

        output->draft_exists =
            linkat(AT_FDCWD, self, AT_FDCWD, output->draft_path, AT_SYMLINK_FOLLOW) == 0;
    }
    if (replaces != output->draft_exists || close(g_steal_fd(&output->descriptor)) != 0 ||
        (replaces && rename(output->draft_path, output->final_path) != 0))
        return tpt_fail_errno(error, "cannot finish writing \"%s\"", output->path);
    output->draft_exists = false;
    return true;
}

void tpt_output_free(TptOutput *output)
{
    if (output == NULL)
        return;
    if (output->descriptor >= 0) {
        if (output->size_before >= 0 && ftruncate(output->descriptor, output->size_before) != 0)
            g_printerr("error: cannot undo the append to \"%s\"\n", output->path);
        close(output->descriptor);
    }
    if (output->draft_exists)
        unlink(output->draft_path);
    g_free(output->path);
    g_free(output->final_path);
    g_free(output->draft_path);
    g_free(output);
}
