/* Where bytes go. Until an output is committed, a regular file keeps its earlier content. */
#pragma once

#include "tpt/base/cancel.h"

typedef struct TptOutput TptOutput;

/* Waits for the reader of a named pipe. */
TptOutput *tpt_output_open(const char *path, bool append, TptCancel *cancel, GError **error);
bool tpt_output_write(TptOutput *output, const char *bytes, size_t size, GError **error);
bool tpt_output_commit(TptOutput *output, GError **error);
/* Takes back what was not committed, where the kind of file allows it. */
void tpt_output_free(TptOutput *output);
