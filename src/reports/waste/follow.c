/* Calls joined into conversations, with their rates and what became of the cache between them. */
#include "parts.h"

#include "tma1/base/alloc.h"
#include "tma1/base/order.h"

#include <math.h>
#include <stdlib.h>

/* A smaller prompt is too cheap for a lost cache to matter. */
#define CACHED_MIN_TOKENS 10000
#define CACHE_LIFE_MS (5 * MS_PER_MINUTE)
#define LONG_CACHE_LIFE_MS MS_PER_HOUR
/* Far above any real count or time, and low enough that no sum of them overflows. */
#define COUNT_MAX (INT64_C(1) << 31)
#define TIME_MAX (INT64_C(1) << 52)

static int64_t within(int64_t number, int64_t most)
{
    return number < 0 ? 0 : least_of(number, most);
}

void audit_add_call(struct audit *audit, struct audit_call call)
{
    int64_t *const counts[] = {
        &call.billable.input,       &call.billable.output, &call.billable.cache_read,
        &call.billable.cache_write, &call.reasoning,       &call.context,
    };
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        *counts[i] = within(*counts[i], COUNT_MAX);
    call.time_ms = within(call.time_ms, TIME_MAX);
    audit->calls = xgrow(audit->calls, &audit->call_capacity, audit->call_count + 1, sizeof(call));
    audit->calls[audit->call_count++] = call;
}

void audit_add_tool(struct audit *audit, struct audit_tool tool)
{
    tool.start_ms = within(tool.start_ms, TIME_MAX);
    tool.duration_ms = within(tool.duration_ms, TIME_MAX);
    tool.result_bytes = within(tool.result_bytes, COUNT_MAX);
    audit->tools = xgrow(audit->tools, &audit->tool_capacity, audit->tool_count + 1, sizeof(tool));
    audit->tools[audit->tool_count++] = tool;
}

void audit_release(struct audit *audit)
{
    free(audit->calls);
    free(audit->tools);
    *audit = (struct audit){0};
}

static int compare_calls(const void *left, const void *right)
{
    const struct audit_call *a = left, *b = right;
    int order = str_compare(a->thread, b->thread);
    if (order != 0)
        return order;
    if (a->time_ms != b->time_ms)
        return a->time_ms < b->time_ms ? -1 : 1;
    if (a->context != b->context)
        return a->context < b->context ? -1 : 1;
    return compare_numbers(a->cost, b->cost);
}

/* Titles, advisors and the like have prompts of their own. */
static bool is_conversation(const struct audit_call *call)
{
    return call->context > 0 &&
           (str_is(call->purpose, "main") || str_is(call->purpose, "subagent"));
}

/* Few agents report the call that compacts, so a prompt of under half the last one tells too. */
static void keep_conversations(struct audit *audit)
{
    size_t kept = 0;
    bool was_compacted = false;
    for (size_t i = 0; i < audit->call_count; i++) {
        struct audit_call call = audit->calls[i];
        const struct audit_call *before = kept > 0 ? &audit->calls[kept - 1] : NULL;
        bool has_before = before && str_equal(before->thread, call.thread);
        if (!is_conversation(&call)) {
            was_compacted |= has_before && str_is(call.purpose, "compaction");
            continue;
        }
        call.continues = has_before && call.context >= before->context / 2 &&
                         !(was_compacted && call.context < before->context);
        was_compacted = false;
        audit->calls[kept++] = call;
    }
    audit->call_count = kept;
}

/* For a call that read nothing from the cache: what it would have paid for each token it read. */
static double unused_cached_rate(const struct audit_call *call, const struct prices *prices,
                                 int64_t listed)
{
    struct billable cached = call->billable;
    cached.cache_read = billed_tokens(call);
    cached.input = cached.output = cached.cache_write = cached.cache_write_long = 0;
    cached.web_searches = 0;
    int64_t cost;
    if (!prices_cost(prices, &cached, &cost))
        return call->fresh_rate;
    return (double)cost / (double)cached.cache_read * ((double)call->cost / (double)listed);
}

