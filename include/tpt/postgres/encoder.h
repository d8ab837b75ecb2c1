/* Turns batches into parcels of binary COPY rows. An encoder serves one thread. */
#pragma once

#include "tpt/postgres/error_table.h"
#include "tpt/postgres/target.h"

/* Rows on their way to one session. A zeroed parcel is empty. */
typedef struct {
    size_t count;
    TptBuffer rows;
    TptBuffer hashes;  /* A uint64_t for each row, if duplicates are looked for. */
    TptBuffer origins; /* For each row, if the server may refuse it: its size and its record. */
    const char *source;
} TptParcel;

void tpt_parcel_clear(TptParcel *parcel);

typedef struct TptEncoder TptEncoder;

/* A row with a bad value goes to `reject`, and to no parcel. */
TptEncoder *tpt_encoder_new(const TptTarget *target, TptRejectHandler *reject, void *context);
void tpt_encoder_free(TptEncoder *encoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TptEncoder, tpt_encoder_free)

/* Shares out the rows among `sessions` empty parcels. Fails only if the reject handler does. */
bool tpt_encoder_encode(TptEncoder *encoder, const TptBatch *batch, TptParcel *const *parcels,
                        size_t sessions, GError **error);

/* How many values of a column took its scale. False once `index` is past the last column. */
bool tpt_encoder_rounded(const TptEncoder *encoder, size_t index, const char **column,
                         uint64_t *count);
