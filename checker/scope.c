#include "context.h"

#include "tpt/base/strings.h"

typedef struct {
    const TptAstName *name;
    const void *item;
} Entry;

TptScope tpt_scope_new(const char *noun)
{
    return (TptScope){noun, g_hash_table_new(g_str_hash, g_str_equal),
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

void tpt_scope_clear(TptScope *scope)
{
    g_hash_table_unref(scope->exact);
    g_hash_table_unref(scope->folded);
}

void tpt_scope_define(TptChecker *checker, TptScope *scope, const TptAstName *name,
                      const void *item)
{
    Entry *entry = TPT_BOX(checker->arena, Entry, name, item);

    if (g_hash_table_contains(scope->exact, name->text)) {
        tpt_report_error(checker->diagnostics, name->span, "%s \"%s\" is defined twice",
                         scope->noun, name->text);
        return;
    }
    g_hash_table_insert(scope->exact, (char *)name->text, entry);
    g_hash_table_insert(scope->folded, g_ascii_strdown(name->text, -1), entry);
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
    g_autofree char *folded = g_ascii_strdown(name->text, -1);
    const Entry *entry = g_hash_table_lookup(scope->exact, name->text);

    entry = entry != NULL ? entry : g_hash_table_lookup(scope->folded, folded);
    if (entry != NULL)
        return entry->item;
    tpt_report_error(checker->diagnostics, name->span, "%s \"%s\" is not defined", scope->noun,
                     name->text)
        ->hint = tpt_hint_nearest(checker->arena, nearest_name(scope, name->text));
    return NULL;
}

const char *tpt_phrase_text(TptArena *arena, const TptAstPhrase *phrase, size_t count)
{
    TptList words = {0};

    for (size_t i = 0; i < count; i++)
        tpt_list_add(arena, &words, ((const TptAstName *)phrase->words.items[i])->text);
    return tpt_list_join(arena, words, " ");
}
