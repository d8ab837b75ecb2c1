#include "tpt/types/batch.h"

#include "tpt/base/strings.h"

/* With its input bytes, a batch of this many values still fits a core's second-level cache. */
enum { VALUES_PER_BATCH = 20 * 1024, MOST_ROWS = 8192 };

ptrdiff_t tpt_schema_find(const TptSchema *schema, const char *name)
{
    ptrdiff_t found = -1;

    for (size_t i = 0; i < schema->count; i++) {
        if (strcmp(schema->fields[i].name, name) == 0)
            return (ptrdiff_t)i;
        if (found < 0 && tpt_same_name(schema->fields[i].name, name))
            found = (ptrdiff_t)i;
    }
    return found;
}

TptBatch *tpt_batch_new(size_t columns, const char *source)
{
    TptBatch *batch = g_new0(TptBatch, 1);

    batch->columns = columns;
    batch->capacity = CLAMP(VALUES_PER_BATCH / columns, 1, MOST_ROWS);
    batch->values = g_new(TptValue, batch->capacity * columns);
    batch->records = g_new(TptRecord, batch->capacity);
    batch->source = source;
    batch->arena = tpt_arena_new();
    return batch;
}

void tpt_batch_free(TptBatch *batch)
{
    if (batch == NULL)
        return;
    g_free(batch->values);
    g_free(batch->records);
    tpt_buffer_clear(&batch->data);
    tpt_arena_free(batch->arena);
    g_free(batch);
}

size_t tpt_batch_weight(const TptBatch *batch)
{
    return batch->data.capacity + tpt_arena_size(batch->arena) +
           batch->capacity * (batch->columns * sizeof(TptValue) + sizeof(TptRecord));
}

void tpt_batch_project(TptBatch *batch, const size_t *columns, size_t count)
{
    TptValue *values = g_new(TptValue, batch->rows * count);

    for (size_t row = 0; row < batch->rows; row++) {
        for (size_t i = 0; i < count; i++)
            values[row * count + i] = tpt_batch_row(batch, row)[columns[i]];
    }
    g_free(batch->values);
    batch->values = values;
    batch->columns = count;
    batch->capacity = batch->rows;
}
