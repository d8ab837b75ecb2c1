/*
 * The vector scanner lists the position of every byte that could start a mark. Two walks over that
 * list make rows: a tight one for a line of bare fields that fit, and a general one that takes over
 * whenever the first meets anything else. The text ends with a line feed, which no mark holds, so
 * neither needs to check for its end while matching.
 */
#include "scan.h"
#include "split.h"
#include "tpt/base/strings.h"
#include "tpt/types/text.h"

typedef struct {
    TptReader *reader;
    const TptLayout *layout;
    TptBatch *batch;
    const char *text;
    const uint32_t *next; /* No position before this one is still of interest. */
    const uint32_t *end;
    const uint32_t *limits; /* The most bytes of each column. */
    uint32_t at;
} Walk;

static inline bool matches(const char *text, TptMark mark)
{
    size_t same = 0;

    while (same < mark.length && text[same] == mark.bytes[same])
        same++;
    return same > 0 && same == mark.length;
}

static inline void set_field(TptValue *value, const char *bytes, uint32_t length,
                             bool empty_is_null)
{
    tpt_set_bytes(value, length == 0 && empty_is_null ? TPT_VALUE_NULL : TPT_VALUE_TEXT, bytes,
                  length);
}

static inline bool take_bare_line(Walk *walk, TptValue *row, size_t columns, uint32_t *line_end)
{
    const char *text = walk->text;
    const uint32_t *ends = walk->next;
    const uint32_t *limits = walk->limits;
    char delimiter = walk->layout->delimiter.bytes[0];
    bool empty_is_null = walk->layout->empty_is_null;
    uint32_t start = walk->at;
    bool odd = false;

    if ((size_t)(walk->end - ends) < columns)
        return false;
    for (size_t i = 0; i + 1 < columns; i++) {
        uint32_t end = ends[i];

        odd |= (text[end] != delimiter) | (end - start > limits[i]);
        set_field(&row[i], text + start, end - start, empty_is_null);
        start = end + 1;
    }

    /* The last field ends at the line's end, or at a delimiter just before it. */
    const uint32_t *last = ends + columns - 1;
    bool trailing = text[*last] == delimiter;
    uint32_t feed = last[trailing];

    *line_end = feed - (feed > start && text[feed - 1] == '\r');

    uint32_t length = (trailing ? *last : *line_end) - start;
    if (odd || text[feed] != '\n' || length > limits[columns - 1] ||
        (trailing && *last + 1 != *line_end))
        return false;
    set_field(&row[columns - 1], text + start, length, empty_is_null);
    walk->next = last + trailing + 1;
    walk->at = feed + 1;
    return true;
}

/* Moves to the first listed position at or after `at`. False if there is none. */
static inline bool advance(Walk *walk)
{
    while (walk->next < walk->end && *walk->next < walk->at)
        walk->next++;
    if (walk->next == walk->end)
        return false;
    walk->at = *walk->next;
    return true;
}

/* If an escape starts here: its length, with that of what it protects in `protected`. Else 0. */
static size_t escape_at(const TptLayout *layout, const char *text, bool quoted, size_t *protected)
{
    TptMark escape = quoted ? layout->quote_escape : layout->escape;
    TptMark followers[] = {escape, quoted ? layout->close_quote : layout->delimiter,
                           quoted ? layout->open_quote : escape};

    if (quoted && matches(text, layout->close_quote)) {
        *protected = layout->close_quote.length;
        return matches(text + *protected, layout->close_quote) ? *protected : 0;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(followers) && matches(text, escape); i++) {
        *protected = followers[i].length;
        if (matches(text + escape.length, followers[i]))
            return escape.length;
    }
    return 0;
}

static TptValue unescape(const Walk *walk, TptValue value, bool quoted)
{
    char *plain = tpt_arena_bytes(walk->batch->arena, value.length);
    char *out = plain;

    for (const char *at = value.bytes; at < value.bytes + value.length;) {
        size_t kept = 1;
        size_t protected = 0;
        size_t escape = escape_at(walk->layout, at, quoted, &protected);

        if (escape > 0)
            kept = protected;
        out = mempcpy(out, at + escape, kept);
        at += escape + kept;
    }
    return tpt_text_value(plain, (size_t)(out - plain));
}

/* Stops at the mark that ends the field. False if the text runs out inside quotes. */
static inline bool take_field(Walk *walk, bool quoted, TptValue *value)
{
    const TptLayout *layout = walk->layout;
    uint32_t start = walk->at;
    bool escaped = false;

    for (;;) {
        size_t protected = 0;

        if (!advance(walk))
            return false;

        const char *here = walk->text + walk->at;
        size_t escape =
            quoted || layout->escape.length > 0 ? escape_at(layout, here, quoted, &protected) : 0;
        if (escape == 0 && (quoted ? matches(here, layout->close_quote)
                                   : *here == '\n' || matches(here, layout->delimiter)))
            break;
        escaped |= escape > 0;
        walk->at += escape > 0 ? (uint32_t)(escape + protected) : 1;
    }
    tpt_set_bytes(value, TPT_VALUE_TEXT, walk->text + start, walk->at - start);
    if (!quoted && walk->text[walk->at] == '\n')
        value->length -= value->length > 0 && walk->text[walk->at - 1] == '\r';
    if (escaped)
        *value = unescape(walk, *value, quoted);
    return true;
}

