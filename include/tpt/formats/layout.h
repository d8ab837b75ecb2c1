/* How rows are laid out in a file. Threads may share a layout. */
#pragma once

#include "tpt/base/settings.h"
#include "tpt/types/batch.h"
#include "tpt/types/charset.h"

#define TPT_MAX_RECORD_SIZE ((size_t)4 * 1024 * 1024)

/* These three follow the order of their attribute's choices. */
typedef enum {
    TPT_DELIMITED,
    TPT_TEXT,
    TPT_BINARY,
    TPT_BINARY4,
    TPT_FORMATTED,
    TPT_FORMATTED4,
    TPT_UNFORMATTED,
} TptFormat;
typedef enum { TPT_QUOTES_NO, TPT_QUOTES_YES, TPT_QUOTES_OPTIONAL } TptQuoting;
typedef enum { TPT_REFUSE, TPT_ACCEPT_AND_LOG, TPT_ACCEPT } TptTolerance;

/* Bytes that mean something in a delimited file. A length of 0 is a mark that is not in use. */
typedef struct {
    const char *bytes;
    size_t length;
} TptMark;

typedef struct {
    TptFormat format;
    const TptSchema *schema;
    const TptCharset *charset;
    const TptSettings *settings;
    bool indicators;

    /* The rest is for TPT_DELIMITED. No mark holds a line end. */
    TptMark delimiter;
    TptMark escape;
    TptQuoting quoting;
    TptMark open_quote;
    TptMark close_quote;
    TptMark quote_escape;
    bool append_delimiter;
    TptTolerance excess_columns;
    TptTolerance missing_columns;
    TptTolerance long_values;
    bool empty_is_null;
    bool trim_leading;
    bool trim_trailing;
    char trim_character;
} TptLayout;

/* UTF-8 text as a mark in the character set. False if the set lacks one of its characters. */
bool tpt_mark_encode(TptMark *mark, const char *text, const TptCharset *charset, TptArena *arena);
