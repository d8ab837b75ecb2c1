/* What libpq needs to reach the server of a logon. */
#pragma once

#include "tpt/postgres/servers.h"

typedef struct {
    TptList keywords; /* Parallel lists that end with NULL. A later entry wins. */
    TptList values;
    bool local;
} TptAddress;

/* Starts a local cluster if that is the target. Any thread. */
bool tpt_servers_find(TptServers *servers, TptArena *arena, const TptLogon *logon,
                      TptAddress *address, GError **error);
const TptSettings *tpt_servers_settings(const TptServers *servers);
