#include "tpt/formats/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tpt/base/error.h"

typedef struct {
    TptInput input;
    TptCancel *cancel;
    int descriptor;
    bool regular;
} FileInput;

static ssize_t read_file(TptInput *input, char *into, size_t size, GError **error)
{
    FileInput *file = (FileInput *)input;

    for (;;) {
        /* A pipe that nobody has opened yet reads as ended, but does not poll as ready. */
        if (!file->regular &&
            tpt_cancel_wait(file->cancel, file->descriptor, POLLIN, -1, error) < 0)
            return -1;

        ssize_t got = read(file->descriptor, into, size);
        if (got >= 0)
            return got;
        if (errno != EAGAIN && errno != EINTR) {
            tpt_fail_errno(error, "cannot read \"%s\"", input->name);
            return -1;
        }
    }
}

static void close_file(TptInput *input)
{
    close(((FileInput *)input)->descriptor);
    g_free(input);
}

TptInput *tpt_input_open(const char *path, TptCancel *cancel, GError **error)
{
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;

    if (descriptor < 0) {
        tpt_fail_errno(error, "cannot open \"%s\"", path);
        return NULL;
    }
    posix_fadvise(descriptor, 0, 0, POSIX_FADV_SEQUENTIAL);

    FileInput *file = g_new(FileInput, 1);
    *file = (FileInput){{path, read_file, close_file},
                        cancel,
                        descriptor,
                        .regular = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)};
    return &file->input;
}
