/* Attribute declarations and values, against the catalogue. No message quotes a free-text value. */
#include "context.h"

#include "tpt/base/strings.h"

static const char *nearest_among(TptArena *arena, TptSpelling *spelling, const char *choices)
{
    g_auto(GStrv) names = g_strsplit(choices, "|", -1);

    for (char **name = names; *name != NULL; name++) {
        tpt_spelling_consider(spelling, *name);
        if (spelling->nearest == *name)
            spelling->nearest = tpt_arena_strdup(arena, *name);
    }
    return spelling->nearest;
}

static void report_unknown(TptChecker *checker, const TptOperatorType *type, const TptAstName *name)
{
    TptSpelling spelling = {.typed = name->text};

    for (const TptAttributeSpec *spec = tpt_attribute_specs; spec->names != NULL; spec++) {
        if (tpt_attribute_applies(spec, type->kind))
            nearest_among(checker->arena, &spelling, spec->names);
    }
    tpt_report_warning(checker->diagnostics, name->span,
                       "%s has no attribute \"%s\", so its value is ignored", type->name,
                       name->text)
        ->hint = tpt_hint_nearest(checker->arena, spelling.nearest);
}

static bool check_declared_type(TptChecker *checker, const TptAstPhrase *declaration)
{
    static const char types[] = "|ARRAY|INTEGER|INT|INTEGER ARRAY|VARCHAR|VARCHAR ARRAY|CHAR|"
                                "CHAR ARRAY|CHARACTER|CHAR VARYING|CHARACTER VARYING";
    const char *words = tpt_phrase_text(checker->arena, declaration, declaration->words.count - 1);

    if (tpt_choice_index(types, words) >= 0)
        return true;
    tpt_report_error(checker->diagnostics, declaration->span,
                     "an attribute is declared as VARCHAR or INTEGER, then its name")
        ->hint = declaration->words.count > 2 ? "Is a comma or an equals sign missing?" : NULL;
    return false;
}

static bool check_choice(TptChecker *checker, const TptAttributeSpec *spec, const char *name,
                         const TptText *text)
{
    const char *choices = spec->kind == TPT_ATTRIBUTE_FLAG ? "Yes|No" : spec->choices;
    g_auto(GStrv) each = g_strsplit(choices, "|", -1);
    g_autofree char *listed = g_strjoinv("', '", each);

    if (tpt_attribute_choice_of(spec, text->chars) >= 0)
        return true;
    tpt_report_error(checker->diagnostics, text->span, "TPT10310: %s must be %s'%s'", name,
                     each[1] != NULL ? "one of " : "", listed)
        ->hint = tpt_hint_nearest(
        checker->arena, nearest_among(checker->arena, &(TptSpelling){text->chars}, choices));
    return false;
}

static bool check_value(TptChecker *checker, const TptAttributeSpec *spec, const char *name,
                        TptList texts)
{
    const TptText *text = texts.items[0];

    if (texts.count > 1 && spec->kind != TPT_ATTRIBUTE_TEXTS) {
        tpt_report_error(checker->diagnostics, text->span, "%s takes one value, not an array",
                         name);
        return false;
    }
    if (spec->kind == TPT_ATTRIBUTE_FLAG || spec->kind == TPT_ATTRIBUTE_CHOICE)
        return check_choice(checker, spec, name, text);
    if (spec->kind == TPT_ATTRIBUTE_INTEGER &&
        !g_ascii_string_to_signed(text->chars, 10, spec->minimum, INT64_MAX, NULL, NULL)) {
        tpt_report_error(checker->diagnostics, text->span,
                         "TPT10310: %s must be a whole number, %" G_GINT64_FORMAT " or more", name,
                         spec->minimum);
        return false;
    }
    return true;
}

static bool is_default(const TptAttributeSpec *spec, const TptText *text)
{
    if (spec->kind == TPT_ATTRIBUTE_FLAG)
        return tpt_attribute_choice_of(spec, text->chars) ==
               tpt_attribute_choice_of(spec, spec->default_value);
    return tpt_same_name(text->chars, spec->default_value);
}

static void check_attribute(TptChecker *checker, const TptOperatorType *type,
                            const TptAstAttribute *written, TptList *checked)
{
    TptList words = written->declaration->words;
    const TptAstName *name = words.items[words.count - 1];
    const TptAttributeSpec *spec = tpt_attribute_find(type->kind, name->text);
    TptAttribute attribute = {.spec = spec};

    if (!check_declared_type(checker, written->declaration) || written->value == NULL ||
        type->kind == TPT_OPERATOR_UNSUPPORTED)
        return;
    if (spec == NULL) {
        report_unknown(checker, type, name);
        return;
    }
    /* Generated scripts write an empty string for "not set". */
    attribute.span = written->value->span;
    TPT_EACH (const TptText, text, written->value->texts) {
        if (text->length > 0)
            tpt_list_add(checker->arena, &attribute.texts, text);
    }
    if (attribute.texts.count > 0 && !check_value(checker, spec, name->text, attribute.texts))
        attribute = (TptAttribute){.spec = spec, .span = attribute.span, .invalid = true};
    if (attribute.texts.count > 0 && spec->use == TPT_UNSUPPORTED &&
        !is_default(spec, attribute.texts.items[0]))
        tpt_report_error(checker->diagnostics, name->span, "%s is not supported yet", name->text);
    tpt_list_add(checker->arena, checked,
                 tpt_arena_copy(checker->arena, &attribute, sizeof attribute));
}

void tpt_check_attributes(TptChecker *checker, const TptOperatorType *type, TptList written,
                          TptList *checked)
{
    TPT_EACH (const TptAstAttribute, attribute, written)
        check_attribute(checker, type, attribute, checked);
}

static bool was_reported(const TptPlanOperator *op, const TptAttributeSpec *spec)
{
    TPT_EACH (const TptAttribute, attribute, op->attributes) {
        if (attribute->spec == spec && attribute->invalid)
            return true;
    }
    return false;
}

bool tpt_check_required(TptChecker *checker, const TptPlanOperator *op)
{
    bool complete = true;

    for (const TptAttributeSpec *spec = tpt_attribute_specs; spec->names != NULL; spec++) {
        if (spec->use != TPT_REQUIRED || !tpt_attribute_applies(spec, op->type->kind) ||
            tpt_attribute_given(op, spec->names) != NULL)
            continue;
        if (!was_reported(op, spec))
            tpt_report_error(checker->diagnostics, op->span,
                             "operator \"%s\" needs a value for its attribute %s", op->name,
                             spec->names);
        complete = false;
    }
    return complete;
}
