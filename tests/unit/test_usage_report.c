/* The report's own SQL runs on an in-memory SQLite that stands in for the store. */
#include "unit.h"

#include "tma1/base/json.h"
#include "tma1/cli/usage_print.h"
#include "tma1/reports/calendar.h"
#include "tma1/reports/usage.h"

#include <errno.h>
#include <sqlite3.h>
#include <string.h>

#define BY USAGE_OPTION_BY
#define SINCE USAGE_OPTION_SINCE
#define UNTIL USAGE_OPTION_UNTIL
#define ZONE USAGE_OPTION_TIMEZONE
#define AGENT USAGE_OPTION_AGENT
#define PROJECT USAGE_OPTION_PROJECT
#define MODEL USAGE_OPTION_MODEL
#define OPTIONS(...) ((const char *const[USAGE_OPTION_COUNT]){__VA_ARGS__})

struct store {
    sqlite3 *db;
    enum store_state state;
    struct buf sql;
    store_done done;
    void *arg;
    size_t rows_returned;
};

static struct store the_store;
static struct buf json;
static struct error failure;

struct store_status store_status(const struct store *store)
{
    return (struct store_status){.state = store->state, .problem = ""};
}

void store_read(struct store *store, struct str sql, store_done done, void *arg)
{
    buf_clear(&store->sql);
    buf_add_str(&store->sql, sql);
    store->done = done;
    store->arg = arg;
}

static void add_result_row(struct buf *body, sqlite3_stmt *statement)
{
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        buf_add_char(body, i == 0 ? '[' : ',');
        if (sqlite3_column_type(statement, i) == SQLITE_TEXT)
            json_add_string(body, str_of((const char *)sqlite3_column_text(statement, i)));
        else
            buf_add_int(body, sqlite3_column_int64(statement, i));
    }
    buf_add_char(body, ']');
}

static void answer(struct store *store)
{
    struct buf body = BUF_INIT;
    struct store_reply reply = {.verdict = STORE_REJECT};
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(store->db, store->sql.data, -1, &statement, NULL) == SQLITE_OK) {
        buf_add_cstr(&body, "{\"output\":[{\"records\":{\"rows\":[");
        for (size_t row = 0; sqlite3_step(statement) == SQLITE_ROW; row++) {
            buf_add_cstr(&body, row > 0 ? "," : "");
            add_result_row(&body, statement);
            store->rows_returned++;
        }
        buf_add_cstr(&body, "]}}]}");
        reply = (struct store_reply){.verdict = STORE_DONE, .body = buf_str(&body)};
        sqlite3_finalize(statement);
    }
    reply.error = sqlite3_errmsg(store->db);
    store_done done = store->done;
    store->done = NULL;
    done(&reply, store->arg);
    buf_release(&body);
}

static void execute(const char *sql)
{
    if (sqlite3_exec(the_store.db, sql, NULL, NULL, NULL) != SQLITE_OK)
        fail_msg("%s", sqlite3_errmsg(the_store.db));
}

static int open_store(void **state)
{
    (void)state;
    the_store = (struct store){.state = STORE_READY};
    assert_int_equal(sqlite3_open(":memory:", &the_store.db), SQLITE_OK);
    execute("CREATE TABLE tma1_sessions (ts, agent_source, session_id, title, project_root);"
            "CREATE TABLE tma1_usage_15m (ts DEFAULT 0, agent_source DEFAULT 'codex',"
            " session_id DEFAULT '', model DEFAULT '', project_root DEFAULT '', branch DEFAULT '',"
            " host DEFAULT '', user DEFAULT '', calls DEFAULT 1, input_tokens DEFAULT 0,"
            " output_tokens DEFAULT 0, reasoning_tokens DEFAULT 0, cache_read_tokens DEFAULT 0,"
            " cache_write_tokens DEFAULT 0, cost_nanos DEFAULT 0, unpriced_calls DEFAULT 0,"
            " uncounted_calls DEFAULT 0)");
    return 0;
}

