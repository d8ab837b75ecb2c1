#include "tbuild_options.h"

#include <string.h>

#include "tpt/base/error.h"
#include "tpt/base/strings.h"

void tpt_build_options_clear(TptBuildOptions *options)
{
    g_free(options->script);
    g_free(options->job_name);
    tpt_common_options_clear(&options->common);
    g_free(options->log_directory);
    g_free(options->checkpoint_directory);
    g_strfreev(options->ignored);
    tpt_variable_options_clear(&options->variables);
    g_free(options->start_step);
    g_free(options->encoding);
    g_strfreev(options->allowed);
    g_strfreev(options->bare);
}

static bool name_encoding(char **encoding, GError **error)
{
    static const char *const names[] = {NULL, NULL, "UTF-16", "UTF-16LE", "UTF-16BE"};
    g_autoptr(GString) typed = g_string_new(*encoding);

    g_string_replace(typed, "-", "", 0);

    int index = tpt_choice_index("ASCII|UTF8|UTF16|UTF16LE|UTF16BE", typed->str);
    g_free(*encoding);
    *encoding = g_strdup(names[MAX(index, 0)]);
    return index >= 0 || tpt_fail_usage(error, "-e takes UTF8, UTF16, UTF16LE or UTF16BE");
}

bool tpt_build_options_parse(TptBuildOptions *options, char **argv, GError **error)
{
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionArg texts = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionArg flag = G_OPTION_ARG_NONE;
    const GOptionEntry entries[] = {
        {"file", 'f', 0, text, &options->script, "The job script", "FILE"},
        {"job-name", 'j', 0, text, &options->job_name, "The job's name; by default yours", "NAME"},
        {"check", 0, 0, flag, &options->check, "Check the script, and run nothing"},
        {"log-directory", 'L', 0, text, &options->log_directory, "Where the job log goes", "DIR"},
        TPT_VARIABLE_ENTRIES(&options->variables),
        {"start-step", 's', 0, text, &options->start_step, "Start at this step, by name or number",
         "STEP"},
        {"no-stop", 'n', 0, flag, &options->goes_on, "Go on after a step that failed"},
        {"encoding", 'e', 0, text, &options->encoding,
         "The script's: UTF8, UTF16, UTF16LE or UTF16BE", "NAME"},
        {"allow", 0, 0, texts, &options->allowed, "Silence these rules", "RULE,..."},
        /* TPT's options for tuning, tracing and restarts, which leave a job's result as it is. */
        {"private-logs", 'o', G_OPTION_FLAG_HIDDEN, flag, &options->unused},
        {"log-destination", 'S', G_OPTION_FLAG_HIDDEN, texts, &options->ignored},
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
    if (options->encoding != NULL && !name_encoding(&options->encoding, error))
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
