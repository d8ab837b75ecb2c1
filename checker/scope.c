#include "context.h"

#include "tpt/base/strings.h"

/* Past this many errors nobody reads the hints, and finding them is slow. */
enum { MOST_HINTED = 200 };

typedef struct {
    const TptAstName *name;
    const void *item;
} Entry;

/* TPT's own list is longer; these are the words on it that scripts are likely to try. */
static const char reserved_words[] =
    "ACCOUNT|ALL|ARRAY|CASE|CATEGORY|CHECK|COMMAND|COMPONENT|CONSUMER|DATABASE|DATE|DATETIME|DAY|"
    "DDL|DEBUG|DEFAULT|DELETE|DELIMITER|DESCRIPTION|DIRECTORY|DUPLICATE|END|EXPORT|EXTERNAL|EXTRA|"
    "ID|OPERATOR|SOURCE";

TptScope tpt_scope_new(TptArena *arena, const char *noun)
{
    TptScope scope = {noun, g_hash_table_new(g_str_hash, g_str_equal), tpt_name_table_new(arena)};

    tpt_arena_own(arena, scope.exact, (GDestroyNotify)g_hash_table_unref);
    return scope;
}

void tpt_scope_define(TptChecker *checker, TptScope *scope, const TptAstName *name,
                      const void *item)
{
    Entry *entry = TPT_BOX(checker->arena, Entry, name, item);

    if (!name->quoted && !name->unset && tpt_choice_index(reserved_words, name->text) >= 0)
        tpt_advise(checker, TPT_RULE_RESERVED_WORD, name->span, "TPT reserves the word \"%s\"",
                   name->text)
            ->hint = "Put it in double quotes.";
    if (g_hash_table_contains(scope->exact, name->text)) {
        tpt_report_error(checker->diagnostics, name->span, "%s \"%s\" is defined twice",
                         scope->noun, name->text);
        return;
    }
    g_hash_table_insert(scope->exact, (char *)name->text, entry);
    g_hash_table_insert(scope->folded, (char *)name->text, entry);
}

static const char *nearest_name(const TptScope *scope, const char *typed)
{
    enum { MOST_COMPARED = 1000 };
    TptSpelling spelling = {.typed = typed};
    GHashTableIter names;
    gpointer name;

    g_hash_table_iter_init(&names, scope->exact);
    for (int i = 0; i < MOST_COMPARED && g_hash_table_iter_next(&names, &name, NULL); i++)
        tpt_spelling_consider(&spelling, name);
    return spelling.nearest;
}

const void *tpt_scope_find(TptChecker *checker, const TptScope *scope, const TptAstName *name)
{
    const Entry *entry = g_hash_table_lookup(scope->exact, name->text);

    entry = entry != NULL ? entry : g_hash_table_lookup(scope->folded, name->text);
    if (entry != NULL)
        return entry->item;
    /* The definition may be in the text that is missing. */
    if (name->unset || checker->job->damaged)
        return NULL;
    tpt_report_error(checker->diagnostics, name->span, "%s \"%s\" is not defined", scope->noun,
                     name->text)
        ->hint = tpt_hint_nearest(checker->arena, checker->diagnostics->errors < MOST_HINTED
                                                      ? nearest_name(scope, name->text)
                                                      : NULL);
    return NULL;
}

ptrdiff_t tpt_find_column(TptChecker *checker, const TptSchema *schema, const TptAstName *name)
{
    ptrdiff_t column = tpt_schema_find(schema, name->text);
    TptSpelling spelling = {.typed = name->text};

    if (column >= 0 || name->unset)
        return column;
    for (size_t i = 0; i < schema->count && checker->diagnostics->errors < MOST_HINTED; i++)
        tpt_spelling_consider(&spelling, schema->fields[i].name);
    tpt_report_error(checker->diagnostics, name->span, "schema \"%s\" has no column \"%s\"",
                     schema->name, name->text)
        ->hint = tpt_hint_nearest(checker->arena, spelling.nearest);
    return -1;
}

const char *tpt_phrase_text(TptArena *arena, const TptAstPhrase *phrase, size_t count)
{
    TptList words = {0};

    for (size_t i = 0; i < count; i++)
        tpt_list_add(arena, &words, ((const TptAstName *)phrase->words.items[i])->text);
    return tpt_list_join(arena, words, " ");
}
