/* The claims on each call's cost, and the first of them: a cache that was lost. */
#include "parts.h"

#include <math.h>

void search_claim(struct waste_case *found, struct audit_call *call, int64_t tokens, int64_t cost,
                  bool is_known)
{
    cost = is_known ? least_of(cost, call->cost - call->claimed_cost) : 0;
    call->claimed_cost += cost;
    if (!call->is_selected)
        return;
    found->claim.calls++;
    found->claim.unpriced_calls += !is_known;
    found->claim.tokens += is_known ? tokens : 0;
    found->claim.cost += cost;
}

void search_report(const struct search *search, const struct waste_case *found)
{
    if (found->claim.cost > 0 || found->claim.unpriced_calls > 0)
        search->visit(found, search->arg);
}

/* After a long enough pause the cache was gone, whichever model came next. */
static enum waste_kind cause_of_loss(const struct audit_call *call)
{
    if (call->has_expired)
        return WASTE_IDLE_GAP;
    return audit_changed_model(call) ? WASTE_MODEL_SWITCH : WASTE_CACHE_LOST;
}

static void search_lost_caches(const struct search *search)
{
    for (size_t i = 0; i < search->audit->call_count; i++) {
        struct audit_call *call = &search->audit->calls[i];
        /* Trimming a context costs its cache, and is done to save more than that. */
        if (call->lost_tokens == 0 ||
            (cause_of_loss(call) == WASTE_CACHE_LOST && was_trimmed(call)))
            continue;
        struct waste_case found = {
            .kind = cause_of_loss(call),
            .time_ms = call->time_ms,
            .call = call,
            .tokens = call->lost_tokens,
            .idle_ms = call->time_ms - call[-1].time_ms,
        };
        int64_t paid = llround((double)call->lost_tokens * call->fresh_rate);
        int64_t cached = least_of(paid, llround((double)call->lost_tokens * call->cached_rate));
        search_claim(&found, call, call->lost_tokens, paid - cached, call->has_rates);
        found.claim.cached_cost = cached;
        search_report(search, &found);
    }
}

void audit_find(struct audit *audit, audit_visit visit, void *arg)
{
    const struct search search = {audit, visit, arg};
    search_lost_caches(&search);
    search_failure_loops(&search);
    search_results(&search);
}
