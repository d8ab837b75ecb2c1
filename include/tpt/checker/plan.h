/* A checked job: what running it, and every report on it, works from. It lives in one arena. */
#pragma once

#include "tpt/checker/catalog.h"
#include "tpt/sql/request.h"
#include "tpt/types/charset.h"

typedef struct {
    const TptAttributeSpec *spec;
    TptList texts; /* TptText *; none if the value is empty or invalid. */
    TptSpan span;
    bool invalid;
} TptAttribute;

/* One use of an operator in a step. */
typedef struct {
    const char *name;
    const TptOperatorType *type;
    unsigned instances;
    TptList attributes;      /* TptAttribute *, for those that were given a value. */
    const TptSchema *schema; /* The rows that it makes or takes. NULL if it is standalone. */
    TptSpan span;
} TptPlanOperator;

typedef struct {
    TptList requests; /* TptSqlRequest * */
    bool ignore_duplicates;
} TptPlanGroup;

typedef struct {
    const char *name;
    const TptPlanOperator *producer; /* NULL if the target is standalone. */
    const TptPlanOperator *target;
    const size_t *projection;   /* The producer's column for each of the target's; NULL for all. */
    const TptSqlRequest *query; /* The producer's SelectStmt. */
    TptList groups;             /* TptPlanGroup * */
} TptPlanStep;

typedef struct {
    const TptCharset *charset;
    TptList steps; /* TptPlanStep * */
} TptPlan;

/* In these, `name` must be an attribute of the operator's type. All but the first use defaults. */
const TptAttribute *tpt_attribute_given(const TptPlanOperator *op, const char *name);
const char *tpt_attribute_text(const TptPlanOperator *op, const char *name);
int64_t tpt_attribute_integer(const TptPlanOperator *op, const char *name);
/* The position of the value among the attribute's choices. */
int tpt_attribute_choice(const TptPlanOperator *op, const char *name);
bool tpt_attribute_flag(const TptPlanOperator *op, const char *name);

bool tpt_error_list_has(const TptPlanOperator *op, int number);
/* The bytes between fields, from TextDelimiter or TextDelimiterHEX. NULL if the hex is bad. */
const char *tpt_text_delimiter(TptArena *arena, const TptPlanOperator *op);
/* The TdpIds that the job's operators name. */
TptList tpt_plan_tdpids(TptArena *arena, const TptPlan *plan);
