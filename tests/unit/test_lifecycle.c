#include "unit.h"

#include "tma1/base/alloc.h"
#include "tma1/store/lifecycle.h"

static int64_t live_for(struct lifecycle *life, int64_t *now, int64_t uptime_ms)
{
    lifecycle_enter(life, PHASE_STARTING, *now);
    lifecycle_enter(life, PHASE_UP, *now);
    *now += uptime_ms;
    int64_t delay = lifecycle_died(life, *now);
    *now += delay;
    return delay;
}

static void the_delay_doubles_to_thirty_seconds(void **state)
{
    (void)state;
    const int64_t expected[] = {1000, 2000, 4000, 8000, 16000, 30000, 30000};
    struct lifecycle life = {0};
    int64_t now = 5;
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_int_equal(live_for(&life, &now, 10), expected[i]);
    assert_int_equal(life.deaths, COUNT_OF(expected));
}

static void a_minute_of_uptime_resets_the_delay(void **state)
{
    (void)state;
    struct lifecycle life = {0};
    int64_t now = 5;
    live_for(&life, &now, 10);
    assert_int_equal(live_for(&life, &now, 59999), 2000);
    assert_int_equal(live_for(&life, &now, 60000), 1000);
    assert_int_equal(live_for(&life, &now, 10), 2000);
}

static void time_without_a_child_is_no_uptime(void **state)
{
    (void)state;
    struct lifecycle life = {0};
    assert_int_equal(lifecycle_died(&life, 100000), 1000);
    assert_int_equal(lifecycle_died(&life, 200000), 2000);
}

static void a_stop_or_failure_never_turns_into_a_restart(void **state)
{
    (void)state;
    for (enum phase next = PHASE_WAITING; next <= PHASE_STOPPED; next++) {
        struct lifecycle life = {.phase = PHASE_STOPPING};
        assert_int_equal(lifecycle_may_enter(&life, next), next == PHASE_STOPPED);
        life.phase = PHASE_FAILED;
        assert_int_equal(lifecycle_may_enter(&life, next), next == PHASE_STOPPING);
        life.phase = PHASE_STOPPED;
        assert_false(lifecycle_may_enter(&life, next));
    }
}

static void only_a_started_child_can_be_up_and_any_can_be_stopped(void **state)
{
    (void)state;
    for (enum phase phase = PHASE_WAITING; phase < PHASE_STOPPING; phase++) {
        struct lifecycle life = {.phase = phase};
        assert_int_equal(lifecycle_may_enter(&life, PHASE_UP), phase == PHASE_STARTING);
        assert_true(lifecycle_may_enter(&life, PHASE_STOPPING));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_delay_doubles_to_thirty_seconds),
        cmocka_unit_test(a_minute_of_uptime_resets_the_delay),
        cmocka_unit_test(time_without_a_child_is_no_uptime),
        cmocka_unit_test(a_stop_or_failure_never_turns_into_a_restart),
        cmocka_unit_test(only_a_started_child_can_be_up_and_any_can_be_stopped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
