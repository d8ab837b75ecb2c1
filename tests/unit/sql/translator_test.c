/* The translator with no server: names, the splitting of files, and safety on damaged input. */
#include "tests/unit/support.h"

#include "tpt/base/error.h"
#include "tpt/sql/names.h"
#include "tpt/sql/statement.h"

static const TptSource *source_of(TptArena *arena, const char *text)
{
    return tpt_source_new(arena, "test", text, strlen(text));
}

static void names_fold_whether_quoted_or_not(void **state)
{
    TptArena *arena = ((Fixture *)*state)->arena;
    TptSqlName name;

    assert_true(tpt_sql_name_parse(arena, " Sales . \"My \"\"Table\"\"\" ", &name));
    assert_string_equal(name.database, "sales");
    assert_string_equal(tpt_sql_quote_name(arena, name.name), "\"my \"\"table\"\"\"");
    assert_false(tpt_sql_name_parse(arena, "a.b.c", &name));
    assert_false(tpt_sql_name_parse(arena, "a; b", &name));
    assert_false(tpt_sql_name_parse(arena, "\"\"", &name));
    assert_string_equal(tpt_sql_quote_text(arena, "a'\\"), "E'a''\\\\'");
}

static void a_statement_ends_at_its_own_semicolon(void **state)
{
    static const char *const statements[] = {
        "SEL ';' /* ; */ \"a;\" -- ;\n;",
        "SEL (1;",
        "CM m AS (DEL t; SEL CASE WHEN 1 = 1 THEN (CASE 1 WHEN 1 THEN 1 END) END;);",
        "REPLACE PROCEDURE p () BEGIN CASE x WHEN 1 THEN BEGIN TRANSACTION; END CASE; END;",
    };
    TptArena *arena = ((Fixture *)*state)->arena;

    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++) {
        const TptSource *source =
            source_of(arena, tpt_arena_printf(arena, " %s DEL t;", statements[i]));

        assert_int_equal(tpt_sql_next_statement(source, 0).end, 1 + strlen(statements[i]));
    }
}

static const TptSqlTable *find_no_table(G_GNUC_UNUSED TptSqlCatalog *catalog,
                                        G_GNUC_UNUSED TptArena *arena, TptSqlName name,
                                        GError **error)
{
    tpt_fail_rdbms(error, 3807, "%s", name.name);
    return NULL;
}

static const char *find_any_schema(G_GNUC_UNUSED TptSqlCatalog *catalog,
                                   G_GNUC_UNUSED TptArena *arena, TptSqlName name,
                                   G_GNUC_UNUSED GError **error)
{
    return name.database ?: "d";
}

static bool list_nothing(G_GNUC_UNUSED TptSqlCatalog *catalog, G_GNUC_UNUSED TptArena *arena,
                         G_GNUC_UNUSED TptSqlListing listing, G_GNUC_UNUSED TptSqlName name,
                         G_GNUC_UNUSED TptList *names, G_GNUC_UNUSED GError **error)
{
    return true;
}

