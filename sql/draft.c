/* A catalogue with changes laid over it that were never run, so that a whole file can be printed.
 */
#include <string.h>

#include "tpt/base/error.h"
#include "tpt/sql/statement.h"

typedef struct {
    const TptSqlTable *table;
    bool exists;
} Change;

typedef struct {
    TptSqlCatalog interface;
    TptSqlCatalog *base;
    TptArena *arena;
    TptList changes;
    TptList databases;
} Draft;

static bool is_new_database(const Draft *draft, const char *database)
{
    TPT_EACH (const char, name, draft->databases) {
        if (g_strcmp0(name, database) == 0)
            return true;
    }
    return false;
}

static const char *find_schema(TptSqlCatalog *catalog, TptArena *arena, TptSqlName name,
                               GError **error)
{
    Draft *draft = (Draft *)catalog;

    name.database = name.database ?: catalog->default_database;
    draft->base->user = catalog->user;
    return is_new_database(draft, name.database)
               ? name.database
               : draft->base->find_schema(draft->base, arena, name, error);
}

static const TptSqlTable *fail_missing(TptSqlName name, GError **error)
{
    tpt_fail_rdbms(error, 3807, "object \"%s\" does not exist", name.name);
    return NULL;
}

static const TptSqlTable *find_table(TptSqlCatalog *catalog, TptArena *arena, TptSqlName name,
                                     GError **error)
{
    Draft *draft = (Draft *)catalog;
    const char *schema = find_schema(catalog, arena, name, NULL);

    for (size_t i = draft->changes.count; i > 0; i--) {
        const Change *change = draft->changes.items[i - 1];

        if (strcmp(change->table->name, name.name) == 0 &&
            (g_strcmp0(change->table->schema, schema) == 0 ||
             (change->table->is_volatile && name.database == NULL)))
            return change->exists ? change->table : fail_missing(name, error);
    }
    draft->base->default_database = catalog->default_database;
    return is_new_database(draft, schema)
               ? fail_missing(name, error)
               : draft->base->find_table(draft->base, arena, name, error);
}

static bool list(TptSqlCatalog *catalog, TptArena *arena, TptSqlListing listing, TptSqlName name,
                 TptList *names, GError **error)
{
    TptSqlCatalog *base = ((Draft *)catalog)->base;

    return base->list(base, arena, listing, name, names, error);
}

TptSqlCatalog *tpt_sql_draft_new(TptArena *arena, TptSqlCatalog *base)
{
    base->read_only = true;
    return &TPT_BOX(arena, Draft, {find_table, find_schema, base->rules, list, .user = base->user},
                    base, arena)
                ->interface;
}

void tpt_sql_draft_apply(TptSqlCatalog *catalog, const TptSqlPlan *plan)
{
    Draft *draft = (Draft *)catalog;

    if (plan->removed != NULL)
        tpt_list_add(draft->arena, &draft->changes,
                     TPT_BOX(draft->arena, Change, plan->removed, false));
    if (plan->created != NULL)
        tpt_list_add(draft->arena, &draft->changes,
                     TPT_BOX(draft->arena, Change, plan->created, true));
    if (plan->created_database != NULL)
        tpt_list_add(draft->arena, &draft->databases, plan->created_database);
}
