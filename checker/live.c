/* Checks that need a server: tables, columns and types. Nothing is run. */
#include "context.h"

#include "tpt/base/error.h"
#include "tpt/sql/insert.h"
#include "tpt/sql/query.h"

void tpt_report_server(TptChecker *checker, TptSpan span, GError *error)
{
    bool numbered = error->domain == TPT_RDBMS_ERROR;

    if (checker->failure != NULL && *checker->failure == NULL)
        *checker->failure = g_steal_pointer(&error);
    else if (numbered && checker->after_ddl)
        tpt_advise(checker, TPT_RULE_KNOWN_AT_RUN, span, "unless an earlier step changes it: %s",
                   error->message);
    else if (numbered)
        tpt_report_error(checker->diagnostics, span, "RDBMS error %d: %s", error->code,
                         error->message)
            ->rule = "server";
    else
        tpt_report_error(checker->diagnostics, span, "%s", error->message)->rule = "server";
    g_clear_error(&error);
}

TptSqlCatalog *tpt_open_catalog(TptChecker *checker, const TptPlanOperator *op, TptSpan span)
{
    GError *error = NULL;
    TptSqlCatalog *catalog = checker->connector->open(checker->connector, op, &error);

    if (catalog == NULL)
        tpt_report_server(checker, span, error);
    return catalog;
}

static bool check_query(TptChecker *checker, const TptPlanOperator *op, TptSqlCatalog *catalog,
                        GError **error)
{
    TptList queries = {0};

    if (!tpt_sql_plan_queries(checker->arena, op->query, catalog, &queries, error))
        return false;
    TPT_EACH (const TptSqlQuery, query, queries) {
        const char *mismatch =
            op->schema != NULL ? tpt_sql_query_mismatch(checker->arena, query, op->schema) : NULL;

        if (mismatch != NULL)
            return tpt_fail(error, "%s", mismatch);
    }
    return true;
}

static bool check_inserts(TptChecker *checker, const TptPlanOperator *op, TptSqlCatalog *catalog,
                          GError **error)
{
    TPT_EACH (const TptPlanGroup, group, op->groups) {
        TPT_EACH (const TptSqlRequest, request, group->requests) {
            if (tpt_sql_is_row_insert(request) &&
                tpt_sql_plan_insert(checker->arena, request, op->schema, catalog, true, error) ==
                    NULL)
                return false;
        }
    }
    return true;
}

void tpt_check_live(TptChecker *checker, const TptPlanStep *step)
{
    TPT_EACH (const TptPlanOperator, op, tpt_step_operators(checker->arena, step)) {
        bool loads = op->groups.count > 0 && op->schema != NULL;
        TptSqlCatalog *catalog =
            loads || op->query != NULL ? tpt_open_catalog(checker, op, op->span) : NULL;
        GError *error = NULL;

        if (catalog != NULL && !(loads ? check_inserts : check_query)(checker, op, catalog, &error))
            tpt_report_server(checker, op->span, error);
        checker->after_ddl |= op->type->kind == TPT_OPERATOR_DDL;
    }
}
