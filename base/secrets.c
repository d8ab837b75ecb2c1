/*
 * Finds passwords in source text without parsing it, because the text that diagnostics show is
 * exactly the text that did not parse. Whatever follows a name like a password's is secret: one
 * well-formed value or, failing that, the rest of the line.
 */
#include "secrets.h"

#include <pthread.h>
#include <string.h>

#define SECRET_NAME                                                                                \
    "(?:pas+w\\w{0,4}|pwd|\\b(?:pw|pass|secret)\\b|userpa\\w*|LogonMechData|ConnectString|"        \
    "AccessModuleInitStr|"                                                                         \
    "^[ \\t]*\\.LOGON\\b[^,\\n]*,)"
#define GAP "(?:[\\s=]|/\\*.*?\\*/)*+"
#define STRING "'(?:[^'\\n]|'')*+'"
#define WELL_FORMED_VALUE                                                                          \
    STRING "(?:\\s*\\|\\|\\s*(?:" STRING "|@\\w+))*+(?=[ \\t]*(?:$|\\r|[,)]\\s|\\);|,\\w+[ =]))"

/* A value may stand some lines after its name. */
enum { REACH = 4096 };

static GRegex *secret_values;
static GRegex *variable_names;

static void compile_patterns(void)
{
    GRegexCompileFlags flags = G_REGEX_CASELESS | G_REGEX_MULTILINE | G_REGEX_RAW;

    secret_values =
        g_regex_new(SECRET_NAME GAP "(?![,)])(" WELL_FORMED_VALUE "|[^\\n]+)", flags, 0, NULL);
    variable_names = g_regex_new("(^[ \\t,]*\\w+[ \\t]*=[ \\t]*)", flags, 0, NULL);
}

char *tpt_find_secrets(const TptSource *source, uint32_t from, uint32_t to)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    uint32_t start = from > REACH ? from - REACH : 0;
    uint32_t end = MIN(source->size, to + REACH);
    /* Among job variables, all is secret but the name that starts a line. */
    bool usual = source->holds_values;
    char *secret = memset(g_malloc(to - from + 1), usual, to - from + 1);
    g_autoptr(GMatchInfo) match = NULL;

    pthread_once(&once, compile_patterns);
    g_regex_match_full(usual ? variable_names : secret_values, source->text, end, (int)start, 0,
                       &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int first = 0;
        int last = 0;

        g_match_info_fetch_pos(match, 1, &first, &last);
        for (uint32_t i = MAX((uint32_t)first, from); i < MIN((uint32_t)last, to); i++)
            secret[i - from] = (char)!usual;
    }
    return secret;
}
