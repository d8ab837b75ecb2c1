#include "tpt/types/charset.h"

#include "tpt/base/strings.h"

static const TptCharset charsets[] = {
    {"UTF8|UTF-8", NULL},
    /* Teradata passes the bytes above 127 of an ASCII session as its Latin set. */
    {"ASCII|LATIN1252_0A|LATIN1252_3A0", "CP1252"},
    {"LATIN1_0A", "ISO-8859-1"},
    {"LATIN9_0A", "ISO-8859-15"},
    {"LATIN1250_1A0", "CP1250"},
    {"CYRILLIC1251_2A0", "CP1251"},
    {"LATIN1254_7A0", "CP1254"},
    {"ARABIC1256_6A0", "CP1256"},
    {"THAI874_4A0", "CP874"},
};

const TptCharset *tpt_charset_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(charsets); i++) {
        if (tpt_choice_index(charsets[i].names, name) >= 0)
            return &charsets[i];
    }
    return NULL;
}
