/*
 * What the checker's files share. A definition with a mistake still gets an entry, with NULL for
 * the part that is unknown, so that its uses add no errors of their own.
 */
#pragma once

#include "tpt/checker/checker.h"
#include "tpt/parser/ast.h"

/* Names of one kind. A look-up tries the exact spelling, then ignores letter case. */
typedef struct {
    const char *noun;
    GHashTable *exact;
    GHashTable *folded;
} TptScope;

typedef struct {
    TptArena *arena;
    TptDiagnostics *diagnostics;
    const TptCharset *charset;
    TptScope schemas;   /* TptSchema *, with no fields if it has a mistake. */
    TptScope operators; /* TptDefinition * */
} TptChecker;

typedef struct {
    const TptAstOperator *syntax;
    const TptOperatorType *type;
    const TptSchema *schema; /* A producer's, or the one that a consumer names in place of `*`. */
    TptList attributes;
} TptDefinition;

TptScope tpt_scope_new(const char *noun);
void tpt_scope_clear(TptScope *scope);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TptScope, tpt_scope_clear)
void tpt_scope_define(TptChecker *checker, TptScope *scope, const TptAstName *name,
                      const void *item);
/* Reports a name that is not defined, and returns NULL. */
const void *tpt_scope_find(TptChecker *checker, const TptScope *scope, const TptAstName *name);
/* The phrase's first `count` words, with blanks between them. */
const char *tpt_phrase_text(TptArena *arena, const TptAstPhrase *phrase, size_t count);

const TptSchema *tpt_check_schema(TptChecker *checker, const char *name, TptList columns);
const TptDefinition *tpt_check_operator(TptChecker *checker, const TptAstOperator *syntax);
/* Adds the attributes that have a good value to `checked`. */
void tpt_check_attributes(TptChecker *checker, const TptOperatorType *type, TptList written,
                          TptList *checked);
/* False if a required attribute has no usable value. */
bool tpt_check_required(TptChecker *checker, const TptPlanOperator *op);
void tpt_check_file_operator(TptChecker *checker, const TptPlanOperator *op);
const TptPlanStep *tpt_check_step(TptChecker *checker, const char *name, const TptAstApply *apply);
void tpt_check_groups(TptChecker *checker, TptPlanStep *step, TptList groups);
const TptSqlRequest *tpt_check_sql(TptChecker *checker, const TptPlanOperator *op,
                                   const TptText *text, TptSqlUse use);
