#include "tpt/checker/plan.h"

#include "tpt/base/strings.h"
#include "tpt/types/text.h"

static const TptAttributeSpec *spec_of(const TptPlanOperator *op, const char *name)
{
    const TptAttributeSpec *spec = tpt_attribute_find(op->type->kind, name);

    g_assert(spec != NULL);
    return spec;
}

bool tpt_has_attribute(const TptPlanOperator *op, const char *name)
{
    return tpt_attribute_find(op->type->kind, name) != NULL;
}

const TptAttribute *tpt_attribute_given(const TptPlanOperator *op, const char *name)
{
    const TptAttributeSpec *spec = spec_of(op, name);
    const TptAttribute *found = NULL;

    /* The last one wins, since a step's overrides follow the definition's values. */
    TPT_EACH (const TptAttribute, attribute, op->attributes) {
        if (attribute->spec == spec)
            found = attribute;
    }
    return found != NULL && found->texts.count > 0 ? found : NULL;
}

const char *tpt_attribute_text(const TptPlanOperator *op, const char *name)
{
    const TptAttribute *given = tpt_attribute_given(op, name);

    return given != NULL ? ((const TptText *)given->texts.items[0])->chars
                         : spec_of(op, name)->default_value;
}

int64_t tpt_attribute_integer(const TptPlanOperator *op, const char *name)
{
    return g_ascii_strtoll(tpt_attribute_text(op, name), NULL, 10);
}

int tpt_attribute_choice(const TptPlanOperator *op, const char *name)
{
    return tpt_attribute_choice_of(spec_of(op, name), tpt_attribute_text(op, name));
}

bool tpt_attribute_flag(const TptPlanOperator *op, const char *name)
{
    return tpt_attribute_choice(op, name) == 1;
}

bool tpt_error_list_has(const TptPlanOperator *op, int number)
{
    const TptAttribute *list = tpt_attribute_given(op, "ErrorList");

    for (size_t i = 0; list != NULL && i < list->texts.count; i++) {
        if (g_ascii_strtoll(((const TptText *)list->texts.items[i])->chars, NULL, 10) == number)
            return true;
    }
    return false;
}

const char *tpt_text_delimiter(TptArena *arena, const TptPlanOperator *op)
{
    const char *hex = tpt_attribute_text(op, "TextDelimiterHEX");
    const char *text = tpt_attribute_text(op, "TextDelimiter");

    if (hex == NULL)
        return tpt_same_name(text, "TAB") ? "\t" : text;
    hex = tpt_arena_printf(arena, "%s%s", strlen(hex) == 1 ? "0" : "", hex);

    TptValue bytes = tpt_text_value(hex, strlen(hex));
    if (!tpt_text_decode_hex(&bytes, arena) || bytes.length == 0 ||
        memchr(bytes.bytes, '\0', bytes.length) != NULL)
        return NULL;
    return tpt_arena_strndup(arena, bytes.bytes, bytes.length);
}

TptList tpt_step_operators(TptArena *arena, const TptPlanStep *step)
{
    TptList all = {0};

    TPT_EACH (const TptPlanOperator, producer, step->producers)
        tpt_list_add(arena, &all, producer);
    TPT_EACH (const TptPlanOperator, target, step->targets)
        tpt_list_add(arena, &all, target);
    return all;
}

TptList tpt_plan_tdpids(TptArena *arena, const TptPlan *plan)
{
    TptList tdpids = {0};

    TPT_EACH (const TptPlanStep, step, plan->steps) {
        TPT_EACH (const TptPlanOperator, op, tpt_step_operators(arena, step)) {
            if (tpt_has_attribute(op, "TdpId") && tpt_attribute_given(op, "TdpId") != NULL)
                tpt_list_add(arena, &tdpids, tpt_attribute_text(op, "TdpId"));
        }
    }
    return tdpids;
}
