/*
 * The job script language. Types, attribute names and DML options are read as plain words, and the
 * checker looks them up, so that few words are reserved and a misspelling gets a useful hint.
 */
%require "3.7"
%expect 0
%define api.prefix {tpt_grammar_}
%define api.token.prefix {TOKEN_}
%define api.pure full
%define api.push-pull push
%define api.value.type union
%define api.location.type {TptSpan}
%define parse.error custom
%define parse.lac full
%locations
%parse-param {TptParser *parser}

%code requires {
#include "parser/build.h"
}

%code provides {
bool tpt_grammar_accepts(tpt_grammar_pstate *state, int token);
}

%code {
#define YYMAXDEPTH 500
#define YYLLOC_DEFAULT(span, parts, count)                                                         \
    ((span) = (count) > 0 ? tpt_span_join(YYRHSLOC(parts, 1), YYRHSLOC(parts, count))              \
                          : YYRHSLOC(parts, 0))
#define NODE(...) TPT_BOX(parser->arena, __VA_ARGS__)
#define NONE ((TptList){0})
#define APPEND(list, item) tpt_ast_append(parser, list, item)
#define ADD_TO_JOB(list, item) tpt_list_add(parser->arena, &parser->job->list, item)

static void yyerror(const TptSpan *span, TptParser *parser, const char *message)
{
    (void)message;
    tpt_report_error(parser->diagnostics, *span, "parentheses are nested too deeply");
}
}

%token END 0 "the end of the script"
%token WORD "a name" QUOTED_NAME "a quoted name" STRING "a string" INTEGER "a number"
%token CONCATENATE "'||'" OTHER
%token APPLY ATTRIBUTES CHARACTER DEFINE DESCRIPTION EXTERNAL FROM INPUT JOB NAME
%token NULL "NULL" OPERATOR OUTPUT SCHEMA SELECT SET STEP TO TYPE USING VIA OPTION "a DML option"

%type <const TptAstName *> name charset_name instances
%type <TptAstPhrase *> phrase words option
%type <TptList> columns column_list pieces elements attributes attribute_list names
%type <TptList> groups group_list statements options
%type <const TptText *> text scalar element external_name
%type <const TptAstValue *> value
%type <const TptAstAttribute *> attribute
%type <const TptAstSchemaUse *> schema_use
%type <TptAstSchemaClause> schema_clause
%type <const TptAstOperatorUse *> operator_use via
%type <const TptAstGroup *> group
%type <const TptAstSelect *> select
%type <const TptAstApply *> apply

%%

script
    : charset DEFINE JOB name description '(' body ')' optional_semicolon
        { parser->job->name = $name; }
    ;

charset
    : %empty
    | USING CHARACTER SET charset_name { parser->job->character_set = $charset_name; }
    ;

charset_name
    : name
    | STRING           { $$ = tpt_ast_name(parser, @$); }
    | WORD '-' INTEGER { $$ = tpt_ast_name(parser, @$); }
    ;

body
    : body_item
    | body body_item
    ;

body_item
    : definition
    | apply
        { ADD_TO_JOB(steps, NODE(TptAstStep, NULL, $apply, @apply)); }
    | STEP name '(' definitions apply ')' ';'
        { ADD_TO_JOB(steps, NODE(TptAstStep, $name, $apply, @name)); }
    ;

definitions
    : %empty
    | definitions definition
    ;

definition
    : DEFINE SCHEMA name description columns ';'
        { ADD_TO_JOB(schemas, NODE(TptAstSchema, $name, $columns)); }
    | DEFINE OPERATOR name empty_parentheses description TYPE words schema_clause external_name
      attributes ';'
        { ADD_TO_JOB(operators, NODE(TptAstOperator, $name, $words, $schema_clause, $external_name,
                                     $attributes)); }
    | DEFINE error ';'
    ;

columns
    : '(' column_list ')' { $$ = $column_list; }
    ;

column_list
    : name phrase                 { $$ = APPEND(NONE, NODE(TptAstColumn, $name, $phrase)); }
    | column_list ',' name phrase { $$ = APPEND($1, NODE(TptAstColumn, $name, $phrase)); }
    ;

words
    : WORD       { $$ = tpt_ast_add_word(parser, NULL, @1); }
    | words WORD { $$ = tpt_ast_add_word(parser, $1, @2); }
    ;

phrase
    : WORD                  { $$ = tpt_ast_add_word(parser, NULL, @1); }
    | phrase WORD           { $$ = tpt_ast_add_word(parser, $1, @2); }
    | phrase '(' size ')'   { $$ = tpt_ast_add_number($1, @size); }
    | phrase '(' size ',' INTEGER ')'
                            { $$ = tpt_ast_add_number(tpt_ast_add_number($1, @size), @5); }
    | phrase '(' phrase ')' { $$ = tpt_ast_add_phrase(parser, $1, $3); }
    | phrase '(' STRING ')'
    ;

size
    : INTEGER
    | '*'
    ;

schema_clause
    : %empty                             { $$ = (TptAstSchemaClause){0}; }
    | schema_use                         { $$ = (TptAstSchemaClause){.plain = $1}; }
    | INPUT schema_use                   { $$ = (TptAstSchemaClause){.input = $2}; }
    | OUTPUT schema_use                  { $$ = (TptAstSchemaClause){.output = $2}; }
    | INPUT schema_use OUTPUT schema_use { $$ = (TptAstSchemaClause){.input = $2, .output = $4}; }
    ;

