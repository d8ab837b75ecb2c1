#include "select.h"

#include "expression.h"
#include "tpt/base/error.h"

static bool fail_on_row(const TptBatch *batch, size_t row, const char *place, TptOutcome outcome,
                        GError **error)
{
    return tpt_fail(error, "\"%s\", record %" G_GUINT64_FORMAT ": a value in %s %s", batch->source,
                    batch->records[row].number, place, tpt_outcome_info(outcome)->reason);
}

bool tpt_filter_rows(TptBatch *batch, const TptSchema *schema, const TptExpression *condition,
                     _Atomic uint64_t *dropped, GError **error)
{
    size_t kept = 0;

    for (size_t row = 0; row < batch->rows; row++) {
        TptValue truth;
        TptOutcome outcome = tpt_evaluate(
            condition, &(TptEvaluation){schema, tpt_batch_row(batch, row), batch->arena}, &truth);

        if (outcome != TPT_OK)
            return fail_on_row(batch, row, "the condition", outcome, error);
        if (!tpt_is_true(&truth)) {
            batch->starts_source &= row > 0;
            continue;
        }
        if (kept < row) {
            memcpy(tpt_batch_row(batch, kept), tpt_batch_row(batch, row),
                   batch->columns * sizeof(TptValue));
            batch->records[kept] = batch->records[row];
        }
        kept++;
    }
    *dropped += batch->rows - kept;
    batch->rows = kept;
    return true;
}

static TptOutcome derive(const TptPlanItem *item, const TptEvaluation *at, TptValue *value)
{
    TptOutcome outcome = tpt_evaluate(item->derived, at, value);

    return outcome == TPT_OK ? tpt_convert(item->conversion, value, value, at->scratch) : outcome;
}

bool tpt_select_columns(TptBatch *batch, const TptPlanOperator *producer,
                        const TptSchema *delivered, GError **error)
{
    g_autofree TptValue *values = g_new(TptValue, batch->rows * delivered->count);
    TptValue *value = values;

    for (size_t row = 0; row < batch->rows; row++) {
        TptEvaluation at = {producer->schema, tpt_batch_row(batch, row), batch->arena};

        for (size_t i = 0; i < delivered->count; i++, value++) {
            const TptPlanItem *item = &producer->items[i];

            if (item->derived == NULL) {
                *value = at.row[item->column];
                continue;
            }
            TptOutcome outcome = derive(item, &at, value);
            if (tpt_outcome_failed(outcome))
                return fail_on_row(batch, row,
                                   tpt_arena_printf(batch->arena, "derived column \"%s\"",
                                                    delivered->fields[i].name),
                                   outcome, error);
            batch->plain_ascii = false;
        }
    }
    tpt_batch_replace_values(batch, g_steal_pointer(&values), delivered->count);
    return true;
}
