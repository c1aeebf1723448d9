/* Where one session's money went, and how much of it bought nothing.
 *
 * Every call sends its whole conversation again. An audit follows each conversation from call to
 * call, to learn what entered it, for how long that stayed, and when the cache was lost.
 * docs/reference/waste.md has the rules. Costs are billionths of a dollar, and rates are per token.
 * Any thread. */
#ifndef TMA1_REPORTS_AUDIT_H
#define TMA1_REPORTS_AUDIT_H

#include "tma1/reports/cost_kinds.h"

/* The usual rule of thumb, behind every figure that is called an estimate. */
#define CHARACTERS_PER_TOKEN 4

struct audit_call {
    int64_t time_ms;
    struct str thread; /* a subagent's id; empty in the main conversation */
    struct str purpose;
    struct billable billable;
    int64_t reasoning;
    int64_t context; /* 0 when unknown */
    int64_t cost;
    bool is_priced;
    bool is_selected; /* the others are followed too, but add to no figure */
    void *owner;

    /* From audit_follow. */
    bool continues; /* the conversation of the call before it, with no compaction between */
    bool has_rates; /* else its cost is unknown, or cannot be told by kind of token */
    int64_t prompt_cost;
    double fresh_rate;   /* of a token that was not read from the cache */
    double cached_rate;  /* of one that was */
    int64_t lost_tokens; /* those that the cache held, and that it paid for afresh */
    bool has_expired;    /* the cache, since the call before */
    /* What its prompt grew by. The three add up to that, or to all of a conversation's first. */
    int64_t reply_tokens;
    int64_t result_tokens;
    int64_t other_tokens;
    /* A token's share of this prompt's cost and of the later ones', and their number. */
    double later_rate;
    int64_t later_calls;

    /* From audit_find: how much of it the cases have taken. */
    int64_t claimed_cost;
    int64_t claimed_tokens;
    bool is_in_loop;
};

struct audit_tool {
    int64_t start_ms;
    int64_t duration_ms; /* these two are below 0 when unknown */
    int64_t result_bytes;
    struct str thread;
    struct str id;
    struct str name;
    struct str kind;
    struct str files; /* a JSON array, or empty */
    struct str command;
    struct str error;
    bool has_succeeded; /* none of these three, if it has not ended */
    bool has_failed;
    bool was_stopped; /* denied or interrupted */
    void *owner;

    /* From audit_follow. */
    struct audit_call *next; /* the first call that was sent its result, or NULL */
    int64_t tokens;          /* of that result, as estimated */
};

/* A zeroed one is empty. It borrows every text. */
struct audit {
    struct audit_call *calls; /* once followed: those of conversations, by thread and time */
    size_t call_count;
    size_t call_capacity;
    struct audit_tool *tools; /* once followed: by time */
    size_t tool_count;
    size_t tool_capacity;
};

/* In the order in which they claim a call's cost. */
enum waste_kind {
    WASTE_IDLE_GAP,
    WASTE_MODEL_SWITCH,
    WASTE_CACHE_LOST,
    WASTE_FAILURE_LOOP,
    WASTE_REPEATED_READ,
    WASTE_LARGE_RESULT,
    WASTE_KIND_COUNT,
};

/* What some cases took of the selected calls. */
struct waste_claim {
    int64_t calls;
    int64_t unpriced_calls; /* those of them that the next three leave out */
    int64_t tokens;         /* summed over the calls */
    int64_t cost;
    int64_t cached_cost; /* of a lost cache: what reading `tokens` would still have cost */
};

/* One lost cache, one loop, or one result. */
struct waste_case {
    enum waste_kind kind;
    int64_t time_ms;
    const struct audit_call *call; /* that lost the cache; else NULL */
    const struct audit_tool *tool; /* whose result it is, or a loop's first; else NULL */
    int64_t tokens;                /* lost, or in the result */
    int64_t idle_ms;               /* before a cache was lost */
    int64_t failures;              /* in a loop */
    struct waste_claim claim;
};

void audit_add_call(struct audit *audit, struct audit_call call);
void audit_add_tool(struct audit *audit, struct audit_tool tool);
void audit_release(struct audit *audit);

/* Once, after all is added. `prices` may be NULL. */
void audit_follow(struct audit *audit, const struct prices *prices);
/* These two are of a followed audit. */
bool audit_changed_model(const struct audit_call *call);
/* What tokens that entered with `call` are estimated to have cost from then on. */
int64_t audit_carried_cost(const struct audit_call *call, int64_t tokens);

/* Once, after audit_follow. Visits each case that claims some of a selected call. All that they
 * claim of a call never exceeds its cost, and does not depend on which others are selected. */
typedef void (*audit_visit)(const struct waste_case *found, void *arg);
void audit_find(struct audit *audit, audit_visit visit, void *arg);

#endif
