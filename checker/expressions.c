/* The expressions of WHERE, CASE and derived columns. Each yields text, a number or a truth. */
#include "context.h"

#include "tpt/base/strings.h"

enum { DEEPEST = 1000 };

static const char *const yield_names[] = {"a value", "text", "a number", "a condition"};

static TptYield column_yield(const TptType *type)
{
    return tpt_type_is_number(type) || (type->kind == TPT_DATE && !type->ansi_date)
               ? TPT_YIELDS_NUMBER
               : TPT_YIELDS_TEXT;
}

static void read_number(TptChecker *checker, const TptAstName *token, TptValue *number)
{
    TptType type = strpbrk(token->text, "Ee") != NULL
                       ? (TptType){TPT_FLOAT}
                       : (TptType){TPT_NUMBER, 0, TPT_MAX_DIGITS, TPT_ANY_SCALE};
    TptValue text = tpt_text_value(token->text, strlen(token->text));
    const char *problem = NULL;
    const TptConversion *conversion =
        tpt_conversion_new(checker->arena, &(TptType){TPT_VARCHAR}, &type, TPT_EXACT,
                           (TptRules){checker->options.settings}, &problem);

    if (tpt_convert(conversion, &text, number, checker->arena) != TPT_OK)
        tpt_report_error(checker->diagnostics, token->span, "this number is out of range");
}

static unsigned orders_of(const char *sign)
{
    unsigned orders = (strchr(sign, '<') != NULL ? TPT_LESS : 0U) |
                      (strchr(sign, '=') != NULL ? TPT_EQUAL : 0U) |
                      (strchr(sign, '>') != NULL ? TPT_GREATER : 0U);

    return *sign == '!' || *sign == '^' ? TPT_LESS | TPT_GREATER : orders;
}

/* Checks an operand, and returns what it yields: `wanted`, unless that is anything. */
static TptYield add_operand(TptChecker *checker, TptExpression *parent,
                            const TptAstExpression *syntax, const TptSchema *schema,
                            TptYield wanted)
{
    const TptExpression *operand = tpt_check_expression(checker, syntax, schema, wanted);

    tpt_list_add(checker->arena, &parent->operands, operand);
    return wanted != TPT_YIELDS_ANY ? wanted : operand->yields;
}

static void check_operands(TptChecker *checker, TptExpression *checked,
                           const TptAstExpression *syntax, const TptSchema *schema)
{
    bool is_case = syntax->kind == TPT_AST_CASE;
    TptYield shared = TPT_YIELDS_ANY;

    if (syntax->kind >= TPT_AST_NEGATE && syntax->kind <= TPT_AST_DIVIDE)
        shared = TPT_YIELDS_NUMBER;
    else if (syntax->kind == TPT_AST_CONCATENATE)
        shared = TPT_YIELDS_TEXT;
    else if (syntax->kind >= TPT_AST_NOT && !is_case)
        shared = TPT_YIELDS_TRUTH;
    for (size_t i = 0; i < syntax->operands.count; i++) {
        if (is_case && i % 2 == 0 && i + 1 < syntax->operands.count)
            add_operand(checker, checked, syntax->operands.items[i], schema, TPT_YIELDS_TRUTH);
        else
            shared = add_operand(checker, checked, syntax->operands.items[i], schema, shared);
    }
    checked->yields = syntax->kind == TPT_AST_COMPARE || syntax->kind == TPT_AST_IS_NULL
                          ? TPT_YIELDS_TRUTH
                          : shared;
    if (syntax->kind == TPT_AST_COMPARE)
        checked->orders = orders_of(syntax->token->text);
}

const TptExpression *tpt_check_expression(TptChecker *checker, const TptAstExpression *syntax,
                                          const TptSchema *schema, TptYield wanted)
{
    TptExpression *checked = TPT_BOX(checker->arena, TptExpression, syntax->kind);

    if (syntax->depth > DEEPEST) {
        tpt_report_error(checker->diagnostics, syntax->span, "this expression is more than %d deep",
                         DEEPEST);
    } else if (syntax->kind == TPT_AST_COLUMN) {
        ptrdiff_t column = schema != NULL ? tpt_find_column(checker, schema, syntax->token) : -1;

        checked->column = (size_t)MAX(column, 0);
        checked->yields = column >= 0 ? column_yield(&schema->fields[column].type) : TPT_YIELDS_ANY;
    } else if (syntax->kind == TPT_AST_STRING) {
        checked->constant = tpt_text_value(syntax->token->text, strlen(syntax->token->text));
        checked->yields = TPT_YIELDS_TEXT;
    } else if (syntax->kind == TPT_AST_NUMBER) {
        read_number(checker, syntax->token, &checked->constant);
        checked->yields = TPT_YIELDS_NUMBER;
    } else {
        check_operands(checker, checked, syntax, schema);
    }
    if (wanted != TPT_YIELDS_ANY && checked->yields != TPT_YIELDS_ANY && checked->yields != wanted)
        tpt_report_error(checker->diagnostics, syntax->span, "this is %s, where %s is needed",
                         yield_names[checked->yields], yield_names[wanted]);
    return checked;
}
