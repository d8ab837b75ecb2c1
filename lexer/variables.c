#include "tpt/lexer/variables.h"

#include "tokens.h"
#include "tpt/base/strings.h"

struct TptVariables {
    TptArena *arena;
    GHashTable *by_name;
    TptList all;
};

TptVariables *tpt_variables_new(TptArena *arena, const TptVariables *base)
{
    TptVariables *variables = TPT_BOX(arena, TptVariables, arena, tpt_name_table_new(arena));

    for (size_t i = 0; base != NULL && i < base->all.count; i++)
        tpt_variables_set(variables, *(const TptVariable *)base->all.items[i]);
    return variables;
}

void tpt_variables_set(TptVariables *variables, TptVariable variable)
{
    TptVariable *stored = g_hash_table_lookup(variables->by_name, variable.name);

    if (stored == NULL) {
        stored = TPT_NEW(variables->arena, TptVariable);
        g_hash_table_insert(variables->by_name, (char *)variable.name, stored);
        tpt_list_add(variables->arena, &variables->all, stored);
    }
    if (variable.origin >= stored->origin)
        *stored = variable;
}

const TptVariable *tpt_variables_find(const TptVariables *variables, const char *name)
{
    return g_hash_table_lookup(variables->by_name, name);
}

TptList tpt_variables_all(const TptVariables *variables)
{
    return variables->all;
}

const char *tpt_variable_name(TptArena *arena, TptSpan span)
{
    const char *text = span.source->text + span.start;
    size_t length = span.end - span.start;
    size_t mark = *text == '@';

    return text[mark] == '\'' || text[mark] == '"'
               ? tpt_arena_unquote(arena, text + mark, length - mark)
               : tpt_arena_strndup(arena, text + mark, length - mark);
}

static size_t operand_length(const TptToken *token)
{
    if (tpt_token_is(token, "-") && token[1].kind == TPT_TOKEN_INTEGER)
        return 2;
    if (token->kind == TPT_TOKEN_WORD && tpt_token_is(token + 1, "="))
        return 0;
    /* A character set's name, such as UTF-8. */
    if (token->kind == TPT_TOKEN_WORD && tpt_token_is(token + 1, "-") &&
        token[2].kind == TPT_TOKEN_INTEGER)
        return 3;
    return token->kind >= TPT_TOKEN_WORD && token->kind <= TPT_TOKEN_TEMPLATE;
}

static size_t scalar_length(const TptToken *tokens)
{
    size_t length = operand_length(tokens);

    while (length > 0 && tokens[length].kind == TPT_TOKEN_CONCATENATE) {
        size_t more = operand_length(tokens + length + 1);

        length = more > 0 ? length + 1 + more : 0;
    }
    return length;
}

size_t tpt_value_length(const TptToken *tokens)
{
    size_t length = 0;

    if (!tpt_token_is(tokens, "["))
        return scalar_length(tokens);
    do
        length += 1 + scalar_length(tokens + length + 1);
    while (tpt_token_is(tokens + length, ","));
    return tpt_token_is(tokens + length, "]") ? length + 1 : 0;
}

/* Quotes nothing but the name of a variable that is known to be one, as the rest may be a password.
 */
static bool fail_after(TptDiagnostics *diagnostics, const TptToken *token, const char *previous)
{
    if (previous == NULL)
        tpt_report_error(diagnostics, token->span, "TPT04183: expected Name = 'value'");
    else
        tpt_report_error(diagnostics, token->span, "TPT04183: the value of %s is malformed",
                         previous)
            ->hint = "Put the value in single quotes, and write a quote inside it twice.";
    return false;
}

bool tpt_variables_read(TptVariables *variables, const TptSource *source, TptVariableOrigin origin,
                        TptDiagnostics *diagnostics)
{
    TptSource *private = tpt_arena_copy(variables->arena, source, sizeof *source);
    const char *name = NULL;
    TptTokens tokens;

    private->holds_values = true;
    if (!tpt_tokenize(private, diagnostics, &tokens))
        return false;
    for (const TptToken *at = tokens.items; at->kind != TPT_TOKEN_END;) {
        if (tpt_token_is(at, ",|;")) {
            at++;
            continue;
        }
        bool glued = at > tokens.items && at[-1].kind == TPT_TOKEN_STRING &&
                     at[-1].span.end == at->span.start;
        if (glued || at->kind != TPT_TOKEN_WORD || !tpt_token_is(at + 1, "="))
            return fail_after(diagnostics, at, name);
        name = tpt_variable_name(variables->arena, at->span);

        size_t length = tpt_value_length(at + 2);
        if (length == 0)
            return fail_after(diagnostics, at + 2, name);
        tpt_variables_set(variables, (TptVariable){name, at->span, {at + 2, length}, origin});
        at += 2 + length;
    }
    return true;
}
