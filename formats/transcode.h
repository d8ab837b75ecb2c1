/* Text between a single-byte character set and UTF-8. */
#pragma once

#include "tpt/types/batch.h"
#include "tpt/types/charset.h"

typedef enum { TPT_TO_UTF8, TPT_FROM_UTF8 } TptDirection;

/* Converts the text values in place. One that does not convert becomes invalid. */
void tpt_transcode_batch(TptBatch *batch, const TptCharset *charset, TptDirection direction);
