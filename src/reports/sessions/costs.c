/* Why a session cost what it did. Every call sends the whole conversation again, so money goes
 * to a long context, to a cache that was lost, and to large results that stay in the context. */
#include "parts.h"

#include <math.h>
#include <stdlib.h>

/* A smaller prompt is too cheap for a lost cache to matter. */
#define CACHE_MISS_MIN_TOKENS 10000

static int64_t cost_of(const struct prices *prices, struct billable call)
{
    int64_t cost;
    return prices_cost(prices, &call, &cost) ? cost : 0;
}

static int64_t share_of(int64_t amount, int64_t part, int64_t whole)
{
    return whole > 0 ? llround((double)amount * ((double)part / (double)whole)) : 0;
}

/* The prompt's size chooses the price tier, so it is priced whole and then shared out. */
static void price_kinds(const struct prices *prices, struct billable call, int64_t costs[])
{
    int64_t whole = cost_of(prices, call);
    call.web_searches = 0;
    int64_t tokens = cost_of(prices, call);
    call.output = 0;
    int64_t prompt = cost_of(prices, call);
    call.is_sum = true;
    int64_t base = cost_of(prices, call);
    call.input = 0;
    int64_t cached = cost_of(prices, call);
    call.cache_read = 0;
    int64_t written = cost_of(prices, call);
    costs[COST_OTHER] = whole - tokens;
    costs[COST_OUTPUT] = tokens - prompt;
    costs[COST_INPUT] = share_of(prompt, base - cached, base);
    costs[COST_CACHE_READ] = share_of(prompt, cached - written, base);
    costs[COST_CACHE_WRITE] = share_of(prompt, written, base);
}

/* The kinds add up to the call's stored cost, which the agent may have reported. */
static void split_cost(struct story_call *call, const struct prices *prices)
{
    int64_t listed[COST_KIND_COUNT] = {0}, listed_sum = 0, rest = call->spent.cost;
    if (prices && cost_of(prices, call->billable) > 0)
        price_kinds(prices, call->billable, listed);
    size_t greatest = COST_OTHER;
    for (size_t i = 0; i < COST_KIND_COUNT; i++) {
        listed_sum += listed[i];
        if (listed[i] > listed[greatest])
            greatest = i;
    }
    for (size_t i = 0; i < COST_KIND_COUNT; i++) {
        call->costs[i] = share_of(call->spent.cost, listed[i], listed_sum);
        rest -= call->costs[i];
    }
    call->costs[greatest] += rest;
}

static bool is_conversation(const struct story_call *call)
{
    return call->context > 0 &&
           (str_is(call->purpose, "main") || str_is(call->purpose, "subagent"));
}

static void follow(struct story_call *call, const struct story_call *before)
{
    bool was_compacted = !before || call->context < before->context / 2;
    if (was_compacted)
        return;
    call->previous = before;
    call->missed_cache = before->context >= CACHE_MISS_MIN_TOKENS &&
                         before->spent.cache_read + before->spent.cache_write > 0 &&
                         call->spent.cache_read < before->context / 4;
}

static void link_calls(struct story *story)
{
    const struct story_call **latest = xcalloc(story->threads.count, sizeof(struct story_call *));
    for (size_t i = 0; i < story->call_count; i++) {
        struct story_call *call = &story->calls[i];
        if (is_conversation(call)) {
            follow(call, latest[call->thread]);
            latest[call->thread] = call;
        }
    }
    free((void *)latest);
}

static void add_up_later_rates(struct story *story)
{
    for (size_t i = story->call_count; i-- > 0;) {
        struct story_call *call = &story->calls[i];
        if (!is_conversation(call))
            continue;
        int64_t prompt_cost =
            call->costs[COST_INPUT] + call->costs[COST_CACHE_READ] + call->costs[COST_CACHE_WRITE];
        call->later_rate += (double)prompt_cost / (double)call->context;
        call->later_calls++;
        if (call->previous) {
            struct story_call *previous = &story->calls[call->previous - story->calls];
            previous->later_rate = call->later_rate;
            previous->later_calls = call->later_calls;
        }
    }
}

static bool is_dearer(const struct step_tool *a, const struct step_tool *b)
{
    if (a->carried_cost != b->carried_cost)
        return a->carried_cost > b->carried_cost;
    return a->carried_tokens > b->carried_tokens;
}

static void rank_result(struct story *story, const struct story_step *step)
{
    for (size_t i = 0; i < STORY_RANKED && step; i++) {
        const struct story_step *holder = story->dearest_results[i];
        if (!holder || is_dearer(step->tool, holder->tool)) {
            story->dearest_results[i] = step;
            step = holder;
        }
    }
}

/* `next` is the first call to be sent the result. */
static void carry(struct step_tool *tool, const struct story_call *next)
{
    tool->carried_tokens = tool->result_bytes / CHARACTERS_PER_TOKEN;
    /* An agent may show its model only part of a long result. */
    int64_t growth = next->previous ? next->context - next->previous->context : 0;
    int64_t most = growth > 0 ? growth : next->context;
    if (tool->carried_tokens > most)
        tool->carried_tokens = most;
    tool->carried_calls = next->later_calls;
    tool->carried_cost = (int64_t)((double)tool->carried_tokens * next->later_rate);
}

/* Some agents time a call by its end, which follows the start of the tools it asked for. */
static const struct story_call *call_after(const struct story *story, size_t from,
                                           const struct story_step *step)
{
    const size_t reach = 200;
    int64_t end_ms = step->time_ms + (step->tool->duration_ms > 0 ? step->tool->duration_ms : 0);
    for (size_t i = from; i < story->call_count && i < from + reach; i++) {
        const struct story_call *call = &story->calls[i];
        if (call->thread == step->thread && call->time_ms > end_ms && is_conversation(call))
            return call;
    }
    return NULL;
}

static void rank_results(struct story *story)
{
    size_t from = 0;
    for (size_t i = 0; i < story->step_count; i++) {
        const struct story_step *step = story->steps[i];
        if (step->type != STEP_TOOL || step->tool->result_bytes < CHARACTERS_PER_TOKEN)
            continue;
        while (from < story->call_count && story->calls[from].time_ms <= step->time_ms)
            from++;
        const struct story_call *next = call_after(story, from, step);
        if (next) {
            carry(step->tool, next);
            rank_result(story, step);
        }
    }
}

void story_explain_costs(struct story *story, const struct prices *prices)
{
    for (size_t i = 0; i < story->call_count; i++) {
        split_cost(&story->calls[i], prices);
        for (size_t kind = 0; kind < COST_KIND_COUNT; kind++)
            story->costs[kind] += story->calls[i].costs[kind];
    }
    link_calls(story);
    add_up_later_rates(story);
    rank_results(story);
}
