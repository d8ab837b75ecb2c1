#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "arguments.h"
#include "tpt/checker/checker.h"
#include "tpt/operators/operators.h"
#include "tpt/postgres/servers.h"

typedef struct {
    TptCommonOptions common;
    char *script;
    char *job_name;
    char *log_directory;
    char *checkpoint_directory;
    char **ignored;
    char **unsupported;
    char **bare;
    gboolean check;
    gboolean goes_on;
    gboolean unused;
} Options;

static void clear_options(Options *options)
{
    g_free(options->script);
    g_free(options->job_name);
    tpt_common_options_clear(&options->common);
    g_free(options->log_directory);
    g_free(options->checkpoint_directory);
    g_strfreev(options->ignored);
    g_strfreev(options->unsupported);
    g_strfreev(options->bare);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, clear_options)

static bool parse_options(Options *options, char **argv, GError **error)
{
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionArg texts = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionArg flag = G_OPTION_ARG_NONE;
    const GOptionEntry entries[] = {
        {"file", 'f', 0, text, &options->script, "The job script", "FILE"},
        {"job-name", 'j', 0, text, &options->job_name, "The job's name; by default yours", "NAME"},
        {"check", 0, 0, flag, &options->check, "Check the script, and run nothing"},
        {"log-directory", 'L', 0, text, &options->log_directory, "Where the job log goes", "DIR"},
        /* TPT's options that would change what a job does. */
        {"variables", 'u', G_OPTION_FLAG_HIDDEN, texts, &options->unsupported},
        {"variable-file", 'v', G_OPTION_FLAG_HIDDEN, texts, &options->unsupported},
        {"start-step", 's', G_OPTION_FLAG_HIDDEN, texts, &options->unsupported},
        {"encoding", 'e', G_OPTION_FLAG_HIDDEN, texts, &options->unsupported},
        {"no-stop", 'n', G_OPTION_FLAG_HIDDEN, flag, &options->goes_on},
        /* Those for tuning, tracing and restarts, which leave its result as it is. */
        {"checkpoint-interval", 'z', G_OPTION_FLAG_HIDDEN, texts, &options->ignored},
        {"restarts", 'R', G_OPTION_FLAG_HIDDEN, texts, &options->ignored},
        {"restart-wait", 'w', G_OPTION_FLAG_HIDDEN, texts, &options->ignored},
        {"latency", 'l', G_OPTION_FLAG_HIDDEN, texts, &options->ignored},
        {"shared-memory", 'h', G_OPTION_FLAG_HIDDEN, texts, &options->ignored},
        {"start-timeout", 'W', G_OPTION_FLAG_HIDDEN, texts, &options->ignored},
        {"debug", 'd', G_OPTION_FLAG_HIDDEN, flag, &options->unused},
        {"trace", 't', G_OPTION_FLAG_HIDDEN, flag, &options->unused},
        {"cycle", 'C', G_OPTION_FLAG_HIDDEN, flag, &options->unused},
        {"checkpoint-directory", 'r', G_OPTION_FLAG_HIDDEN, text, &options->checkpoint_directory},
        {G_OPTION_REMAINING, 0, 0, texts, &options->bare, NULL, "[JOB_NAME]"},
        {NULL},
    };

    if (!tpt_parse_arguments(argv, "tbuild",
                             "Runs a Teradata Parallel Transporter job script on PostgreSQL.",
                             entries, &options->common, error))
        return false;
    if (options->bare != NULL && (options->bare[1] != NULL || options->job_name != NULL))
        return tpt_fail_usage(error, "a job has only one name; see tbuild --help");
    if (options->job_name == NULL)
        options->job_name = g_strdup(options->bare != NULL ? options->bare[0] : g_get_user_name());
    if (*options->job_name == '\0' || strchr(options->job_name, '/') != NULL)
        return tpt_fail_usage(error,
                              "a job's name cannot be empty or hold a slash; -f names the script");
    return options->script != NULL || options->common.version ||
           tpt_fail_usage(error, "name the job script with -f; see tbuild --help");
}

/* Callers read the log on standard output, or this one line on standard error. */
static void summarise(const char *line)
{
    g_autofree char *valid = g_utf8_make_valid(line, -1);

    fprintf(stderr, "tbuild: %s\n", valid);
}

static TptExit fail_early(const GError *error)
{
    g_autofree char *line = g_strconcat("error: ", error->message, NULL);
    g_autofree char *valid = g_utf8_make_valid(line, -1);

    if (!isatty(STDOUT_FILENO))
        printf("%s\nJob terminated with status %d.\n", valid, tpt_error_exit(error));
    summarise(line);
    return tpt_error_exit(error);
}