static void find_rates(struct audit_call *call, const struct prices *prices)
{
    int64_t costs[COST_KIND_COUNT];
    int64_t listed = cost_split(prices, call->billable, call->cost, costs);
    call->has_rates = call->is_priced && billed_tokens(call) > 0 && (listed > 0 || call->cost == 0);
    if (!call->has_rates || call->cost == 0)
        return;
    int64_t read = call->billable.cache_read, fresh = billed_tokens(call) - read;
    int64_t fresh_cost = costs[COST_INPUT] + costs[COST_CACHE_WRITE];
    call->prompt_cost = fresh_cost + costs[COST_CACHE_READ];
    if (fresh > 0)
        call->fresh_rate = (double)fresh_cost / (double)fresh;
    call->cached_rate = read > 0 ? (double)costs[COST_CACHE_READ] / (double)read
                                 : unused_cached_rate(call, prices, listed);
}

/* A provider that reports writes keeps only those. Others keep the whole prompt. */
static int64_t tokens_left_in_cache(const struct audit_call *call)
{
    const struct billable *used = &call->billable;
    return used->cache_write > 0 ? least_of(used->cache_read + used->cache_write, call->context)
                                 : call->context;
}

static void follow_cache(struct audit *audit)
{
    int64_t life_ms = 0; /* until the conversation has used a cache */
    for (size_t i = 0; i < audit->call_count; i++) {
        struct audit_call *call = &audit->calls[i];
        const struct billable *used = &call->billable;
        if (!call->continues) {
            life_ms = 0;
        } else if (life_ms > 0) {
            const struct audit_call *before = call - 1;
            int64_t expected = least_of(tokens_left_in_cache(before), billed_tokens(call));
            if (expected >= CACHED_MIN_TOKENS && used->cache_read < expected / 2)
                call->lost_tokens = expected - used->cache_read;
            call->has_expired = call->time_ms - before->time_ms >= life_ms;
        }
        if (used->cache_write > 0)
            life_ms = used->cache_write_long > 0 ? LONG_CACHE_LIFE_MS : CACHE_LIFE_MS;
        else if (used->cache_read == 0 && call->continues && audit_changed_model(call))
            life_ms = 0; /* this one may have no cache at all */
        else if (used->cache_read > 0 && life_ms == 0)
            life_ms = CACHE_LIFE_MS;
    }
}

/* When a prompt shrinks, all that it held is taken to have shrunk alike. So the carried costs of
 * everything that entered a conversation add up to the cost of its prompts. */
static void add_up_later_rates(struct audit *audit)
{
    for (size_t i = audit->call_count; i-- > 0;) {
        struct audit_call *call = &audit->calls[i];
        if (call->is_selected)
            call->later_rate += (double)call->prompt_cost / (double)call->context;
        call->later_calls++;
        if (call->continues) {
            struct audit_call *before = call - 1;
            double kept = fmin(1, (double)call->context / (double)before->context);
            before->later_rate = kept * call->later_rate;
            before->later_calls = call->later_calls;
        }
    }
}

void audit_follow(struct audit *audit, const struct prices *prices)
{
    if (audit->call_count > 0)
        qsort(audit->calls, audit->call_count, sizeof(*audit->calls), compare_calls);
    keep_conversations(audit);
    for (size_t i = 0; i < audit->call_count; i++)
        find_rates(&audit->calls[i], prices);
    follow_cache(audit);
    add_up_later_rates(audit);
    audit_place_results(audit);
}

bool audit_changed_model(const struct audit_call *call)
{
    return call->continues && !str_equal(prices_model_key(call->billable.model),
                                         prices_model_key(call[-1].billable.model));
}

int64_t audit_carried_cost(const struct audit_call *call, int64_t tokens)
{
    return llround((double)tokens * call->later_rate);
}
