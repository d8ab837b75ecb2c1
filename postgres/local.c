/*
 *     DIR/format         "1": the version of this layout
 *     DIR/users.lock     shared by each command that uses the server; exclusive while it stops
 *     DIR/start.lock     exclusive while a command creates or starts it
 *     DIR/server/        data/, log and the socket
 *
 * PostgreSQL refuses to run as root, so root's server runs as another user, who may be unable to
 * walk the path to DIR. The server is therefore given DIR/server as an open descriptor, and knows
 * it as /proc/self/fd/N. That also keeps the socket's path short however deep DIR is.
 *
 * Each command leaves a watcher that waits for users.lock, and stops the server if the command was
 * killed before it could.
 */
#include "local.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <glob.h>
#include <grp.h>
#include <libpq-fe.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tpt/base/arena.h"
#include "tpt/base/error.h"

#define FORMAT_VERSION "1\n"
#define SERVER_DESCRIPTOR 9
#define SERVER_PATH "/proc/self/fd/" G_STRINGIFY(SERVER_DESCRIPTOR)

static const char data_path[] = SERVER_PATH "/data";

struct TptLocal {
    TptArena *arena;
    const char *directory;
    const char *programs;
    const char *connection_string;
    int users_lock;
    int server;
    GPid watcher;
    bool switches_user;
    uid_t uid;
    gid_t gid;
};

static const char *path_in(const TptLocal *local, const char *name)
{
    return tpt_arena_printf(local->arena, "%s/%s", local->directory, name);
}

static const char *read_small_file(const TptLocal *local, const char *name)
{
    char *content = NULL;

    g_file_get_contents(path_in(local, name), &content, NULL, NULL);
    return tpt_arena_take(local->arena, content);
}

/* An existing cluster opens only with the major version that made it. */
static bool find_programs(TptLocal *local, GError **error)
{
    char *version = (char *)read_small_file(local, "server/data/PG_VERSION");
    const char *wanted = version == NULL ? "*" : g_strstrip(version);
    const char *newest = NULL;
    glob_t found = {0};

    glob(tpt_arena_printf(local->arena, "/usr/lib/postgresql/%s/bin/initdb", wanted), 0, NULL,
         &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        if (newest == NULL || strverscmp(found.gl_pathv[i], newest) > 0)
            newest = tpt_arena_strdup(local->arena, found.gl_pathv[i]);
    }
    globfree(&found);
    if (newest == NULL)
        newest = tpt_arena_take(local->arena, g_find_program_in_path("initdb"));
    if (newest == NULL)
        return tpt_fail(error, "the server programs of PostgreSQL %s are not installed",
                        version == NULL ? "15 or later" : wanted);
    local->programs = tpt_arena_take(local->arena, g_path_get_dirname(newest));
    return true;
}

static void prepare_child(gpointer data)
{
    const TptLocal *local = data;

    /* A signal to the terminal's foreground job must not reach the shared server. */
    setsid();
    if (local->switches_user &&
        (setgroups(0, NULL) != 0 || setgid(local->gid) != 0 || setuid(local->uid) != 0))
        _exit(EXIT_FAILURE);
}

static bool spawn(TptLocal *local, const char *const *arguments, int input, GPid *child,
                  GError **error)
{
    static const char *const environment[] = {"PATH=/usr/bin:/bin", "LC_ALL=C.UTF-8", NULL};
    int log = openat(local->server, "commands.log",
                     O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0600);
    bool started = g_spawn_async_with_pipes_and_fds(
        "/", arguments, environment, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH, prepare_child,
        local, input, log, log, &local->server, &(int){SERVER_DESCRIPTOR}, 1, child, NULL, NULL,
        NULL, error);

    close(log);
    return started;
}

static const char *program(const TptLocal *local, const char *name)
{
    return tpt_arena_printf(local->arena, "%s/%s", local->programs, name);
}

static bool run(TptLocal *local, const char *const *arguments, GError **error)
{
    GPid child = 0;
    int status = 0;

    if (!spawn(local, arguments, -1, &child, error))
        return false;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status == 0 ||
           tpt_fail(error, "%s failed; see the logs in %s", arguments[0], path_in(local, "server"));
}

#define RUN(local, error, name, ...)                                                               \
    run(local, (const char *const[]){program(local, name), __VA_ARGS__, NULL}, error)
#define STOP_ARGUMENTS "stop", "-D", data_path, "--mode=fast"

static int take_lock(const TptLocal *local, const char *name, int operation, GError **error)
{
    int file = open(path_in(local, name), O_RDWR | O_CREAT | O_CLOEXEC, 0600);

    if (file < 0 || flock(file, operation) != 0) {
        tpt_fail_errno(error, "cannot lock \"%s\"", path_in(local, name));
        if (file >= 0)
            close(file);
        return -1;
    }
    return file;
}

static bool start_watcher(TptLocal *local, GError **error)
{
    /* The lock arrives as standard input, as the watcher's user may be unable to open it. */
    const char *const arguments[] = {
        "sh",           "-c", "flock 0 && exec \"$@\"", "pgtpt-watcher", program(local, "pg_ctl"),
        STOP_ARGUMENTS, NULL};
    int lock = open(path_in(local, "users.lock"), O_RDWR | O_CLOEXEC);
    bool started = spawn(local, arguments, lock, &local->watcher, error);

    close(lock);
    return started;
}

