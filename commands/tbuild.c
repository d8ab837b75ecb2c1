#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "tbuild_options.h"
#include "tpt/base/strings.h"
#include "tpt/checker/checker.h"
#include "tpt/operators/operators.h"
#include "tpt/postgres/servers.h"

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

    job->cancel = interruption = tpt_cancel_new(NULL);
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

/* Without a log, to standard output alone. */
static void say(TptLog *log, const char *text)
{
    if (log != NULL)
        tpt_log_line(log, "%s", text);
    else
        puts(text);
}

/* Returns whether the job can go on. */
static bool report_findings(const TptDiagnostics *diagnostics, TptLog *log)
{
    g_autofree char *findings = tpt_diagnostics_render(diagnostics);
    g_autofree char *first_error = tpt_diagnostics_first_error(diagnostics);

    if (*findings != '\0')
        say(log, g_strchomp(findings));
    if (first_error == NULL)
        return true;
    say(log, "Compilation failed due to errors. Execution Plan was not generated.\n"
             "Job script compilation failed.\n"
             "Job terminated with status 8.");
    if (!isatty(STDOUT_FILENO))
        summarise(first_error);
    return false;
}

static bool find_step(const TptPlan *plan, const char *wanted, size_t *index, GError **error)
{
    guint64 number = 0;

    if (g_ascii_string_to_unsigned(wanted, 10, 1, plan->steps.count, &number, NULL)) {
        *index = number - 1;
        return true;
    }
    for (*index = 0; *index < plan->steps.count; ++*index) {
        if (tpt_same_name(((const TptPlanStep *)plan->steps.items[*index])->name, wanted))
            return true;
    }
    return tpt_fail_usage(error, "the job has no step \"%s\"", wanted);
}

static TptExit compile_and_run(const TptBuildOptions *options, TptJob *job, GError **error)
{
    /* It holds a check's sessions, which must close before a local server stops. */
    g_autoptr(TptArena) arena = tpt_arena_new();
    TptDiagnostics diagnostics = {.arena = arena};
    TptCheckOptions checks = {options->check ? TPT_CHECK_AS_RUN : TPT_CHECK_TO_RUN,
                              job->settings,
                              {.encoding = options->encoding}};

    checks.environment.variables =
        tpt_read_variables(&options->variables, job->settings, &diagnostics, error);
    for (char **names = options->allowed; names != NULL && *names != NULL && *error == NULL;
         names++)
        tpt_rules_parse(*names, &checks.allowed, error);

    const TptSource *source =
        *error == NULL ? tpt_source_read_as(arena, options->script, options->encoding, error)
                       : NULL;
    if (source == NULL)
        return TPT_EXIT_USAGE;

    g_autoptr(TptLog) log =
        options->check ? NULL : tpt_log_open(job->settings->log_directory, job->name, error);
    if (*error != NULL)
        return TPT_EXIT_FATAL;
    if (log != NULL)
        announce(log, job->settings);
    checks.environment.job_id =
        log != NULL ? tpt_log_job_id(log) : tpt_arena_printf(arena, "%s-1", job->name);
    if (options->check && tpt_names_a_server(&options->common))
        checks.connector = tpt_connector_new(arena, job->servers, NULL);
    job->log = log;
    job->plan = diagnostics.errors == 0 ? tpt_check_script(source, checks, &diagnostics) : NULL;
    if (!report_findings(&diagnostics, log) || job->plan == NULL ||
        !tpt_servers_check_distinct(job->servers, tpt_plan_tdpids(arena, job->plan), error) ||
        (options->start_step != NULL &&
         !find_step(job->plan, options->start_step, &job->first_step, error)))
        return TPT_EXIT_USAGE;
    job->warned = options->start_step != NULL && job->first_step == 0;
    if (job->warned)
        say(log, "warning: -s names the first step, so no step is skipped");
    return options->check ? TPT_EXIT_OK : run_job(job);
}

static TptExit build(const TptBuildOptions *options, GError **error)
{
    g_autoptr(TptArena) arena = tpt_arena_new();
    TptSettings *settings = tpt_settings_load(arena, options->common.settings_file, error);

    if (settings == NULL)
        return TPT_EXIT_USAGE;
    if (options->log_directory != NULL)
        settings->log_directory = options->log_directory;
    if (options->checkpoint_directory != NULL)
        settings->checkpoint_directory = options->checkpoint_directory;

    g_autoptr(TptServers) servers = tpt_servers_new((const char *const *)options->common.targets,
                                                    options->common.local, settings, error);
    TptJob job = {options->job_name,  .settings = settings,         .classes = tpt_operator_classes,
                  .servers = servers, .connect = tpt_connector_new, .goes_on = options->goes_on};

    return servers != NULL ? compile_and_run(options, &job, error) : TPT_EXIT_USAGE;
}

int main(int argc, char **argv)
{
    g_auto(TptBuildOptions) options = {0};
    g_autoptr(GError) error = NULL;

    (void)argc;
    if (!tpt_build_options_parse(&options, argv, &error))
        return (int)fail_early(error);
    if (options.common.version) {
        puts("tbuild (pgtpt) " TPT_VERSION);
        return TPT_EXIT_OK;
    }

    TptExit status = build(&options, &error);
    return (int)(error != NULL ? fail_early(error) : status);
}