/* The first three make what the others use. Blanks stand between all tokens. */
static const char *const samples[] = {
    "CT t ( k INT NOT NULL , v VARCHAR ( 5 ) , d DATE FORMAT 'YYYY' , n DECIMAL ( 5 , 2 ) , "
    "s TIMESTAMP , i INTERVAL DAY , b BYTE ( 2 ) , p PERIOD( DATE ) , j JSON , f FLOAT ) INDEX ( v "
    ")",
    "CM m ( a INT DEFAULT 1 , c CHAR ) AS ( DEL t WHERE k = :a ; )",
    "CV w AS SEL * FROM t",
    "SEL DISTINCT TOP 3 k + 1 AS a , SUM ( n ) , v || d FROM t GROUP BY ROLLUP ( 1 , v ) , d "
    "HAVING a > 1 QUALIFY RANK ( ) OVER ( PARTITION BY v ORDER BY a DESC ) = 1 ORDER BY 2",
    "WITH RECURSIVE r ( x ) AS ( SEL 1 UNION ALL SEL x FROM r ) SEL * FROM r LEFT JOIN w ON x = k "
    "WHERE ( k , v ) IN ( SEL k , v FROM t MINUS SEL 1 , 'a' ) AND v LIKE ANY ( 'a%' ) SAMPLE 2",
    "SEL CASE k WHEN 1 THEN n ELSE NULL END , CAST ( f AS CHAR ( 9 ) ) , ( s - s ) DAY , s + i , "
    "TRIM ( LEADING '0' FROM v ) , EXTRACT ( DAY FROM d ) , - n / 2.5 , '01'XB || b , END ( p ) , "
    "j FROM t",
    "SEL SUBSTR ( v , 1 , 2 ) , ROUND ( n , 1 ) , TRUNC ( d , 'MM' ) , TO_CHAR ( s , 'YYYY' ) , "
    "NULLIF ( v , '' ) , LAG ( i , 1 ) OVER ( ) , CURRENT_TIME ( 0 ) , COUNT ( * ) OVER ( ) FROM t",
    "INS t ( k , v ) SEL k , d ( FORMAT 'YY' ) ( CHAR ( 2 ) ) FROM w",
    "UPD t SET v = DEFAULT WHERE k BETWEEN 1 AND 2 ELSE INS t ( k ) VALUES ( 1 )",
    "MERGE t USING VALUES ( 1 ) q ( a ) ON k = a WHEN MATCHED THEN DELETE",
    "DEL x FROM t x , w WHERE x . k = w . k",
    "CT u ( a INT GENERATED ALWAYS AS IDENTITY ( START WITH 1 ) PRIMARY KEY , c INT WITH DEFAULT "
    "REFERENCES u , CHECK ( a > c ) ) PARTITION BY RANGE_N ( a BETWEEN 1 AND * , UNKNOWN )",
    "CT u ( a ) AS ( SEL k FROM t ) WITH DATA NO PRIMARY INDEX",
    "ALTER TABLE t ADD c INT , DROP d , RENAME n TO o",
    "EXEC m ( a = 1 , c = 'x' )",
    "COMMENT ON COLUMN t . k IS 'x'",
};

static const char *random_word(const Fixture *fixture)
{
    g_auto(GStrv) words =
        g_strsplit(samples[random_below(fixture, G_N_ELEMENTS(samples))], " ", -1);

    return tpt_arena_strdup(fixture->arena, words[random_below(fixture, g_strv_length(words))]);
}

static const char *damage(const Fixture *fixture, const char *sample)
{
    g_auto(GStrv) words = g_strsplit(sample, " ", -1);
    size_t at = random_below(fixture, g_strv_length(words));
    size_t how = random_below(fixture, 6);
    char *word = words[at];

    words[at] = g_strjoin(" ", how == 0 ? word : "", how == 1 ? "" : random_word(fixture), NULL);
    g_free(word);
    return tpt_arena_take(fixture->arena, g_strjoinv(" ", words));
}

/* NULL only with a reason. */
static const TptSqlPlan *translate(TptArena *arena, TptSqlSession *session, const char *text)
{
    const TptSource *source = source_of(arena, text);
    TptDiagnostics diagnostics = {.arena = arena};
    const TptSqlRequest *request =
        tpt_sql_parse(arena, tpt_text_of_span(arena, (TptSpan){source, 0, source->size}),
                      (TptSqlOptions){TPT_SQL_FOR_ANY}, &diagnostics);
    g_autoptr(GError) error = NULL;

    assert_true((request == NULL) == (diagnostics.errors > 0));
    if (request == NULL || tpt_sql_statement_count(request) == 0)
        return NULL;

    const TptSqlPlan *plan = tpt_sql_plan_statement(arena, request, 0, session, &error);
    assert_true((plan == NULL) == (error != NULL));
    return plan;
}

static void damaged_statements_are_translated_or_explained(void **state)
{
    enum { ROUNDS = 20000 };
    const Fixture *fixture = *state;
    TptSqlCatalog empty = {find_no_table, find_any_schema, {&tpt_default_settings}, list_nothing};
    TptSqlSession session = {tpt_sql_draft_new(fixture->arena, &empty), .for_display = true};
    size_t translated = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
        const TptSqlPlan *plan = translate(fixture->arena, &session, samples[i]);

        if (plan == NULL)
            fail_msg("%s", samples[i]);
        else if (i < 3)
            tpt_sql_draft_apply(session.catalog, plan);
    }
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(TptArena) arena = tpt_arena_new();
        const char *text = damage(fixture, samples[random_below(fixture, G_N_ELEMENTS(samples))]);

        translated +=
            translate(arena, &session, round % 4 == 0 ? damage(fixture, text) : text) != NULL;
    }
    assert_in_range(translated, ROUNDS / 50, ROUNDS / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(names_fold_whether_quoted_or_not),
        FIXTURE_TEST(a_statement_ends_at_its_own_semicolon),
        FIXTURE_TEST(damaged_statements_are_translated_or_explained),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