static bool holds_only_our_files(const TptLocal *local)
{
    g_autoptr(GDir) listing = g_dir_open(local->directory, 0, NULL);
    const char *name = NULL;

    while (listing != NULL && (name = g_dir_read_name(listing)) != NULL) {
        if (!g_str_has_prefix(name, "format"))
            return false;
    }
    return true;
}

static bool claim_directory(const TptLocal *local, GError **error)
{
    if (g_mkdir_with_parents(local->directory, 0700) != 0)
        return tpt_fail_errno(error, "cannot create the directory");

    /* In this order, because a concurrent command writes the format before anything else. */
    bool unused = holds_only_our_files(local);
    const char *format = read_small_file(local, "format");

    if (format != NULL)
        return strcmp(format, FORMAT_VERSION) == 0 ||
               tpt_fail(error, "it was made by a later version of pgtpt");
    if (!unused)
        return tpt_fail(error, "the directory holds other files, or belongs to another user; name "
                               "an empty or new one");
    if (g_chmod(local->directory, 0700) != 0)
        return tpt_fail_errno(error, "cannot make the directory private");
    return g_file_set_contents(path_in(local, "format"), FORMAT_VERSION, -1, error);
}

static bool open_server_directory(TptLocal *local, GError **error)
{
    const char *path = path_in(local, "server");

    g_mkdir(path, 0700);
    local->server = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC | O_NOFOLLOW);
    if (local->server < 0)
        return tpt_fail_errno(error, "cannot open \"%s\"", path);
    /* Every setting is explicit, so that no PG variable can redirect or break the connection. */
    local->connection_string = tpt_arena_printf(
        local->arena,
        "host=/proc/self/fd/%d port=5432 user=tpt dbname=postgres target_session_attrs=any",
        local->server);
    if (geteuid() != 0)
        return true;

    const struct passwd *account = getpwnam("postgres");
    account = account != NULL ? account : getpwnam("nobody");
    if (account == NULL)
        return tpt_fail(error, "there is no user \"postgres\" for the server to run as");
    local->switches_user = true;
    local->uid = account->pw_uid;
    local->gid = account->pw_gid;
    return fchown(local->server, local->uid, local->gid) == 0 ||
           tpt_fail_errno(error, "cannot give \"%s\" to the server's user", path);
}

/* Made under another name, so that an interrupted attempt is never taken for a cluster. */
static bool create_cluster(TptLocal *local, GError **error)
{
    const char *name = tpt_arena_printf(local->arena, "new-%08x", g_random_int());

    if (!RUN(local, error, "initdb", "-D", tpt_arena_printf(local->arena, SERVER_PATH "/%s", name),
             "--username=tpt", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8"))
        return false;
    return renameat(local->server, name, local->server, "data") == 0 ||
           tpt_fail_errno(error, "cannot rename the new cluster");
}

static bool ensure_running(TptLocal *local, GError **error)
{
    if (PQping(local->connection_string) == PQPING_OK)
        return true;
    if (faccessat(local->server, "data", F_OK, 0) != 0 && !create_cluster(local, error))
        return false;
    /* A killed command may have left the server halfway up or down. */
    if (faccessat(local->server, "data/postmaster.pid", F_OK, 0) == 0 &&
        PQping(local->connection_string) == PQPING_REJECT)
        RUN(local, NULL, "pg_ctl", STOP_ARGUMENTS);
    return RUN(local, error, "pg_ctl", "start", "-D", data_path, "--timeout=600",
               ("--log=" SERVER_PATH "/server.log"), "-o",
               ("-p 5432 -c listen_addresses= -k " SERVER_PATH));
}

static bool start(TptLocal *local, GError **error)
{
    if (!claim_directory(local, error) || !open_server_directory(local, error) ||
        !find_programs(local, error))
        return false;
    local->users_lock = take_lock(local, "users.lock", LOCK_SH, error);
    if (local->users_lock < 0 || !start_watcher(local, error))
        return false;

    int start_lock = take_lock(local, "start.lock", LOCK_EX, error);
    if (start_lock < 0)
        return false;

    bool running = ensure_running(local, error);
    close(start_lock);
    return running;
}

TptLocal *tpt_local_acquire(const char *directory, GError **error)
{
    TptArena *arena = tpt_arena_new();
    TptLocal *local = TPT_BOX(arena, TptLocal, .arena = arena, .users_lock = -1, .server = -1,
                              .directory = tpt_arena_strdup(arena, directory));

    if (start(local, error))
        return local;
    g_prefix_error(error, "cannot start the local server in \"%s\": ", directory);
    tpt_local_release(local);
    return NULL;
}

void tpt_local_release(TptLocal *local)
{
    if (local->watcher != 0) {
        /* While we hold the lock the watcher is only waiting, so it is safe to end. */
        kill(-local->watcher, SIGKILL);
        waitpid(local->watcher, NULL, 0);
        if (flock(local->users_lock, LOCK_EX | LOCK_NB) == 0 &&
            PQping(local->connection_string) != PQPING_NO_RESPONSE)
            RUN(local, NULL, "pg_ctl", STOP_ARGUMENTS);
    }
    if (local->users_lock >= 0)
        close(local->users_lock);
    if (local->server >= 0)
        close(local->server);
    tpt_arena_free(local->arena);
}

const char *tpt_local_connection_string(const TptLocal *local)
{
    return local->connection_string;
}