static TptCancel *interruption;

static void interrupt(int signal_number)
{
    (void)signal_number;
    tpt_cancel_request(interruption);
}

static TptExit run_job(TptJob *job)
{
    /* A second signal ends the program at once. */
    struct sigaction action = {.sa_handler = interrupt,
                               .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    g_autofree char *summary = NULL;

    job->cancel = interruption = tpt_cancel_new();
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
    /* Keeps freed batches for reuse; otherwise each would be mapped and faulted in anew. */
    mallopt(M_MMAP_THRESHOLD, 2 * 1024 * 1024);
    mallopt(M_TRIM_THRESHOLD, 32 * 1024 * 1024);

    TptExit status = tpt_job_run(job, &summary);
    if (summary != NULL && !isatty(STDOUT_FILENO))
        summarise(summary);
    return status;
}

static void announce(TptLog *log, const TptSettings *settings)
{
    tpt_log_line(log, "Teradata Parallel Transporter Version " TPT_CONSOLE_VERSION " 64-Bit");
    TPT_EACH (const char, path, settings->files)
        tpt_log_line(log, "The global configuration file '%s' is used.", path);
    tpt_log_line(log, "  Log Directory: %s", settings->log_directory);
    tpt_log_line(log, "  Checkpoint Directory: %s\n", settings->checkpoint_directory);
    tpt_log_line(log, "Job log: %s", tpt_log_path(log));
    tpt_log_line(log, "Job id is %s, running on %s", tpt_log_job_id(log), g_get_host_name());
}

/* Prints the findings. After an error, returns NULL. */
static const TptPlan *compile(TptArena *arena, const TptSource *source, const TptSettings *settings)
{
    TptDiagnostics diagnostics = {.arena = arena};
    const TptPlan *plan = tpt_check_script(arena, source, settings, &diagnostics);
    g_autofree char *findings = tpt_diagnostics_render(&diagnostics);
    g_autofree char *valid = g_utf8_make_valid(findings, -1);

    fputs(valid, stdout);
    if (plan != NULL)
        return plan;
    puts("Compilation failed due to errors. Execution Plan was not generated.\n"
         "Job script compilation failed.\n"
         "Job terminated with status 8.");

    g_auto(GStrv) lines = g_strsplit(findings, "\n", -1);
    char **first = lines;
    while (first[1] != NULL && strstr(*first, ": error: ") == NULL)
        first++;
    if (!isatty(STDOUT_FILENO))
        summarise(*first);
    return NULL;
}

static TptExit build(const Options *options, GError **error)
{
    g_autoptr(TptArena) arena = tpt_arena_new();
    TptSettings *settings = tpt_settings_load(arena, options->common.settings_file, error);
    const TptSource *source =
        settings != NULL ? tpt_source_read(arena, options->script, error) : NULL;
    const TptPlan *plan = source != NULL ? compile(arena, source, settings) : NULL;

    if (plan == NULL)
        return TPT_EXIT_USAGE;
    if (options->log_directory != NULL)
        settings->log_directory = options->log_directory;
    if (options->checkpoint_directory != NULL)
        settings->checkpoint_directory = options->checkpoint_directory;

    g_autoptr(TptServers) servers = tpt_servers_new((const char *const *)options->common.targets,
                                                    options->common.local, settings, error);
    if (servers == NULL ||
        !tpt_servers_check_distinct(servers, tpt_plan_tdpids(arena, plan), error))
        return TPT_EXIT_USAGE;
    if (options->check)
        return TPT_EXIT_OK;

    g_autoptr(TptLog) log = tpt_log_open(settings->log_directory, options->job_name, error);
    if (log == NULL)
        return TPT_EXIT_FATAL;
    announce(log, settings);
    return run_job(&(TptJob){options->job_name, plan, settings, log,
                             .classes = tpt_operator_classes, .servers = servers});
}

int main(int argc, char **argv)
{
    g_auto(Options) options = {0};
    g_autoptr(GError) error = NULL;

    (void)argc;
    if (!parse_options(&options, argv, &error))
        return (int)fail_early(error);
    if (options.common.version) {
        puts("tbuild (pgtpt) " TPT_VERSION);
        return TPT_EXIT_OK;
    }

    TptExit status = build(&options, &error);
    return (int)(error != NULL ? fail_early(error) : status);
}
