#include "unit.h"

#include "tma1/base/alloc.h"
#include "tma1/base/hash.h"
#include "tma1/reports/audit.h"

#define SESSIONS 60
#define STEPS 40
#define ALL (-1)

static struct prices *listed;

struct sums {
    struct waste_claim claim;
    int64_t cases[WASTE_KIND_COUNT];
};

static void add_up(const struct waste_case *found, void *arg)
{
    struct sums *sums = arg;
    assert_true(found->claim.cost >= 0);
    sums->claim.cost += found->claim.cost;
    sums->claim.tokens += found->claim.tokens;
    sums->claim.unpriced_calls += found->claim.unpriced_calls;
    sums->cases[found->kind]++;
}

/* Audits a copy in which only one call, or ALL, is selected. */
static struct sums claims_on(const struct audit *session, int selected)
{
    struct audit audit = {0};
    struct sums sums = {0};
    for (size_t i = 0; i < session->call_count; i++) {
        struct audit_call call = session->calls[i];
        call.is_selected = selected == ALL || (size_t)selected == i;
        audit_add_call(&audit, call);
    }
    for (size_t i = 0; i < session->tool_count; i++)
        audit_add_tool(&audit, session->tools[i]);
    audit_follow(&audit, listed);
    audit_find(&audit, add_up, &sums);
    audit_release(&audit);
    return sums;
}

static int64_t roll(struct hash *dice, int64_t sides)
{
    hash_add_int(dice, sides);
    return (int64_t)((dice->low >> 16) % (uint64_t)sides);
}

/* Its counts need not agree with its context, and its cost may be reported or unknown. */
static struct audit_call random_call(struct hash *dice, int64_t cached, int64_t context)
{
    static const char *const models[] = {"claude-opus-4-6", "gpt-5.4", "unlisted"};
    int64_t read = roll(dice, 6) == 0 || cached > context ? roll(dice, 2) * context / 3 : cached;
    struct audit_call call = {
        .purpose = roll(dice, 40) == 0 ? STR("compaction") : STR("main"),
        .context = context,
        .billable =
            {
                .model = str_of(roll(dice, 8) ? "claude-sonnet-4-6" : models[roll(dice, 3)]),
                .cache_read = roll(dice, 15) == 0 ? read / 100 : read,
                .cache_write = roll(dice, 10) == 0 ? 0 : context - read,
                .input = roll(dice, 3),
                .output = roll(dice, 200),
            },
    };
    call.is_priced = prices_cost(listed, &call.billable, &call.cost);
    if (roll(dice, 5) == 0) {
        call.is_priced = true;
        call.cost = roll(dice, 2) ? roll(dice, 10) : roll(dice, 1000000000);
    }
    return call;
}

static struct audit_tool random_tool(struct hash *dice, bool fails)
{
    return (struct audit_tool){
        .name = fails ? STR("Bash") : STR("Read"),
        .kind = fails ? STR("shell") : STR("read"),
        .files = fails           ? STR_EMPTY
                 : roll(dice, 2) ? STR("[\"/a\"]")
                                 : STR("[\"/b\"]"),
        .command = !fails          ? STR_EMPTY
                   : roll(dice, 3) ? STR("make")
                                   : STR("make test"),
        .result_bytes = fails ? 100 : 12000 * (1 + roll(dice, 3)),
        .has_succeeded = !fails,
        .has_failed = fails,
    };
}

static void make_session(struct audit *session, struct hash *dice)
{
    int64_t contexts[2] = {20000, 12000}, cached[2] = {0}, now = 0;
    for (int step = 0; step < STEPS; step++) {
        size_t thread = roll(dice, 6) == 0;
        struct audit_call call = random_call(dice, cached[thread], contexts[thread]);
        call.time_ms = now += roll(dice, 15) == 0 ? 400000 : 1000;
        call.thread = thread ? STR("a1") : STR_EMPTY;
        audit_add_call(session, call);
        cached[thread] = contexts[thread];
        contexts[thread] += call.billable.output;
        for (int64_t left = roll(dice, 3); left > 0; left--) {
            struct audit_tool tool = random_tool(dice, roll(dice, 3) == 0);
            tool.start_ms = now + left;
            tool.duration_ms = roll(dice, 2) * 900;
            tool.thread = call.thread;
            audit_add_tool(session, tool);
            contexts[thread] += tool.result_bytes / 4;
        }
        if (roll(dice, 12) == 0)
            contexts[thread] = contexts[thread] * (30 + roll(dice, 70)) / 100 + 1;
    }
}

static void test_no_dollar_is_claimed_twice(void **state)
{
    (void)state;
    struct hash dice = {0};
    int64_t cases[WASTE_KIND_COUNT] = {0};
    for (int round = 0; round < SESSIONS; round++) {
        struct audit session = {0};
        make_session(&session, &dice);
        int64_t claimed = 0;
        for (int i = 0; i < STEPS; i++) {
            struct sums one = claims_on(&session, i);
            assert_true(one.claim.cost <= session.calls[i].cost);
            claimed += one.claim.cost;
        }
        struct sums all = claims_on(&session, ALL);
        assert_int_equal(all.claim.cost, claimed);
        for (size_t kind = 0; kind < WASTE_KIND_COUNT; kind++)
            cases[kind] += all.cases[kind];
        audit_release(&session);
    }
    for (size_t kind = 0; kind < WASTE_KIND_COUNT; kind++)
        assert_true(cases[kind] >= 10);
}

