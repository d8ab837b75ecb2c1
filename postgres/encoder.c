#include "tpt/postgres/encoder.h"

#include "origin.h"
#include "row_hash.h"
#include "tpt/base/strings.h"
#include "tpt/types/plain.h"
#include "tpt/types/render.h"
#include "tpt/types/text.h"

struct TptEncoder {
    const TptTarget *target;
    TptRejectHandler *reject;
    void *context;
    TptRowHasher hasher;
    TptArena *scratch;
    TptBuffer row;
    TptBuffer record;
    size_t turn;
    uint64_t *rounded;      /* For each slot. */
    uint32_t *just_rounded; /* The slots of the current row, counted only if the row is good. */
    size_t just_rounded_count;
};

typedef struct {
    TptOutcome outcome;
    const TptSlot *slot;
    TptValue value;
} Fault;

void tpt_parcel_clear(TptParcel *parcel)
{
    tpt_buffer_clear(&parcel->rows);
    tpt_buffer_clear(&parcel->hashes);
    tpt_buffer_clear(&parcel->origins);
}

TptEncoder *tpt_encoder_new(const TptTarget *target, TptRejectHandler *reject, void *context)
{
    TptEncoder *encoder = g_new(TptEncoder, 1);

    *encoder = (TptEncoder){target,
                            reject,
                            context,
                            tpt_row_hasher_new(target),
                            tpt_arena_new(),
                            .rounded = g_new0(uint64_t, target->slot_count),
                            .just_rounded = g_new(uint32_t, target->slot_count)};
    return encoder;
}

void tpt_encoder_free(TptEncoder *encoder)
{
    if (encoder == NULL)
        return;
    tpt_row_hasher_clear(&encoder->hasher);
    tpt_arena_free(encoder->scratch);
    tpt_buffer_clear(&encoder->row);
    tpt_buffer_clear(&encoder->record);
    g_free(encoder->rounded);
    g_free(encoder->just_rounded);
    g_free(encoder);
}

bool tpt_encoder_rounded(const TptEncoder *encoder, size_t index, const char **column,
                         uint64_t *count)
{
    if (index >= encoder->target->slot_count)
        return false;
    *column = encoder->target->slots[index].name;
    *count = encoder->rounded[index];
    return true;
}

static inline __attribute__((always_inline)) bool
take_shortcut(const TptSlot *slot, const TptValue *in, bool plain_ascii, TptValue *out)
{
    const TptType *to = &slot->conversion->to;

    if (in->kind != TPT_VALUE_TEXT)
        return false;
    if (slot->shortcut == TPT_SHORTCUT_PLAIN)
        return tpt_plain_convert(to, in, out);
    tpt_set_bytes(out, TPT_VALUE_TEXT, in->bytes, in->length);
    /* A limit of 0, which is none, wraps round to the largest. */
    return slot->shortcut == TPT_SHORTCUT_TEXT && in->length <= (to->length - 1) + (uint64_t)1 &&
           (plain_ascii || tpt_text_is_ascii(in->bytes, in->length));
}

static inline bool goes_as_it_is(const TptSlot *slot, const TptValue *in)
{
    return in->kind == TPT_VALUE_NULL ? !slot->not_null : tpt_value_fits(&slot->conversion->to, in);
}

static __attribute__((noinline)) TptOutcome convert(TptEncoder *encoder, const TptSlot *slot,
                                                    const TptValue *in, TptValue *out)
{
    TptOutcome outcome = tpt_convert(slot->conversion, in, out, encoder->scratch);

    if (outcome == TPT_ROUNDED)
        encoder->just_rounded[encoder->just_rounded_count++] =
            (uint32_t)(slot - encoder->target->slots);
    if (in->kind == TPT_VALUE_NULL && slot->not_null)
        return TPT_NULL_REFUSED;
    return outcome == TPT_ROUNDED ? TPT_OK : outcome;
}

/* Leaves the row in `encoder->row`, or returns false and says which value was bad. */
static inline bool encode_row(TptEncoder *encoder, const TptValue *row, bool plain_ascii,
                              Fault *fault)
{
    const TptSlot *end = encoder->target->slots + encoder->target->slot_count;
    TptBuffer *buffer = &encoder->row;

    buffer->size = encoder->just_rounded_count = 0;

    char *out = tpt_put16(tpt_buffer_reserve(buffer, TPT_WIRE_OVERHEAD),
                          (uint16_t)encoder->target->slot_count);
    const char *limit = buffer->data + buffer->capacity;

    for (const TptSlot *slot = encoder->target->slots; slot < end; slot++) {
        const TptValue *in = &row[MAX(slot->field, 0)];
        TptOutcome outcome = TPT_OK;
        TptValue computed;
        TptValue value;

        if (slot->scalar != NULL) {
            outcome = tpt_sql_scalar_evaluate(slot->scalar, row, &computed, encoder->scratch);
            outcome = tpt_outcome_failed(outcome) ? outcome : TPT_OK;
            in = &computed;
        }
        const TptValue *sent = &value;
        if (in->kind != TPT_VALUE_TEXT && goes_as_it_is(slot, in))
            sent = in;
        else if (outcome == TPT_OK &&
                 !take_shortcut(slot, in, plain_ascii && slot->scalar == NULL, &value))
            outcome = convert(encoder, slot, in, &value);
        if (G_LIKELY(outcome == TPT_OK)) {
            size_t most =
                TPT_WIRE_OVERHEAD +
                (sent->kind == TPT_VALUE_TEXT || sent->kind == TPT_VALUE_BYTES ? sent->length : 0);

            if (G_UNLIKELY((size_t)(limit - out) <= most)) {
                tpt_buffer_end_at(buffer, out);
                out = tpt_buffer_reserve(buffer, most);
                limit = buffer->data + buffer->capacity;
            }
            out = tpt_wire_put(out, slot->wire, sent, &outcome);
        }
        if (G_UNLIKELY(outcome != TPT_OK)) {
            *fault = (Fault){outcome, slot, *in};
            return false;
        }
    }
    tpt_buffer_end_at(buffer, out);
    while (encoder->just_rounded_count > 0)
        encoder->rounded[encoder->just_rounded[--encoder->just_rounded_count]]++;
    return true;
}