static int close_store(void **state)
{
    (void)state;
    buf_release(&the_store.sql);
    buf_release(&json);
    return sqlite3_close(the_store.db);
}

static void add_call_at(int64_t ms)
{
    char *sql = xasprintf("INSERT INTO tma1_usage_15m (ts) VALUES (%lld)", (long long)ms);
    execute(sql);
    free(sql);
}

static void add_call(const char *time)
{
    int64_t ms;
    assert_true(clock_parse(str_of(time), &ms));
    add_call_at(ms);
}

static int parse(struct usage_query *query, const char *const texts[], struct error *err)
{
    struct str options[USAGE_OPTION_COUNT];
    for (size_t i = 0; i < USAGE_OPTION_COUNT; i++)
        options[i] = str_of(texts[i]);
    options[ZONE] = str_or(options[ZONE], STR("UTC"));
    return usage_query_parse(query, options, err);
}

static void reported(struct str text, const struct error *err, void *arg)
{
    (void)arg;
    buf_clear(&json);
    buf_add_str(&json, text);
    failure = err ? *err : (struct error){0};
}

/* Absent when the report failed. */
static struct span report(const char *const options[])
{
    struct usage_query query;
    assert_int_equal(parse(&query, options, NULL), 0);
    usage_report(&the_store, &query, reported, NULL);
    while (the_store.done)
        answer(&the_store);
    struct span document = {0};
    if (json.len > 0)
        assert_int_equal(span_parse(buf_str(&json), &document, NULL), 0);
    return document;
}

/* `expected` has the given members of each row as JSON writes them, less the quotes. */
static void assert_rows(const char *const options[], const char *members, const char *expected)
{
    struct span_cursor rows = span_elements(span_get(report(options), "rows"));
    assert_string_equal(failure.message, "");
    struct buf found = BUF_INIT;
    struct span row;
    while (span_next_element(&rows, &row)) {
        struct str names = str_of(members), name;
        while (str_split(&names, ' ', &name)) {
            char *member = str_dup(name);
            struct span value = span_get(row, member);
            buf_add_str(&found,
                        span_type(value) == SPAN_STRING ? span_raw(value) : span_source(value));
            buf_add_char(&found, names.len > 0 ? ' ' : ';');
            free(member);
        }
    }
    assert_string_equal(buf_cstr(&found), expected);
    buf_release(&found);
}

static void periods_are_local(void **state)
{
    (void)state;
    add_call("2026-11-02T04:30:00Z");
    add_call("2026-11-01T04:30:00Z");
    assert_rows(OPTIONS(NULL), "day calls", "2026-11-01 1;2026-11-02 1;");
    assert_rows(OPTIONS([ZONE] = "America/New_York"), "day calls", "2026-11-01 2;");
    assert_rows(OPTIONS([BY] = "week"), "week", "2026-10-26;2026-11-02;");
    assert_rows(OPTIONS([BY] = "month", [ZONE] = "-08:00"), "month", "2026-10;2026-11;");
    add_call("2026-11-01T04:15:00Z");
    assert_rows(OPTIONS([BY] = "hour", [ZONE] = "Asia/Kolkata", [UNTIL] = "2026-11-01"), "hour",
                "2026-11-01T09:00+05:30;2026-11-01T10:00+05:30;");
    assert_rows(
        OPTIONS([ZONE] = "America/New_York", [SINCE] = "2026-11-01", [UNTIL] = "2026-11-01"),
        "calls", "3;");
}

static void a_repeated_hour_is_two_rows(void **state)
{
    (void)state;
    add_call("2026-10-25T01:00:00Z");
    add_call("2026-10-25T00:45:00Z");
    assert_rows(OPTIONS([BY] = "hour", [ZONE] = "Europe/Paris"), "hour",
                "2026-10-25T02:00+02:00;2026-10-25T02:00+01:00;");
}

