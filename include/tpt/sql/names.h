/* Names and strings, on their way from Teradata SQL and into PostgreSQL. */
#pragma once

#include "tpt/sql/catalog.h"

/* Reads an attribute's value such as ` db."My Table"`. False if it is not a table's name. */
bool tpt_sql_name_parse(TptArena *arena, const char *text, TptSqlName *name);
const char *tpt_sql_quote_name(TptArena *arena, const char *name);
/* A literal that means the same under any setting of standard_conforming_strings. */
const char *tpt_sql_quote_text(TptArena *arena, const char *text);
