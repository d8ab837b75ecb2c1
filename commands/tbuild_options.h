#pragma once

#include "arguments.h"
#include "variables.h"

typedef struct {
    TptCommonOptions common;
    TptVariableOptions variables;
    char *script;
    char *job_name;
    char *log_directory;
    char *checkpoint_directory;
    char *start_step;
    char *encoding; /* As tpt_source_read_as() takes it. */
    char **allowed;
    char **ignored;
    char **bare;
    gboolean check;
    gboolean goes_on;
    gboolean unused;
} TptBuildOptions;

bool tpt_build_options_parse(TptBuildOptions *options, char **argv, GError **error);
void tpt_build_options_clear(TptBuildOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TptBuildOptions, tpt_build_options_clear)