static void the_store_sums_recent_days_itself(void **state)
{
    (void)state;
    int64_t first = calendar_floor(clock_now_ms(), MS_PER_DAY) - 10 * MS_PER_DAY;
    for (int64_t quarter = 0; quarter < 2 * 96; quarter++)
        add_call_at(first + quarter * 15 * MS_PER_MINUTE);
    assert_rows(OPTIONS([ZONE] = "+05:45"), "calls", "73;96;23;");
    assert_int_equal(the_store.rows_returned, 3);
    add_call("1969-12-31T12:00:00Z");
    add_call("2999-12-31T23:45:00Z");
    assert_rows(OPTIONS([ZONE] = "+05:45", [SINCE] = "2999-01-01"), "day", "3000-01-01;");
    assert_rows(OPTIONS([BY] = "week", [UNTIL] = "1970-01-01"), "week", "1969-12-29;");
}

static void add_mixed_costs(void)
{
    execute(
        "INSERT INTO tma1_usage_15m (model, branch, calls, input_tokens, cost_nanos,"
        " unpriced_calls) VALUES ('b', 'x', 1, 1200, 100000000, 0), ('b', 'x', 1, 0, 200000000, 0),"
        " ('a', 'x', 1, 0, 300000000, 0), ('dear', 'x', 1, 0, 1000000000001, 0),"
        " ('new', 'x', 2, 7, 0, 2), ('free', 'y', 1, 0, 0, 0), ('failed', 'z', 0, 0, 0, 0)");
}

static void costs_are_exact_or_unknown(void **state)
{
    (void)state;
    add_mixed_costs();
    assert_rows(OPTIONS([BY] = "model"), "model cost_usd unpriced_calls",
                "dear 1000.000000001 0;a 0.3 0;b 0.3 0;free 0 0;new null 2;");
    assert_rows(OPTIONS([MODEL] = "free, new"), "cost_usd", "0;");
    struct span whole = report(OPTIONS([BY] = "branch"));
    assert_str(span_source(span_get(whole, "total")),
               "{\"calls\":7,\"input\":1207,\"output\":0,\"reasoning\":0,\"cache_read\":0,"
               "\"cache_write\":0,\"cost_usd\":1000.600000001,\"unpriced_calls\":2}");
    assert_str(span_source(span_get(whole, "unpriced_models")), "[\"new\"]");
}

static void filters_do_not_change_names(void **state)
{
    (void)state;
    execute("INSERT INTO tma1_usage_15m (agent_source, project_root, session_id) VALUES"
            " ('codex', '/a/api', 's1'), ('claude_code', '/b''s/api', 's''2'), ('pi', '', '');"
            "INSERT INTO tma1_sessions VALUES (0, 'claude_code', 's''2', 'Fix it', '')");
    assert_rows(OPTIONS([BY] = "project", [AGENT] = "CC"), "project project_root",
                "b's/api /b's/api;");
    assert_rows(OPTIONS([BY] = "agent", [AGENT] = "pi,claude"), "agent", "claude_code;pi;");
    assert_rows(OPTIONS([BY] = "agent", [AGENT] = "pi,all"), "agent", "claude_code;codex;pi;");
    assert_rows(OPTIONS([BY] = "session", [PROJECT] = "api"), "session title", "s'2 Fix it;s1 ;");
    assert_rows(OPTIONS([BY] = "project,host", [AGENT] = "pi"), "project project_root host", "  ;");
    assert_str(span_source(span_get(report(OPTIONS([PROJECT] = "/a/api/src")), "project_roots")),
               "[\"/a/api\"]");
    assert_rows(OPTIONS([PROJECT] = "' OR 1=1 --"), "day", "");
    assert_rows(OPTIONS([MODEL] = "') OR (1=1"), "day", "");
}

static void many_sessions_keep_their_titles(void **state)
{
    (void)state;
    execute("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 600)"
            " INSERT INTO tma1_usage_15m (session_id) SELECT 's' || i FROM n;"
            "INSERT INTO tma1_sessions VALUES (0, 'codex', 's600', 'Last', '')");
    report(OPTIONS([BY] = "session"));
    assert_true(str_contains(buf_str(&json), "\"session\":\"s600\",\"title\":\"Last\""));
}