typedef struct {
    size_t fields;
    const char *quote_fault;
    size_t quote_fault_field;
    bool last_is_empty;
} Line;

static void note_quote_fault(Line *line, const char *fault)
{
    if (line->quote_fault == NULL) {
        line->quote_fault = fault;
        line->quote_fault_field = line->fields + 1;
    }
}

/* Stops at the line feed that ends the record. False if the text runs out first. */
static bool take_line(Walk *walk, TptValue *row, Line *line)
{
    const TptLayout *layout = walk->layout;

    for (;; walk->at += (uint32_t)layout->delimiter.length) {
        bool quoted = matches(walk->text + walk->at, layout->open_quote);
        TptValue value;

        walk->at += quoted ? (uint32_t)layout->open_quote.length : 0;
        if (!take_field(walk, quoted, &value))
            return false;
        if (quoted) {
            TptValue rest = {0};

            walk->at += (uint32_t)layout->close_quote.length;
            if (!matches(walk->text + walk->at, layout->delimiter) &&
                take_field(walk, false, &rest) && rest.length > 0)
                note_quote_fault(line, "has text after its closing quote");
        } else {
            if (layout->quoting == TPT_QUOTES_YES && value.length > 0)
                note_quote_fault(line, "has no quotes, which QuotedData = 'Optional' would accept");
            line->last_is_empty = value.length == 0;
        }
        if (layout->trim_leading || layout->trim_trailing)
            value = tpt_text_trim(&value, layout->trim_character, layout->trim_leading,
                                  layout->trim_trailing);
        if (line->fields < walk->batch->columns)
            set_field(&row[line->fields], value.bytes, value.length,
                      layout->empty_is_null && !quoted);
        line->fields++;
        line->last_is_empty &= !quoted;
        if (walk->text[walk->at] == '\n')
            return true;
    }
}

/* A common separator that would give the line as many fields as the schema has. */
static char likely_delimiter(const Walk *walk, const char *line, size_t length)
{
    for (const char *candidate = "|,;\t~^:"; *candidate != '\0'; candidate++) {
        size_t fields = 1;
        bool quoted = false;

        for (size_t i = 0; i < length; i++) {
            quoted ^= line[i] == '"';
            fields += line[i] == *candidate && !quoted && i + 1 < length;
        }
        if (fields > 1 && *candidate != walk->layout->delimiter.bytes[0] &&
            (fields == walk->batch->columns ||
             (fields + 1 == walk->batch->columns && line[length - 1] == *candidate)))
            return *candidate;
    }
    return '\0';
}

static char *explain_count(const Walk *walk, const char *line, size_t length, size_t fields)
{
    const TptReader *reader = walk->reader;
    char likely = likely_delimiter(walk, line, length);
    bool too_few = fields < walk->batch->columns;
    GString *reason = g_string_new(NULL);

    g_string_printf(reason, "has too %s columns: %zu, where the schema has %zu; ",
                    too_few ? "few" : "many", fields, walk->batch->columns);
    if (likely != '\0')
        g_string_append_printf(reason, "the file seems to need TextDelimiter = '%s'",
                               likely == '\t' ? "TAB" : (char[]){likely, '\0'});
    else if (!too_few && walk->layout->quoting == TPT_QUOTES_NO &&
             memchr(line, '"', length) != NULL)
        g_string_append(reason, "it has quotes, which QuotedData = 'Optional' would read");
    else if (too_few && !reader->sent_rows && walk->batch->rows == 0)
        g_string_append(reason, "if it is a title, SkipRows skips it; otherwise check "
                                "TextDelimiter, or set AcceptMissingColumns");
    else
        g_string_append_printf(reason, "Accept%sColumns = 'Yes' would accept it",
                               too_few ? "Missing" : "Excess");
    return g_string_free(reason, FALSE);
}

/* The strictest tolerance that a record's faults call for, and the reason for it. */
typedef struct {
    TptTolerance tolerance;
    char *reason;
} Verdict;

static void judge(Verdict *verdict, TptTolerance tolerance, char *reason)
{
    g_free(verdict->reason);
    *verdict = (Verdict){tolerance, reason};
}

static void fit_lengths(const Walk *walk, TptValue *row, Verdict *verdict)
{
    const TptLayout *layout = walk->layout;

    for (size_t i = 0; i < walk->batch->columns; i++) {
        uint32_t limit = walk->limits[i];

        if (row[i].length <= limit)
            continue;
        if (layout->long_values < verdict->tolerance)
            judge(verdict, layout->long_values,
                  g_strdup_printf(
                      "has a column length error: \"%s\" has %u bytes, where the schema "
                      "allows %u; %sTruncateColumnData = 'Yes' would cut it",
                      layout->schema->fields[i].name, row[i].length, limit,
                      walk->reader->records == 1 ? "if it is a header, SkipRows skips it; " : ""));
        row[i].length = layout->charset->iconv_name != NULL
                            ? limit
                            : (uint32_t)tpt_utf8_prefix_size(row[i].bytes, row[i].length, limit);
    }
}

