/* Finds the PostgreSQL server that stands in for a TdpId. */
#pragma once

#include "tpt/base/arena.h"
#include "tpt/base/settings.h"

/* As a script has it. Any of the strings may be NULL. */
typedef struct {
    const char *tdpid;
    const char *user;
    const char *password;
    const char *working_database;
    bool require_tls;
} TptLogon;

typedef struct TptServers TptServers;

/* `targets` holds the values of --connect, ends with NULL, and may be NULL. */
TptServers *tpt_servers_new(const char *const *targets, bool local, const TptSettings *settings,
                            GError **error);
/* Stops the local clusters that no other command is using. Close the sessions first. */
void tpt_servers_free(TptServers *servers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TptServers, tpt_servers_free)

/* Refuses a job whose different TdpIds would all fall on one catch-all target. */
bool tpt_servers_check_distinct(const TptServers *servers, TptList tdpids, GError **error);
