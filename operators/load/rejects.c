#include "rejects.h"

#include "tpt/base/strings.h"
#include "tpt/postgres/catalog.h"
#include "tpt/sql/names.h"

enum { DUPLICATE_ROW = 2802, STREAM_DUPLICATE_ROW = 2816, LONGEST_DEFAULT_STEM = 60 };

static bool is_stream(const TptOperator *op)
{
    return op->plan->type->kind == TPT_OPERATOR_STREAM;
}

/* By default the table stands beside the target, and is named after it. */
static TptErrorTable *open_table(TptOperator *op, TptSession *session, TptErrorTableSpec spec,
                                 const char *attribute, const char *suffix, GError **error)
{
    const TptSqlTable *target = spec.insert->table;
    const char *given = tpt_attribute_text(op->plan, attribute);
    TptSqlCatalog *catalog = tpt_catalog_new(op->arena, session);
    int stem = (int)tpt_utf8_prefix_size(target->name, strlen(target->name), LONGEST_DEFAULT_STEM);
    TptSqlName name = {.name = tpt_arena_printf(op->arena, "%.*s%s", stem, target->name, suffix)};

    if (given != NULL && !tpt_sql_name_parse(op->arena, given, &name)) {
        tpt_fail_usage(error, "%s is not the name of a table", attribute);
        return NULL;
    }
    spec.name = name.name;
    spec.schema = given == NULL && tpt_session_logon(session)->working_database == NULL
                      ? target->schema
                      : catalog->find_schema(catalog, op->arena, name, error);
    spec.job_id = tpt_log_job_id(op->job->log);
    spec.keep_when_empty = !tpt_attribute_flag(op->plan, "DropErrorTable");
    return spec.schema != NULL ? tpt_error_table_open(op->arena, session, spec, error) : NULL;
}

bool tpt_rejects_open(TptRejects *rejects, TptOperator *op, TptSession *session,
                      const TptSqlInsert *insert, GError **error)
{
    const TptPlanGroup *group = op->plan->groups.items[0];
    TptErrorTableSpec spec = {is_stream(op) ? TPT_STREAM_ERRORS : TPT_LOAD_ERRORS,
                              .insert = insert};

    *rejects = (TptRejects){.op = op,
                            .limit = (uint64_t)tpt_attribute_integer(op->plan, "ErrorLimit"),
                            .ignores_duplicates = group->ignore_duplicates,
                            .lock = PTHREAD_MUTEX_INITIALIZER};
    rejects->errors =
        open_table(op, session, spec, is_stream(op) ? "ErrorTable" : "ErrorTable1", "_et", error);
    if (rejects->errors == NULL || is_stream(op))
        return rejects->errors != NULL;
    spec.kind = TPT_LOAD_KEY_ERRORS;
    rejects->key_errors = open_table(op, session, spec, "ErrorTable2", "_uv", error);
    return rejects->key_errors != NULL &&
           (strcmp(tpt_error_table_name(rejects->errors),
                   tpt_error_table_name(rejects->key_errors)) != 0 ||
            tpt_fail_usage(error, "ErrorTable1 and ErrorTable2 must be different tables"));
}

void tpt_rejects_close(TptRejects *rejects)
{
    tpt_error_table_close(rejects->errors);
    tpt_error_table_close(rejects->key_errors);
    for (size_t i = 0; i < TPT_EXAMPLES; i++)
        g_free(rejects->examples[i]);
    g_free(rejects->refusal_example);
}

static char *describe(const TptReject *reject)
{
    g_autofree char *column =
        reject->column != NULL ? g_strdup_printf(", column \"%s\"", reject->column) : NULL;

    return g_strdelimit(g_strdup_printf("\"%s\", record %" G_GUINT64_FORMAT "%s: %s",
                                        reject->source, reject->record.number,
                                        column != NULL ? column : "", reject->reason),
                        "\r\n", ' ');
}

static bool count(TptRejects *rejects, const TptReject *reject, GError **error)
{
    uint64_t earlier = rejects->error_count + rejects->key_error_count;

    if (earlier < TPT_EXAMPLES)
        rejects->examples[earlier] = describe(reject);
    if (reject->teradata_stores && rejects->teradata_stores++ == 0)
        rejects->refusal_example = describe(reject);
    rejects->unconverted += reject->unconverted;
    if (reject->values != NULL) {
        rejects->key_error_count++;
        return true;
    }
    if (++rejects->error_count < rejects->limit || rejects->limit == 0)
        return true;
    rejects->ended_job = true;
    return tpt_fail(error,
                    "the ErrorLimit of %" G_GUINT64_FORMAT " is reached; the first bad row is %s",
                    rejects->limit, rejects->examples[0]);
}

bool tpt_rejects_add(void *context, const TptReject *reject, GError **error)
{
    TptRejects *rejects = context;
    TptReject kept = *reject;
    bool duplicate = is_stream(rejects->op) && reject->number == DUPLICATE_ROW;
    bool go_on = true;

    if (duplicate)
        kept.number = STREAM_DUPLICATE_ROW;
    pthread_mutex_lock(&rejects->lock);
    if (duplicate && rejects->ignores_duplicates)
        rejects->ignored++;
    else
        go_on = tpt_error_table_add(kept.values != NULL ? rejects->key_errors : rejects->errors,
                                    &kept, error) &&
                count(rejects, &kept, error);
    pthread_mutex_unlock(&rejects->lock);
    return go_on;
}

bool tpt_rejects_write(TptRejects *rejects, TptSession *session, GError **error)
{
    return tpt_error_table_write(rejects->errors, session, error) &&
           (rejects->key_errors == NULL ||
            tpt_error_table_write(rejects->key_errors, session, error));
}

bool tpt_rejects_check_some_converted(TptRejects *rejects, uint64_t sent, GError **error)
{
    rejects->ended_job = sent > 0 && rejects->unconverted == sent;
    return !rejects->ended_job ||
           tpt_fail(error,
                    "no row could be converted; check the schema's column order and the formats. "
                    "The first is %s",
                    rejects->examples[0]);
}

static void say_where(const TptOperator *op, const TptErrorTable *table, uint64_t rows)
{
    if (rows > 0)
        tpt_operator_say(op, "%" G_GUINT64_FORMAT " rejected row%s kept in %s", rows,
                         tpt_plural(rows), tpt_error_table_name(table));
}

void tpt_rejects_report(const TptRejects *rejects)
{
    for (size_t i = 0; i < TPT_EXAMPLES && rejects->examples[i] != NULL; i++)
        tpt_operator_say(rejects->op, "rejected %s", rejects->examples[i]);
    say_where(rejects->op, rejects->errors, rejects->error_count);
    say_where(rejects->op, rejects->key_errors, rejects->key_error_count);
    if (rejects->teradata_stores > 0) {
        tpt_operator_say(rejects->op,
                         "warning: Teradata would have stored %" G_GUINT64_FORMAT
                         " of the rejected rows, "
                         "perhaps changed (see the setting LossyConversions), such as %s",
                         rejects->teradata_stores, rejects->refusal_example);
        tpt_operator_warn(rejects->op);
    }
}
