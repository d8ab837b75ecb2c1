#pragma once

#include "tpt/formats/writer.h"

bool tpt_format_delimited(TptWriter *writer, const TptBatch *batch, GError **error);
/* Fails, naming the batch's row by its place in the whole output. */
bool tpt_writer_refuse(const TptWriter *writer, size_t row, size_t column, const char *reason,
                       GError **error);
