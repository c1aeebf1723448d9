#include "unit.h"

#include "../../src/sensors/builds.h"
#include "tma1/sensors/project_json.h"

#define NOW (1000 * MS_PER_DAY)

static struct build_event event_of(const char *run, const char *id, const char *type,
                                   int64_t minutes_ago, const char *error)
{
    bool completes = str_is(str_of(type), "completed");
    return (struct build_event){
        .time_ms = NOW - minutes_ago * MS_PER_MINUTE,
        .id = str_of(id),
        .run_id = str_of(run),
        .tag = str_head(str_of(run), 4),
        .type = str_of(type),
        .severity = error ? STR("error") : STR("info"),
        .error = str_of(error),
        .exit_code = {completes, 0},
    };
}

static void any_order_and_repeats_give_one_status(void **state)
{
    (void)state;
    const struct build_event events[] = {
        event_of("make1", "a", "completed", 40, "too old to count"),
        event_of("make2", "b", "started", 9, NULL),
        event_of("make3", "c", "completed", 8, "first"),
        event_of("test1", "d", "completed", 7, NULL),
        event_of("make2", "e", "output", 6, "second"),
    };
    for (size_t step = 1; step < COUNT_OF(events); step++) {
        struct builds builds = {0};
        for (size_t i = 0; i < 2 * COUNT_OF(events); i++)
            builds_add(&builds, &events[i * step % COUNT_OF(events)], i % 2);
        struct build_status status = builds_status(&builds, STR_EMPTY, NOW);
        assert_str(status.tag, "make");
        assert_true(status.is_running);
        assert_int_equal(status.recent_errors, 2);
        assert_str(status.last_error, "second");
        status = builds_status(&builds, STR("test"), NOW);
        assert_true(status.exit_code.known && !status.has_failed && status.recent_errors == 0);
        assert_int_equal(builds_status(&builds, STR_EMPTY, NOW + MS_PER_DAY).last_event_ms, 0);
        builds_release(&builds);
    }
}

static void a_correction_wins_over_the_stored_row(void **state)
{
    (void)state;
    const struct build_event failed = event_of("make1", "a", "completed", 1, "broken");
    const struct build_event passed = event_of("make1", "a", "completed", 1, NULL);
    struct builds builds = {0};
    builds_add(&builds, &failed, false);
    assert_true(builds_has_outcome(&builds, &failed) && !builds_has_outcome(&builds, &passed));
    builds_add(&builds, &passed, false);
    builds_add(&builds, &failed, true);
    struct build_status status = builds_status(&builds, STR_EMPTY, NOW);
    assert_true(!status.has_failed && status.recent_errors == 0);
    builds_release(&builds);
}

static void a_failure_behind_a_pipe_is_called_one(void **state)
{
    (void)state;
    const struct build_event failed = event_of("make1", "a", "completed", 1, "broken");
    struct builds builds = {0};
    builds_add(&builds, &failed, false);
    const struct project_view view = {.build = builds_status(&builds, STR_EMPTY, NOW)};
    struct writer out = {0};
    project_write_build(&out, NULL, &view, NOW);
    assert_true(str_contains(buf_str(&out.text), "\"last_exit_code\":0,"));
    assert_true(str_contains(buf_str(&out.text), "\"failed\":true"));
    buf_release(&out.text);
    builds_release(&builds);
}

static void the_oldest_give_way(void **state)
{
    (void)state;
    struct builds builds = {0};
    for (int i = 0; i <= BUILD_ERRORS_MAX; i++) {
        char *id = xasprintf("make%d", i);
        struct build_event event = event_of(id, id, "completed", 0, id);
        event.time_ms -= i;
        builds_add(&builds, &event, false);
        free(id);
    }
    struct build_status status = builds_status(&builds, STR_EMPTY, NOW);
    assert_int_equal(builds.run_count, BUILD_RUNS_MAX);
    assert_int_equal(status.recent_errors, BUILD_ERRORS_MAX);
    assert_str(status.last_error, "make0");
    builds_release(&builds);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_order_and_repeats_give_one_status),
        cmocka_unit_test(a_correction_wins_over_the_stored_row),
        cmocka_unit_test(a_failure_behind_a_pipe_is_called_one),
        cmocka_unit_test(the_oldest_give_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
