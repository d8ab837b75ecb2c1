/* A private PostgreSQL cluster in a directory, started on demand and stopped when unused. */
#pragma once

#include <glib.h>

typedef struct TptLocal TptLocal;

/* Creates and starts the cluster as needed. Other commands may hold it at the same time. */
TptLocal *tpt_local_acquire(const char *directory, GError **error);
/* Stops the server unless another command holds it. */
void tpt_local_release(TptLocal *local);
const char *tpt_local_connection_string(const TptLocal *local);
