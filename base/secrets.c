/*
 * Finds passwords in source text without parsing it, because the text that diagnostics show is
 * exactly the text that did not parse. Whatever follows a name like a password's is secret: one
 * well-formed value or, failing that, the rest of the line.
 */
#include "secrets.h"

#include <string.h>

#define SECRET_NAME                                                                                \
    "(?:pas+w\\w{0,4}|pwd|userpa\\w*|LogonMechData|ConnectString|AccessModuleInitStr|"             \
    "^[ \\t]*\\.LOGON\\b[^,\\n]*,)"
#define GAP "(?:[\\s=]|/\\*.*?\\*/)*+"
#define STRING "'(?:[^'\\n]|'')*+'"
#define WELL_FORMED_VALUE                                                                          \
    STRING "(?:\\s*\\|\\|\\s*(?:" STRING "|@\\w+))*+(?=[ \\t]*(?:$|\\r|[,)]\\s|\\);|,\\w+[ =]))"

/* A value may stand some lines after its name. */
enum { REACH = 4096 };

char *tpt_find_secrets(const TptSource *source, uint32_t from, uint32_t to)
{
    static const char pattern[] = SECRET_NAME GAP "(?![,)])(" WELL_FORMED_VALUE "|[^\\n]+)";
    uint32_t start = from > REACH ? from - REACH : 0;
    uint32_t end = MIN(source->size, to + REACH);
    char *secret = g_malloc0(to - from + 1);
    g_autoptr(GRegex) regex =
        g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    g_regex_match_full(regex, source->text, end, (int)start, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int first = 0;
        int last = 0;

        g_match_info_fetch_pos(match, 1, &first, &last);
        for (uint32_t i = MAX((uint32_t)first, from); i < MIN((uint32_t)last, to); i++)
            secret[i - from] = true;
    }
    return secret;
}
