%top{
#include "tpt/lexer/lexer.h"
}

%option reentrant nodefault noyywrap nounput noinput never-interactive 8bit
%option prefix="tpt_script_"
%option extra-type="TptSpan *"

%{
#define YY_USER_ACTION                                                                             \
    yyextra->start = yyextra->end;                                                                 \
    yyextra->end += (uint32_t)yyleng;
%}

word          [A-Za-z_][A-Za-z0-9_$#]*
exponent      [Ee][-+]?[0-9]+
open_string   '([^']|'')*
open_name     \"([^"\n]|\"\")*
open_comment  "/*"([^*]|\*+[^*/])*

%%

[ \t\r\n\f\v\x1A]+ |
"\xC2\xA0"         |
"--"[^\n]*         |
{open_comment}\*+"/"    ;

{word}                  return TPT_TOKEN_WORD;
{open_name}\"           return TPT_TOKEN_QUOTED_NAME;
{open_string}'          return TPT_TOKEN_STRING;
[0-9]+                  return TPT_TOKEN_INTEGER;
([0-9]+\.[0-9]*|\.[0-9]+){exponent}? |
[0-9]+{exponent}        return TPT_TOKEN_NUMBER;
[<>]=?|"<>"|[!^]=       return TPT_TOKEN_COMPARISON;
@{word}|@'{word}'       return TPT_TOKEN_VARIABLE;
\$\$?{word}             return TPT_TOKEN_TEMPLATE;
"||"                    return TPT_TOKEN_CONCATENATE;

{open_string}      |
{open_name}        |
{open_comment}\**       return TPT_TOKEN_UNCLOSED;

[\xC0-\xF7][\x80-\xBF]{1,3} |
.                       return TPT_TOKEN_SYMBOL;

%%