/* Each part is rounded to a billionth. */
static void test_growth_shares_out_the_cost_of_the_prompts(void **state)
{
    (void)state;
    struct hash dice = {0};
    for (int round = 0; round < SESSIONS; round++) {
        struct audit audit = {0};
        make_session(&audit, &dice);
        for (size_t i = 0; i < audit.call_count; i++)
            audit.calls[i].is_selected = i % 3 > 0;
        audit_follow(&audit, listed);
        int64_t left = 0;
        for (size_t i = 0; i < audit.call_count; i++) {
            const struct audit_call *call = &audit.calls[i];
            assert_true(call->reply_tokens >= 0 && call->other_tokens >= 0);
            left += call->is_selected ? call->prompt_cost : 0;
            left -= audit_carried_cost(call, call->reply_tokens + call->other_tokens);
        }
        for (size_t i = 0; i < audit.tool_count; i++) {
            if (audit.tools[i].next)
                left -= audit_carried_cost(audit.tools[i].next, audit.tools[i].tokens);
        }
        assert_true(llabs(left) <= (int64_t)(audit.call_count + audit.tool_count));
        audit_release(&audit);
    }
}

static void add_uncached_call(struct audit *audit, const char *purpose, int64_t context,
                              const char *model, int64_t cost)
{
    audit_add_call(audit, (struct audit_call){
                              .time_ms = (int64_t)audit->call_count * 600000,
                              .purpose = str_of(purpose),
                              .billable = {.model = str_of(model), .cache_write = context},
                              .context = context,
                              .cost = cost,
                              .is_priced = true,
                          });
}

/* Writing 100,000 tokens lists at $0.375, of which $0.345 is more than reading them. */
static void test_a_reported_cost_scales_the_claim(void **state)
{
    (void)state;
    struct audit audit = {0};
    add_uncached_call(&audit, "main", 100000, "claude-sonnet-4-6", 750000000);
    add_uncached_call(&audit, "title", 500, "claude-opus-4-6", 1000);
    add_uncached_call(&audit, "main", 100000, "claude-sonnet-4-6", 750000000);
    add_uncached_call(&audit, "main", 100000, "unlisted", 750000000);
    struct sums sums = claims_on(&audit, ALL);
    assert_int_equal(sums.claim.cost, 690000000);
    assert_int_equal(sums.claim.unpriced_calls, 1);
    audit_release(&audit);
}

static void test_a_compaction_that_keeps_most_still_ends_the_context(void **state)
{
    (void)state;
    struct audit audit = {0};
    add_uncached_call(&audit, "main", 100000, "claude-sonnet-4-6", 375000000);
    add_uncached_call(&audit, "compaction", 100000, "claude-sonnet-4-6", 375000000);
    add_uncached_call(&audit, "main", 96000, "claude-sonnet-4-6", 360000000);
    assert_int_equal(claims_on(&audit, ALL).claim.cost, 0);
    audit_release(&audit);
}

static void test_a_refusal_ends_a_loop(void **state)
{
    (void)state;
    struct audit audit = {0};
    for (int64_t i = 0; i < 4; i++) {
        audit_add_call(&audit, (struct audit_call){.time_ms = i * 2000,
                                                   .purpose = STR("main"),
                                                   .context = 100,
                                                   .cost = 7,
                                                   .is_priced = true});
        audit_add_tool(&audit, (struct audit_tool){.start_ms = i * 2000 + 1, .has_failed = true});
    }
    assert_int_equal(claims_on(&audit, ALL).claim.cost, 14);
    audit_add_tool(&audit, (struct audit_tool){.start_ms = 2500, .was_stopped = true});
    assert_int_equal(claims_on(&audit, ALL).claim.cost, 0);
    audit_release(&audit);
}

static void test_absurd_counts_overflow_nothing(void **state)
{
    (void)state;
    struct audit audit = {0};
    for (int64_t i = 0; i < 15; i++) {
        int64_t count = i == 14 ? INT64_MIN : i == 0 ? 1 : INT64_MAX;
        audit_add_call(&audit, (struct audit_call){
                                   .time_ms = i == 14 ? INT64_MAX : i * 1000,
                                   .purpose = STR("main"),
                                   .billable = {STR("claude-sonnet-4-6"), count, i, count, count,
                                                count, count},
                                   .context = count,
                                   .cost = 1000,
                                   .is_priced = true,
                               });
        audit_add_tool(&audit, (struct audit_tool){.start_ms = i * 1000,
                                                   .duration_ms = i % 2 ? count : 0,
                                                   .result_bytes = INT64_MAX});
    }
    assert_true(claims_on(&audit, ALL).claim.cost <= 15000);
    audit_release(&audit);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_no_dollar_is_claimed_twice),
        cmocka_unit_test(test_growth_shares_out_the_cost_of_the_prompts),
        cmocka_unit_test(test_a_reported_cost_scales_the_claim),
        cmocka_unit_test(test_a_compaction_that_keeps_most_still_ends_the_context),
        cmocka_unit_test(test_a_refusal_ends_a_loop),
        cmocka_unit_test(test_absurd_counts_overflow_nothing),
    };
    listed = prices_load(NULL, NULL);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    prices_free(listed);
    return failures;
}
