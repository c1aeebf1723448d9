/* The stages of an audit. */
#ifndef TMA1_REPORTS_WASTE_PARTS_H
#define TMA1_REPORTS_WASTE_PARTS_H

#include "tma1/base/clock.h"
#include "tma1/base/order.h"
#include "tma1/reports/audit.h"

/* The tokens of its prompt that a call was charged for. */
static inline int64_t billed_tokens(const struct audit_call *call)
{
    return call->billable.input + call->billable.cache_read + call->billable.cache_write;
}

/* The agent cleared old results, or was rewound. Dropping past reasoning takes less. */
static inline bool was_trimmed(const struct audit_call *call)
{
    return call->continues && call[-1].context - call->context > call[-1].context / 10;
}

/* Gives each tool its `next` and `tokens`, and divides each prompt's growth. */
void audit_place_results(struct audit *audit);

struct search {
    struct audit *audit;
    audit_visit visit;
    void *arg;
};

/* Gives `found` as much of `cost` as no other case has taken from the call. */
void search_claim(struct waste_case *found, struct audit_call *call, int64_t tokens, int64_t cost,
                  bool is_known);
/* Passes the case on, unless it claims nothing. */
void search_report(const struct search *search, const struct waste_case *found);

void search_failure_loops(const struct search *search);
void search_results(const struct search *search);

#endif
