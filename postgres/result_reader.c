#include "result_reader.h"

#include <stdatomic.h>

#include "copy.h"
#include "tpt/base/error.h"
#include "tpt/base/strings.h"
#include "tpt/types/plain.h"
#include "tpt/types/render.h"

enum { BATCH_BYTES = 256 * 1024 };

/* Teradata sends dates and times as text, so scripts declare them either way. */
static bool same_kind(const TptType *result, const TptType *declared)
{
    TptFamily from = tpt_type_family(result);
    TptFamily to = tpt_type_family(declared);

    return from == to || (from == TPT_FAMILY_MOMENT && to == TPT_FAMILY_TEXT) ||
           (from == TPT_FAMILY_TEXT && to == TPT_FAMILY_MOMENT);
}

const TptResultColumn *tpt_result_match(TptArena *arena, TptSession *session,
                                        const TptSqlQuery *query, const TptSchema *schema,
                                        GError **error)
{
    g_autoptr(PGresult) shape = tpt_session_query(
        session, tpt_arena_printf(arena, "SELECT * FROM (%s\n) result LIMIT 0", query->sql), NULL,
        error);
    TptResultColumn *columns = TPT_NEW_ARRAY(arena, TptResultColumn, schema->count);
    TptList faults = {0};

    if (shape == NULL)
        return NULL;
    if (query->column_count != schema->count || (size_t)PQnfields(shape) != schema->count) {
        tpt_fail(
            error, "TPT12108 TPT02640: the SELECT gives %d column%s, but schema \"%s\" has %zu",
            PQnfields(shape), tpt_plural((guint64)PQnfields(shape)), schema->name, schema->count);
        return NULL;
    }
    for (size_t i = 0; i < schema->count; i++) {
        const TptField *given = &query->columns[i];
        const TptField *declared = &schema->fields[i];
        const char *problem = NULL;

        columns[i].wire = tpt_wire_of_oid(PQftype(shape, (int)i));
        if (columns[i].wire <= TPT_WIRE_FLOAT4 && same_kind(&given->type, &declared->type))
            columns[i].conversion =
                tpt_conversion_new(arena, &given->type, &declared->type, TPT_EXACT,
                                   tpt_session_rules(session), &problem);
        if (columns[i].conversion == NULL)
            tpt_list_add(
                arena, &faults,
                tpt_arena_printf(arena, "column %zu, \"%s\", is %s, but the schema's \"%s\" is %s",
                                 i + 1, given->name != NULL ? given->name : "",
                                 tpt_type_describe(arena, &given->type), declared->name,
                                 tpt_type_describe(arena, &declared->type)));
    }
    if (faults.count == 0)
        return columns;
    tpt_fail(error,
             "TPT12108 TPT02639: the SELECT does not match schema \"%s\": %s. Change the schema, "
             "or CAST in the SELECT",
             schema->name, tpt_list_join(arena, faults, "; "));
    return NULL;
}

static bool fail_to_fit(const TptResultPlan *plan, const TptBatch *batch, size_t column,
                        const TptValue *value, TptOutcome outcome, GError **error)
{
    const TptConversion *conversion = plan->columns[column].conversion;
    TptValue text = tpt_render_text(&conversion->from, value, batch->arena);
    g_autofree char *shown = tpt_printable(text.bytes, text.length);

    return tpt_fail(error,
                    "TPT12108 row %" G_GUINT64_FORMAT
                    ", column \"%s\": the value %s%s%s%s for the schema's %s%s",
                    *plan->rows_read + batch->rows + 1, plan->schema->fields[column].name,
                    text.length > 0 ? "\"" : "", shown, text.length > 0 ? "\" " : "",
                    tpt_outcome_info(outcome)->reason,
                    tpt_type_describe(batch->arena, &conversion->to),
                    outcome == TPT_TOO_LONG ? ", whose length is in bytes" : "");
}

static inline bool decode_row(const TptResultPlan *plan, TptBatch *batch, const char *at,
                              GError **error)
{
    TptValue *values = tpt_batch_row(batch, batch->rows);

    at += 2;
    for (size_t i = 0; i < batch->columns; i++) {
        const TptConversion *conversion = plan->columns[i].conversion;
        uint32_t length;
        const char *bytes = tpt_wire_next_field(&at, &length);

        if (bytes == NULL) {
            values[i] = (TptValue){.kind = TPT_VALUE_NULL};
            continue;
        }
        tpt_wire_get(plan->columns[i].wire, bytes, length, conversion->rules.zone, &values[i]);
        if (tpt_value_fits(&conversion->to, &values[i]))
            continue;

        TptValue read = values[i];
        TptOutcome outcome = tpt_convert(conversion, &read, &values[i], batch->arena);
        if (tpt_outcome_failed(outcome))
            return fail_to_fit(plan, batch, i, &read, outcome, error);
    }
    batch->rows++;
    return true;
}

/* Leaves in `copy` the first row that it had no room for, or the end. */
static bool fill_batch(const TptResultPlan *plan, TptCopyOut *copy, TptBatch *batch, GError **error)
{
    TptBuffer *data = &batch->data;

    /* Values point into the buffer, so it must never move. */
    tpt_buffer_reserve(data, MAX(copy->size, BATCH_BYTES));
    while (copy->row != NULL && batch->rows < batch->capacity &&
           data->capacity - data->size > copy->size) {
        const char *row = memcpy(data->data + data->size, copy->row, copy->size);

        data->size += copy->size;
        if (!decode_row(plan, batch, row, error) || !tpt_copy_out_next(copy, error))
            return false;
        /* Padding can make a row far larger than it was on the wire. */
        if (batch->rows % 16 == 0 && tpt_arena_size(batch->arena) > BATCH_BYTES)
            break;
    }

    uint64_t before = atomic_fetch_add(plan->rows_read, batch->rows);
    for (size_t row = 0; row < batch->rows; row++)
        batch->records[row] = (TptRecord){.number = before + row + 1};
    return true;
}

bool tpt_result_read(const TptResultPlan *plan, TptSession *session, const char *sql,
                     TptBatchHandler *handler, void *context, GError **error)
{
    g_auto(TptCopyOut) copy = {session};

    if (!tpt_copy_out_begin(&copy, sql, error) || !tpt_copy_out_next(&copy, error))
        return false;
    while (copy.row != NULL) {
        g_autoptr(TptBatch) batch = tpt_batch_new(plan->schema->count, plan->source);

        if (!fill_batch(plan, &copy, batch, error) ||
            !handler(context, g_steal_pointer(&batch), error))
            return false;
    }
    return true;
}
