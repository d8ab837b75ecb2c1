/* A live server's tables, for the translator. */
#pragma once

#include "tpt/postgres/session.h"
#include "tpt/sql/catalog.h"

/* It lives in `arena`, uses the session, and works inside or outside a transaction. */
TptSqlCatalog *tpt_catalog_new(TptArena *arena, TptSession *session);
