#include "tpt/base/buffer.h"

void tpt_buffer_grow(TptBuffer *buffer, size_t extra)
{
    buffer->capacity = MAX(buffer->size + extra + 1, buffer->capacity * 2);
    buffer->data = g_realloc(buffer->data, buffer->capacity + TPT_PADDING);
}

void tpt_buffer_clear(TptBuffer *buffer)
{
    g_free(buffer->data);
    *buffer = (TptBuffer){0};
}
