/* Which call was the first to be sent each result, and how many tokens that added.
 *
 * No agent records either. The call is found by time, and the tokens from the prompt's growth and
 * the result's size. */
#include "parts.h"

#include "tma1/base/alloc.h"

#include <stdlib.h>

/* No model answers this soon after it was sent a result. */
#define AT_ONCE_MS 250
#define FEWEST_BYTES_PER_TOKEN 2

/* The results that ended between a call and the one before it. */
struct arrivals {
    int64_t tokens;
    bool is_at_once;  /* the call is timed just after one of them */
    bool is_deferred; /* they went to the call after it */
};

static int compare_tools(const void *left, const void *right)
{
    const struct audit_tool *a = left, *b = right;
    if (a->start_ms != b->start_ms)
        return a->start_ms < b->start_ms ? -1 : 1;
    return str_compare(a->id, b->id);
}

static struct audit_call *call_after(const struct audit *audit, struct str thread, int64_t time_ms)
{
    size_t low = 0, high = audit->call_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        int order = str_compare(audit->calls[middle].thread, thread);
        if (order < 0 || (order == 0 && audit->calls[middle].time_ms <= time_ms))
            low = middle + 1;
        else
            high = middle;
    }
    bool is_found = low < audit->call_count && str_equal(audit->calls[low].thread, thread);
    return is_found ? &audit->calls[low] : NULL;
}

static int64_t growth_of(const struct audit_call *call)
{
    int64_t growth = call->continues ? call->context - call[-1].context : call->context;
    return growth > 0 ? growth : 0;
}

/* A conversation's first prompt holds no result, and a reply's reasoning may be left out. */
static int64_t room_for_results(const struct audit_call *call)
{
    if (!call->continues)
        return 0;
    int64_t output = call[-1].billable.output;
    int64_t growth = growth_of(call);
    return growth - least_of(growth, output - least_of(output, call[-1].reasoning));
}

/* How far the growth of a thread's prompts is from the sizes of the results. */
static int64_t misfit(const struct audit_call calls[], const struct arrivals arrivals[],
                      size_t count, bool defers)
{
    int64_t sum = 0, waiting = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_deferred = defers && arrivals[i].is_at_once;
        int64_t tokens = waiting + (is_deferred ? 0 : arrivals[i].tokens);
        if (calls[i].continues)
            sum += llabs(room_for_results(&calls[i]) - tokens);
        waiting = is_deferred ? arrivals[i].tokens : 0;
    }
    return sum;
}

/* A call that is timed just after a result was either sent it, and is timed by its start, or
 * asked for it, and was written down late. Each thread is read in the way that fits it better. */
static void choose_timing(const struct audit *audit, struct arrivals arrivals[])
{
    for (size_t first = 0, end = 0; first < audit->call_count; first = end) {
        const struct audit_call *calls = &audit->calls[first];
        while (end < audit->call_count && str_equal(audit->calls[end].thread, calls->thread))
            end++;
        bool defers = misfit(calls, &arrivals[first], end - first, true) <
                      misfit(calls, &arrivals[first], end - first, false);
        for (size_t i = first; i < end; i++)
            arrivals[i].is_deferred = defers && arrivals[i].is_at_once;
    }
}

static void find_next_calls(struct audit *audit)
{
    struct arrivals *arrivals = xcalloc(audit->call_count + 1, sizeof(*arrivals));
    for (size_t i = 0; i < audit->tool_count; i++) {
        struct audit_tool *tool = &audit->tools[i];
        int64_t end_ms = tool->start_ms + tool->duration_ms;
        tool->next = call_after(audit, tool->thread, end_ms);
        if (!tool->next)
            continue;
        struct arrivals *arrived = &arrivals[tool->next - audit->calls];
        arrived->tokens += tool->result_bytes / CHARACTERS_PER_TOKEN;
        arrived->is_at_once |= tool->next->time_ms - end_ms < AT_ONCE_MS;
    }
    choose_timing(audit, arrivals);
    for (size_t i = 0; i < audit->tool_count; i++) {
        struct audit_tool *tool = &audit->tools[i];
        if (tool->next && arrivals[tool->next - audit->calls].is_deferred)
            tool->next = call_after(audit, tool->thread, tool->next->time_ms);
    }
    free(arrivals);
}

/* The tokens of the results that a call was sent. They are what its prompt grew by beyond the
 * reply before it, if that suits their size. Much more is something else, such as a person's
 * prompt; less means that the agent showed its model only a part. */
static int64_t tokens_of_results(const struct audit_call *call, int64_t bytes)
{
    if (!call->continues)
        return 0;
    int64_t tokens =
        least_of(growth_of(call) - call[-1].billable.output, bytes / FEWEST_BYTES_PER_TOKEN);
    if (tokens < bytes / CHARACTERS_PER_TOKEN)
        tokens = least_of(bytes / CHARACTERS_PER_TOKEN, room_for_results(call));
    return tokens;
}

static void share_growth(struct audit *audit)
{
    int64_t *bytes = xcalloc(audit->call_count + 1, sizeof(*bytes));
    for (size_t i = 0; i < audit->tool_count; i++) {
        const struct audit_tool *tool = &audit->tools[i];
        if (tool->next)
            bytes[tool->next - audit->calls] += tool->result_bytes;
    }
    for (size_t i = 0; i < audit->tool_count; i++) {
        struct audit_tool *tool = &audit->tools[i];
        if (!tool->next || tool->result_bytes == 0)
            continue;
        int64_t all = bytes[tool->next - audit->calls];
        tool->tokens = tokens_of_results(tool->next, all) * tool->result_bytes / all;
        tool->next->result_tokens += tool->tokens;
    }
    free(bytes);
}

void audit_place_results(struct audit *audit)
{
    if (audit->tool_count > 0)
        qsort(audit->tools, audit->tool_count, sizeof(*audit->tools), compare_tools);
    find_next_calls(audit);
    share_growth(audit);
    for (size_t i = 0; i < audit->call_count; i++) {
        struct audit_call *call = &audit->calls[i];
        int64_t rest = growth_of(call) - call->result_tokens;
        call->reply_tokens = call->continues ? least_of(rest, call[-1].billable.output) : 0;
        call->other_tokens = rest - call->reply_tokens;
    }
}
