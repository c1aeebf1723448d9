#include "unit.h"

#include "../../src/knowledge/work/brief.h"
#include "../../src/knowledge/work/leases.h"

#include <errno.h>

#define LEASE_MS (900 * MS_PER_SECOND)
#define START_MS INT64_C(1700000000123)

static struct arena arena;
static struct corpus corpus;
static const struct visit ann = {{"ann", 3}}, bob = {{"bob", 3}};

static void set_clock(int64_t since_start_ms)
{
    corpus.now_ms = START_MS + since_start_ms;
    corpus.now = corpus_time(&corpus, 0);
}

/* With no data directory the database is in memory, and a test is one transaction. */
static int begin(void **state)
{
    (void)state;
    corpus_init(&corpus, "/nonexistent", "/nonexistent");
    return corpus_begin(&corpus, false, START_MS, &arena, NULL);
}

static int end(void **state)
{
    (void)state;
    int rc = corpus_commit(&corpus, NULL);
    corpus_release(&corpus);
    arena_release(&arena);
    return rc;
}

static struct task added(const char *title, const char *plan)
{
    struct task task = {.project = STR("shop"), .plan = str_of(plan), .title = str_of(title)};
    task_add(&corpus, NULL, &task);
    return task;
}

static int claim(const struct visit *by, struct task task)
{
    struct error err = {0};
    assert_int_equal(task_find(&corpus, task.id, &task, NULL), 0);
    lease_claim(&corpus, by, &task, 0, &err);
    return err.code;
}

static int64_t ready_at(int64_t since_start_ms)
{
    set_clock(since_start_ms);
    return brief_ready_tasks(&corpus, STR("shop"), 3).total;
}

static void a_lease_lapses_at_its_instant_and_the_holder_is_told_once(void **state)
{
    (void)state;
    struct task task = added("fix", "");
    assert_int_equal(claim(&ann, task), 0);
    assert_int_equal(ready_at(LEASE_MS - 1), 0);
    assert_int_equal(claim(&bob, task), EBUSY);
    assert_int_equal(ready_at(LEASE_MS), 1);
    assert_int_equal(claim(&bob, task), 0);

    struct buf lines = BUF_INIT;
    leases_tell_losses(&corpus, ann.session, &lines);
    assert_true(str_contains(buf_str(&lines), "your lease lapsed. Session bob holds it now"));
    buf_clear(&lines);
    leases_tell_losses(&corpus, ann.session, &lines);
    assert_int_equal(lines.len, 0);
    buf_release(&lines);
}

static void only_the_holders_activity_renews_and_only_in_time(void **state)
{
    (void)state;
    assert_int_equal(claim(&ann, added("fix", "")), 0);
    set_clock(1001);
    leases_renew(&corpus, ann.session);
    set_clock(5000);
    leases_renew(&corpus, bob.session);
    assert_int_equal(ready_at(LEASE_MS + 1000), 0);
    set_clock(LEASE_MS + 1001);
    leases_renew(&corpus, ann.session);
    assert_int_equal(ready_at(LEASE_MS + 1001), 1);
}

static void a_briefing_counts_steps_apart_from_the_queue(void **state)
{
    (void)state;
    struct task loose = added("two\nlines", ""), done = added("a", "auth");
    added("later", "");
    added("b", "auth");
    done.status = TASK_DONE;
    task_save(&corpus, NULL, &done, "task_done");
    assert_int_equal(task_drop(&corpus, NULL, added("c", "auth").id, NULL), 0);
    assert_int_equal(claim(&ann, added("d", "auth")), 0);

    struct work_lines plans = brief_active_plans(&corpus, STR("shop"), 5);
    assert_int_equal(plans.count, 1);
    assert_str(plans.lines[0], "plan:auth — 1/3 done, 1 claimable, 1 in flight");
    struct work_lines ready = brief_ready_tasks(&corpus, STR("shop"), 1);
    assert_int_equal(ready.count, 1);
    assert_int_equal(ready.total, 2);
    assert_str(ready.lines[0], arena_printf(&arena, "%s two · lines", loose.id.ptr).ptr);
    assert_int_equal(brief_findings(&corpus, STR("shop"), ann.session, 3).total, 0);
    assert_int_equal(brief_awaited_plans(&corpus, STR("shop"), 3).total, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_lease_lapses_at_its_instant_and_the_holder_is_told_once,
                                        begin, end),
        cmocka_unit_test_setup_teardown(only_the_holders_activity_renews_and_only_in_time, begin,
                                        end),
        cmocka_unit_test_setup_teardown(a_briefing_counts_steps_apart_from_the_queue, begin, end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
