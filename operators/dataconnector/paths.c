#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

#include "connector.h"
#include "tpt/base/strings.h"

static gboolean replace_variable(const GMatchInfo *match, GString *result, gpointer unused)
{
    g_autofree char *whole = g_match_info_fetch(match, 0);
    g_autofree char *name = g_match_info_fetch(match, 1);
    const char *value = g_getenv(name);

    (void)unused;
    g_string_append(result, value != NULL ? value : whole);
    return FALSE;
}

static const char *expanded(const TptOperator *op, const char *attribute)
{
    const char *text = tpt_attribute_text(op->plan, attribute);

    if (text == NULL || strchr(text, '$') == NULL)
        return text;

    g_autoptr(GRegex) variable = g_regex_new("\\$(?|(\\w+)|\\{(\\w+)\\})", G_REGEX_RAW, 0, NULL);
    return tpt_arena_take(
        op->arena, g_regex_replace_eval(variable, text, -1, 0, 0, replace_variable, NULL, NULL));
}

const char *tpt_dataconnector_path(const TptOperator *op, const char *attribute)
{
    const char *directory = expanded(op, "DirectoryPath");
    const char *name = expanded(op, attribute);

    if (name == NULL || directory == NULL || g_path_is_absolute(name))
        return name;
    return tpt_arena_take(op->arena, g_build_filename(directory, name, NULL));
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

bool tpt_dataconnector_find_files(const TptOperator *op, TptList *paths, GError **error)
{
    const char *path = tpt_dataconnector_path(op, "FileName");

    if (access(path, F_OK) == 0) {
        tpt_list_add(op->arena, paths, path);
        return true;
    }

    int cause = errno;
    g_autofree char *directory = g_path_get_dirname(path);
    const char *wanted = strrchr(path, '/') != NULL ? strrchr(path, '/') + 1 : path;
    bool wildcard = strpbrk(wanted, "*?") != NULL;
    g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);

    /* Jobs that were written on Windows often have a file's name in another letter case. */
    for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        if (wildcard ? (*name == '.' && *wanted != '.') || fnmatch(wanted, name, FNM_NOESCAPE) != 0
                     : !tpt_same_name(wanted, name))
            continue;

        const char *found = tpt_arena_printf(op->arena, "%.*s%s", (int)(wanted - path), path, name);
        if (!g_file_test(found, G_FILE_TEST_IS_DIR))
            tpt_list_add(op->arena, paths, found);
    }
    if (paths->count > 1)
        qsort(paths->items, paths->count, sizeof *paths->items, compare_paths);
    if (wildcard ? listing != NULL : paths->count == 1)
        return true;
    return tpt_fail(error, "cannot open \"%s\": %s", path, g_strerror(cause));
}
