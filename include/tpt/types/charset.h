/* The character sets that a job's data may be in. Inside the program all text is UTF-8. */
#pragma once

typedef struct {
    const char *names;      /* Teradata's, separated by |. */
    const char *iconv_name; /* NULL for UTF-8. The others have one byte for each character. */
} TptCharset;

/* NULL if it is not one that we support. */
const TptCharset *tpt_charset_find(const char *name);