static bool fit_line(Walk *walk, TptValue *row, Line line, const char *bytes, size_t length,
                     GError **error)
{
    const TptLayout *layout = walk->layout;
    size_t columns = walk->batch->columns;
    Verdict verdict = {TPT_ACCEPT};

    if (line.fields == columns + 1 && line.last_is_empty)
        line.fields--;
    if (line.fields != columns) {
        TptTolerance tolerance =
            line.fields < columns ? layout->missing_columns : layout->excess_columns;

        if (tolerance != TPT_ACCEPT)
            judge(&verdict, tolerance, explain_count(walk, bytes, length, line.fields));
    }
    if (line.quote_fault != NULL && likely_delimiter(walk, bytes, length) == '\0')
        judge(&verdict, TPT_REFUSE, NULL);
    if (line.quote_fault != NULL && (verdict.reason == NULL || verdict.tolerance != TPT_REFUSE))
        judge(&verdict, TPT_REFUSE,
              g_strdup_printf("has a fault in field %zu, which %s", line.quote_fault_field,
                              line.quote_fault));
    for (size_t i = line.fields; i < columns; i++)
        set_field(&row[i], bytes, 0, layout->empty_is_null);
    fit_lengths(walk, row, &verdict);
    if (verdict.tolerance != TPT_REFUSE)
        tpt_reader_keep(walk->reader, walk->batch, bytes, length);
    return verdict.reason == NULL || tpt_reader_broken(walk->reader, bytes, length, verdict.reason,
                                                       verdict.tolerance != TPT_REFUSE, error);
}

static Walk start_walk(TptReader *reader, TptBatch *batch, size_t size)
{
    const TptLayout *layout = reader->layout;
    TptMark marks[] = {layout->delimiter, layout->escape, layout->close_quote,
                       layout->quote_escape};
    uint32_t *limits = TPT_NEW_ARRAY(batch->arena, uint32_t, batch->columns);
    TptScan scan = {batch->data.data,
                    size,
                    {'\n'},
                    (uint32_t *)tpt_buffer_reserve(&reader->positions,
                                                   (size + TPT_PADDING) * sizeof(uint32_t))};

    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        scan.needles[i + 1] = (char)(marks[i].length > 0 ? marks[i].bytes[0] : '\n');
    tpt_scan(&scan);
    batch->plain_ascii = scan.plain_ascii;
    for (size_t i = 0; i < batch->columns; i++) {
        const TptType *type = &layout->schema->fields[i].type;

        limits[i] = tpt_type_is_text(type) && type->length > 0 ? type->length : UINT32_MAX;
    }
    return (Walk){reader, layout, batch, scan.text, scan.positions, scan.positions + scan.count,
                  limits};
}

static bool bare_lines_possible(const TptLayout *layout)
{
    /* An opening quote is noticed only if it is among the needles. */
    return layout->delimiter.length == 1 && !layout->trim_leading && !layout->trim_trailing &&
           (layout->quoting == TPT_QUOTES_NO ||
            (layout->quoting == TPT_QUOTES_OPTIONAL &&
             layout->open_quote.bytes[0] == layout->close_quote.bytes[0]));
}

/* A line of blanks counts too, unless it could be a row. */
static bool is_empty_line(const TptLayout *layout, Line line, const char *bytes, size_t length)
{
    return layout->schema->count > 1 && line.fields == 1 &&
           (length == 0 ||
            (layout->missing_columns == TPT_REFUSE && strspn(bytes, " \t") >= length));
}

bool tpt_split_delimited(TptReader *reader, TptBatch *batch, size_t size, size_t *used,
                         GError **error)
{
    Walk walk = start_walk(reader, batch, size);
    bool try_bare = bare_lines_possible(reader->layout);

    for (; walk.at < size && batch->rows < batch->capacity; *used = walk.at) {
        TptValue *row = tpt_batch_row(batch, batch->rows);
        uint32_t start = walk.at;
        uint32_t end = 0;
        Line line = {0};

        if (try_bare && take_bare_line(&walk, row, batch->columns, &end)) {
            if (tpt_reader_count_record(reader)) {
                reader->counts.empty_rows += end - start + 1 == batch->columns;
                tpt_reader_keep(reader, batch, walk.text + start, end - start);
            }
            continue;
        }
        if (!take_line(&walk, row, &line))
            break;
        end = walk.at - (walk.at > start && walk.text[walk.at - 1] == '\r');
        advance(&walk);
        walk.next++;
        walk.at++;
        if (!tpt_reader_count_record(reader))
            continue;
        if (is_empty_line(reader->layout, line, walk.text + start, end - start))
            reader->counts.empty_lines++;
        else if (!fit_line(&walk, row, line, walk.text + start, end - start, error))
            return false;
    }
    return true;
}