/* A row that did not come from a file is kept as delimited text. */
static TptRecord record_of(TptEncoder *encoder, const TptBatch *batch, size_t row)
{
    TptRecord record = batch->records[row];
    TptBuffer *text = &encoder->record;

    if (record.bytes != NULL)
        return record;
    text->size = 0;
    for (size_t i = 0; i < batch->columns; i++) {
        const TptValue *value = tpt_batch_row(batch, row) + i;

        tpt_buffer_append(text, "|", i > 0);
        tpt_buffer_end_at(text, tpt_render(tpt_buffer_reserve(text, tpt_render_size(value)),
                                           &encoder->target->fields->fields[i].type, value));
    }
    return (TptRecord){text->data, (uint32_t)text->size, record.number};
}

static bool reject_row(TptEncoder *encoder, const TptBatch *batch, size_t row, const Fault *fault,
                       GError **error)
{
    const TptOutcomeInfo *info = tpt_outcome_info(fault->outcome);
    const TptConversion *conversion = fault->slot->conversion;
    TptValue text = tpt_render_text(&conversion->from, &fault->value, encoder->scratch);
    g_autofree char *shown = tpt_printable(text.bytes, text.length);
    g_autoptr(GString) reason = g_string_new("the value ");

    if (fault->value.kind != TPT_VALUE_NULL)
        g_string_append_printf(reason, "\"%s\" ", shown);
    g_string_append(reason, info->reason);
    if (fault->outcome == TPT_TOO_LONG || fault->outcome == TPT_OVERFLOW ||
        fault->outcome == TPT_FRACTION_TOO_LONG)
        g_string_append_printf(reason, " for %s",
                               tpt_type_describe(encoder->scratch, &conversion->to));
    else if (fault->outcome >= TPT_BAD_DATE && fault->outcome <= TPT_BAD_TIMESTAMP &&
             fault->slot->scalar == NULL)
        g_string_append(reason, conversion->to.format != NULL
                                    ? tpt_arena_printf(encoder->scratch, " in FORMAT '%s'",
                                                       conversion->to.format)
                                    : " in ISO form (others need a FORMAT)");
    return encoder->reject(encoder->context,
                           &(TptReject){.number = info->load_number,
                                        .column = fault->slot->name,
                                        .reason = reason->str,
                                        .source = batch->source,
                                        .record = record_of(encoder, batch, row),
                                        .unconverted = true,
                                        .teradata_stores = info->teradata_stores},
                           error);
}

static void note_origin(TptEncoder *encoder, const TptBatch *batch, size_t row, TptParcel *parcel)
{
    TptRecord record = record_of(encoder, batch, row);
    TptOrigin origin = {record.number, record.length, (uint32_t)encoder->row.size};

    tpt_buffer_append(&parcel->origins, &origin, sizeof origin);
    tpt_buffer_append(&parcel->origins, record.bytes, record.length);
}

bool tpt_encoder_encode(TptEncoder *encoder, const TptBatch *batch, TptParcel *const *parcels,
                        size_t sessions, GError **error)
{
    const TptTarget *target = encoder->target;
    bool by_key = target->routes_by_key && sessions > 1;
    bool keeps_hashes = target->duplicates != TPT_DUPLICATES_KEPT;
    TptParcel *parcel = parcels[encoder->turn++ % sessions];

    for (size_t i = 0; i < sessions; i++) {
        parcels[i]->source = batch->source;
        tpt_buffer_reserve(&parcels[i]->rows, batch->data.size * 2 / sessions);
    }
    for (size_t row = 0; row < batch->rows; row++) {
        Fault fault;

        tpt_arena_reset(encoder->scratch);
        if (!encode_row(encoder, tpt_batch_row(batch, row), batch->plain_ascii, &fault)) {
            if (!reject_row(encoder, batch, row, &fault, error))
                return false;
            continue;
        }
        uint64_t hash = keeps_hashes ? tpt_row_hash(&encoder->hasher, &encoder->row, false) : 0;
        uint64_t route = by_key ? tpt_row_hash(&encoder->hasher, &encoder->row, true) : hash;

        if (by_key || keeps_hashes)
            parcel = parcels[(route >> 32) * sessions >> 32];
        if (keeps_hashes)
            tpt_buffer_append(&parcel->hashes, &hash, sizeof hash);
        if (target->may_refuse)
            note_origin(encoder, batch, row, parcel);
        tpt_buffer_append(&parcel->rows, encoder->row.data, encoder->row.size);
        parcel->count++;
    }
    return true;
}