static void failures_tell_an_absent_store_from_a_bad_query(void **state)
{
    (void)state;
    execute("DROP TABLE tma1_usage_15m");
    report(OPTIONS(NULL));
    assert_int_equal(failure.code, 0);
    assert_non_null(strstr(failure.message, "no such table"));
    the_store.state = STORE_STARTING;
    report(OPTIONS(NULL));
    assert_int_equal(failure.code, EAGAIN);
}

static void assert_refused(const char *const options[], const char *message)
{
    struct usage_query query;
    struct error err;
    assert_int_equal(parse(&query, options, &err), -1);
    if (!strstr(err.message, message))
        fail_msg("%s", err.message);
}

static void bad_values_are_named(void **state)
{
    (void)state;
    assert_refused(OPTIONS([BY] = "day,year"), "'year'; the choices are hour, day, week");
    assert_refused(OPTIONS([SINCE] = "2026-02-30"), "since '2026-02-30' is not a date");
    assert_refused(OPTIONS([UNTIL] = "1/2/2026"), "until '1/2/2026' is not a date");
    assert_refused(OPTIONS([SINCE] = "2026-01-02", [UNTIL] = "2026-01-01"), "is after until");
    assert_refused(OPTIONS([AGENT] = "codex,self"), "'self'; the choices are claude_code, codex");
    assert_refused(OPTIONS([ZONE] = "+05:20"), "quarter hours");
    assert_refused(OPTIONS([ZONE] = "AAA1BBB0:40"), "quarter hours");
}

static void tables_and_csv_show_unknown_costs(void **state)
{
    (void)state;
    add_mixed_costs();
    const char *const *options = OPTIONS([BY] = "model", [MODEL] = "b,new");
    struct usage_query query;
    assert_int_equal(parse(&query, options, NULL), 0);
    struct buf out = BUF_INIT;
    usage_print_table(&out, &query, report(options), 40, "/data/prices.json");
    assert_string_equal(buf_cstr(&out), "Model  Calls  Input  Output     Cost\n"
                                        "-----  -----  -----  ------  --------\n"
                                        "b          2  1,200       0    $0.30\n"
                                        "new        2      7       0  unknown\n"
                                        "-----  -----  -----  ------  --------\n"
                                        "Total      4  1,207       0    $0.30+\n"
                                        "\n"
                                        "+ leaves out 2 calls with no known\n"
                                        "price: new. Give one with 'tma1 prices\n"
                                        "set MODEL', or in /data/prices.json\n"
                                        "\n"
                                        "No room for: Reasoning, Cache read,\n"
                                        "Cache write. --csv and --json have\n"
                                        "everything.\n");
    buf_clear(&out);
    usage_print_csv(&out, &query, report(options));
    assert_string_equal(
        buf_cstr(&out),
        "model,calls,input,output,reasoning,cache_read,cache_write,cost_usd,unpriced_calls\r\n"
        "b,2,1200,0,0,0,0,0.3,0\r\n"
        "new,2,7,0,0,0,0,,2\r\n");
    buf_release(&out);
    usage_query_release(&query);
}

#define WITH_STORE(test) cmocka_unit_test_setup_teardown(test, open_store, close_store)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_STORE(periods_are_local),
        WITH_STORE(a_repeated_hour_is_two_rows),
        WITH_STORE(the_store_sums_recent_days_itself),
        WITH_STORE(costs_are_exact_or_unknown),
        WITH_STORE(filters_do_not_change_names),
        WITH_STORE(many_sessions_keep_their_titles),
        WITH_STORE(failures_tell_an_absent_store_from_a_bad_query),
        WITH_STORE(tables_and_csv_show_unknown_costs),
        cmocka_unit_test(bad_values_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
