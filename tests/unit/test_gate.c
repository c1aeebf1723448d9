#include "unit.h"

#include "tma1/store/gate.h"

#include <string.h>

static void assert_allowed(const char *const statements[])
{
    for (size_t i = 0; statements[i]; i++) {
        struct error err;
        if (gate_check(str_of(statements[i]), &err) < 0)
            fail_msg("%s: %s", statements[i], err.message);
    }
}

static void assert_refused(const char *reason, const char *const statements[])
{
    for (size_t i = 0; statements[i]; i++) {
        struct error err = {0};
        if (gate_check(str_of(statements[i]), &err) == 0 || !strstr(err.message, reason))
            fail_msg("%s: expected '%s', got '%s'", statements[i], reason, err.message);
    }
}

#define ALLOWED(...) assert_allowed((const char *const[]){__VA_ARGS__, NULL})
#define REFUSED(reason, ...) assert_refused(reason, (const char *const[]){__VA_ARGS__, NULL})

static void reading_statements_pass(void **state)
{
    (void)state;
    ALLOWED("SELECT 1", "select 1;", " \r\n\tSELECT 1 ; -- done", "/* why */ -- how\nSELECT 1",
            "WITH a AS (SELECT 1) SELECT * FROM a", "(SELECT 1) UNION ALL (SELECT 2)",
            "SHOW TABLES", "SHOW CREATE TABLE t", "DESCRIBE t", "DESC TABLE t", "EXPLAIN SELECT 1",
            "EXPLAIN ANALYZE VERBOSE SELECT 1", "EXPLAIN QUERY PLAN SELECT 1",
            "SELECT date_bin('1 minute'::INTERVAL, ts), x::decimal(10, 2) FROM t", "SELECT [1, 2]");
}

static void keywords_in_text_and_names_pass(void **state)
{
    (void)state;
    ALLOWED("SELECT 'DROP TABLE t; INSERT INTO t'", "SELECT 'it''s; delete'",
            "SELECT \"update\", `delete` FROM t", "SELECT 1 -- ; DROP TABLE t",
            "SELECT 1 /* ; DELETE */", "SELECT replace(a, 'b', 'c'), truncate(1.5) FROM t",
            "SELECT update_at, inserted, t.update, count(*) AS delete FROM t",
            "SELECT 'flush_table(1)', flush_table FROM t", "SELECT 'C:\\', '; é'",
            "SELECT a FROM t WHERE a LIKE 'x\\%' ESCAPE '\\'", "SELECT '$.\"a.b\"', '$$'",
            "SELECT '/*', '--', '[', \"it's\"");
}

static void other_statements_are_refused(void **state)
{
    (void)state;
    REFUSED("only SELECT", "DROP TABLE t", "insert into t values (1)", "/* SELECT */ DELETE FROM t",
            "-- SELECT\nTRUNCATE t", "COPY t TO 'x'", "ADMIN flush_table('t')", "PRAGMA x",
            "ATTACH 'x' AS y", "SET a = 1", "\"select\" 1", "SELECTED", "REPLACE INTO t VALUES (1)",
            "EXPLAIN ANALYZE INSERT INTO t VALUES (1)", "EXPLAIN ANALYZE DELETE FROM t",
            "EXPLAIN (ANALYZE) DROP TABLE t", "EXPLAIN CREATE TABLE t AS SELECT 1");
    REFUSED("empty", "", " \n", "-- nothing", ";");
}

static void writes_inside_a_query_are_refused(void **state)
{
    (void)state;
    REFUSED("may only read", "WITH a AS (SELECT 1) INSERT INTO t SELECT * FROM a",
            "WITH a AS (SELECT 1) DELETE FROM t", "WITH a AS (SELECT 1) UPDATE t SET x = 1",
            "WITH a AS (SELECT 1) REPLACE INTO t VALUES (1)", "WITH a AS (DELETE FROM t) SELECT 1",
            "SELECT * INTO u FROM t", "SELECT 1/**/INTO/**/u",
            "EXPLAIN ANALYZE WITH a AS (SELECT 1) DELETE FROM t");
}

static void a_second_statement_is_refused(void **state)
{
    (void)state;
    REFUSED("one statement", "SELECT 1; DROP TABLE t", "SELECT 1;;", "SELECT 1; SELECT 2",
            "SHOW TABLES; DROP TABLE t", "SELECT 'a\\'; DROP TABLE t; --'",
            "SELECT 1 -- '\n; DROP TABLE t --'");
}

static void a_statement_that_one_engine_would_see_is_refused(void **state)
{
    (void)state;
    REFUSED("one statement", "SELECT $$'$$; DROP TABLE t; --'", "SELECT $a$'$a$; DROP TABLE t --'",
            "SELECT 1 AS [']; DROP TABLE t; --']", "SELECT $a('); DROP TABLE t; --')",
            "SELECT 1 /* /* */ ' */ ; DROP TABLE t; --'", "SELECT 1 /* /* */ ; DROP TABLE t; */");
    REFUSED("more than one way", "SELECT E'\\''; DROP TABLE t; --'",
            "SELECT 1$$'$$; DROP TABLE t; --'", "SELECT E'a''\\''; DROP TABLE t; --'");
}

static void functions_with_side_effects_are_refused(void **state)
{
    (void)state;
    REFUSED("side effects", "SELECT flush_table('t')", "SELECT COMPACT_TABLE ('t')",
            "SELECT \"flush_table\"('t')", "SELECT `gc_regions`(1)", "SELECT [load_extension]('x')",
            "SELECT flush_flow/* */('f')", "SELECT public.build_index('t')",
            "SELECT 1 WHERE reconcile_table('t') = 0", "SELECT migrate_region\xC2\xA0(1, 2, 3)");
}

static void broken_text_is_refused(void **state)
{
    (void)state;
    REFUSED("not closed", "SELECT 'a", "SELECT \"a", "SELECT 1 /* a");
    assert_int_equal(gate_check(STR("SELECT 1\0; DROP TABLE t"), NULL), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reading_statements_pass),
        cmocka_unit_test(keywords_in_text_and_names_pass),
        cmocka_unit_test(other_statements_are_refused),
        cmocka_unit_test(writes_inside_a_query_are_refused),
        cmocka_unit_test(a_second_statement_is_refused),
        cmocka_unit_test(a_statement_that_one_engine_would_see_is_refused),
        cmocka_unit_test(functions_with_side_effects_are_refused),
        cmocka_unit_test(broken_text_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