schema_use
    : SCHEMA name    { $$ = NODE(TptAstSchemaUse, .name = $name, .span = @$); }
    | SCHEMA '*'     { $$ = NODE(TptAstSchemaUse, .span = @$); }
    | SCHEMA columns { $$ = NODE(TptAstSchemaUse, .columns = $columns, .span = @$); }
    ;

external_name
    : %empty             { $$ = NULL; }
    | EXTERNAL NAME text { $$ = $text; }
    ;

attributes
    : %empty                            { $$ = NONE; }
    | ATTRIBUTES '(' ')'                { $$ = NONE; }
    | ATTRIBUTES '(' attribute_list ')' { $$ = $attribute_list; }
    ;

attribute_list
    : attribute                    { $$ = APPEND(NONE, $attribute); }
    | attribute_list ',' attribute { $$ = APPEND($1, $attribute); }
    ;

attribute
    : phrase           { $$ = NODE(TptAstAttribute, $phrase, NULL); }
    | phrase '=' value { $$ = NODE(TptAstAttribute, $phrase, $value); }
    ;

value
    : scalar           { $$ = NODE(TptAstValue, APPEND(NONE, $scalar), @$); }
    | '[' elements ']' { $$ = NODE(TptAstValue, $elements, @$); }
    ;

scalar
    : text
    | INTEGER     { $$ = tpt_text_of_span(parser->arena, @$); }
    | '-' INTEGER { $$ = tpt_text_of_span(parser->arena, @$); }
    ;

elements
    : element              { $$ = APPEND(NONE, $element); }
    | elements ',' element { $$ = APPEND($1, $element); }
    ;

element
    : scalar
    | NULL { $$ = NULL; }
    ;

apply
    : APPLY groups TO operator_use via select ';'
        { $$ = NODE(TptAstApply, $groups, $operator_use, $via, $select); }
    | APPLY error ';'
        { $$ = NULL; }
    ;

groups
    : %empty { $$ = NONE; }
    | group_list
    ;

group_list
    : group                { $$ = APPEND(NONE, $group); }
    | group_list ',' group { $$ = APPEND($1, $group); }
    ;

group
    : text options               { $$ = NODE(TptAstGroup, APPEND(NONE, $text), $options, @text); }
    | '(' statements ')' options { $$ = NODE(TptAstGroup, $statements, $options, @statements); }
    ;

statements
    : text                { $$ = APPEND(NONE, $text); }
    | statements ',' text { $$ = APPEND($1, $text); }
    ;

options
    : %empty         { $$ = NONE; }
    | options option { $$ = APPEND($1, $option); }
    ;

option
    : OPTION      { $$ = tpt_ast_add_word(parser, NULL, @1); }
    | option WORD { $$ = tpt_ast_add_word(parser, $1, @2); }
    | option '(' names ')'
    ;

operator_use
    : OPERATOR '(' name empty_parentheses instances attributes ')'
        { $$ = NODE(TptAstOperatorUse, $name, $instances, $attributes); }
    ;

instances
    : %empty          { $$ = NULL; }
    | '[' INTEGER ']' { $$ = tpt_ast_name(parser, @2); }
    ;

via
    : %empty           { $$ = NULL; }
    | VIA operator_use { $$ = $operator_use; }
    ;

select
    : %empty                             { $$ = NULL; }
    | SELECT '*' FROM operator_use via   { $$ = NODE(TptAstSelect, NONE, $operator_use, $via, @1); }
    | SELECT names FROM operator_use via { $$ = NODE(TptAstSelect, $names, $operator_use, $via, @1); }
    ;

names
    : name           { $$ = APPEND(NONE, $name); }
    | names ',' name { $$ = APPEND($1, $name); }
    ;

name
    : WORD        { $$ = tpt_ast_name(parser, @$); }
    | QUOTED_NAME { $$ = tpt_ast_name(parser, @$); }
    ;

text
    : pieces { $$ = tpt_text_new(parser->arena, $pieces, @$); }
    ;

pieces
    : STRING                     { $$ = tpt_ast_add_piece(parser, NONE, @1); }
    | pieces CONCATENATE STRING  { $$ = tpt_ast_add_piece(parser, $1, @3); }
    | pieces CONCATENATE INTEGER { $$ = tpt_ast_add_piece(parser, $1, @3); }
    ;

description
    : %empty
    | DESCRIPTION text
    ;

empty_parentheses
    : %empty
    | '(' ')'
    ;

optional_semicolon
    : %empty
    | ';'
    ;

%%

static int yyreport_syntax_error(const yypcontext_t *context, TptParser *parser)
{
    yysymbol_kind_t kinds[6];
    const char *names[G_N_ELEMENTS(kinds)];
    int count = yypcontext_expected_tokens(context, kinds, G_N_ELEMENTS(kinds));
    int shown = 0;

    for (int i = 0; i < count; i++) {
        if (kinds[i] != YYSYMBOL_QUOTED_NAME && kinds[i] != YYSYMBOL_CONCATENATE)
            names[shown++] = yysymbol_name(kinds[i]);
    }
    tpt_report_syntax_error(parser, names, shown);
    return 0;
}

bool tpt_grammar_accepts(tpt_grammar_pstate *state, int token)
{
    yysymbol_kind_t kinds[YYNTOKENS];
    int count = yypstate_expected_tokens(state, kinds, YYNTOKENS);

    for (int i = 0; i < count; i++) {
        if (kinds[i] == YYTRANSLATE(token))
            return true;
    }
    return false;
}
