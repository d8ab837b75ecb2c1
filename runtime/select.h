/* What happens to a batch between its producer and a target. */
#pragma once

#include "tpt/checker/plan.h"

/* Drops the rows for which the condition is not true, and adds their number to `*dropped`. */
bool tpt_filter_rows(TptBatch *batch, const TptSchema *schema, const TptExpression *condition,
                     _Atomic uint64_t *dropped, GError **error);
/* Gives the batch the columns of the producer's SELECT. */
bool tpt_select_columns(TptBatch *batch, const TptPlanOperator *producer,
                        const TptSchema *delivered, GError **error);
