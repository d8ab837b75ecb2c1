#include "tpt/base/spool.h"

#include <fcntl.h>
#include <unistd.h>

#include "tpt/base/error.h"

enum { MEMORY_LIMIT = 512 * 1024 };

static bool spill(TptSpool *spool, GError **error)
{
    if (spool->spilled == 0) {
        g_autofree char *path = g_build_filename(g_get_tmp_dir(), "tpt-XXXXXX", NULL);

        spool->file = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
        if (spool->file < 0)
            return tpt_fail_errno(error, "cannot create a work file in %s", g_get_tmp_dir());
        unlink(path);
    }
    for (size_t done = 0; done < spool->recent.size;) {
        ssize_t written = write(spool->file, spool->recent.data + done, spool->recent.size - done);

        if (written < 0)
            return tpt_fail_errno(error, "cannot write a work file in %s", g_get_tmp_dir());
        done += (size_t)written;
    }
    spool->spilled += spool->recent.size;
    spool->recent.size = 0;
    return true;
}

bool tpt_spool_append(TptSpool *spool, const void *bytes, size_t size, GError **error)
{
    tpt_buffer_append(&spool->recent, bytes, size);
    return spool->recent.size < MEMORY_LIMIT || spill(spool, error);
}

bool tpt_spool_read(const TptSpool *spool, uint64_t offset, void *into, size_t size, GError **error)
{
    size_t from_file = offset < spool->spilled ? (size_t)MIN(size, spool->spilled - offset) : 0;

    if (from_file > 0 && pread(spool->file, into, from_file, (off_t)offset) != (ssize_t)from_file)
        return tpt_fail_errno(error, "cannot read a work file in %s", g_get_tmp_dir());
    if (from_file < size)
        memcpy((char *)into + from_file, spool->recent.data + (offset + from_file - spool->spilled),
               size - from_file);
    return true;
}

void tpt_spool_clear(TptSpool *spool)
{
    if (spool->spilled > 0)
        close(spool->file);
    spool->spilled = 0;
    tpt_buffer_clear(&spool->recent);
}
