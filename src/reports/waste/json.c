/* The findings, ranked, as JSON. */
#include "tally.h"

#include "tma1/base/money.h"
#include "tma1/base/order.h"
#include "tma1/reports/session_row.h"

#include <math.h>
#include <stdlib.h>

#define LISTED_SESSIONS 20
#define LISTED_CASES 5

static const struct {
    const char *name;
    const char *title;
    const char *remedy;
    bool is_estimate;
} kinds[WASTE_KIND_COUNT] = {
    [WASTE_IDLE_GAP] = {"idle_gap", "Cache rewritten after an idle gap",
                        "Compact before you step away, or come back to a new session."},
    [WASTE_MODEL_SWITCH] = {"model_switch", "Cache rewritten after a model switch",
                            "Choose the model when a session starts, or just after compacting."},
    [WASTE_CACHE_LOST] =
        {"cache_lost", "Cache lost with no pause",
         "Compact sooner, so that each miss costs less. The cause is usually the agent or its "
         "provider, though changing tools or the thinking level also drops the cache."},
    [WASTE_FAILURE_LOOP] = {"failure_loop", "Calls spent in a failure loop",
                            "Step in when an error comes back unchanged, and give the agent the "
                            "cause or another approach."},
    [WASTE_REPEATED_READ] = {"repeated_read", "Unchanged file read again",
                             "Tell the agent, in its instructions, not to read again what it has "
                             "not changed.",
                             true},
    [WASTE_LARGE_RESULT] = {"large_result", "Large result carried through later calls",
                            "Ask for only the part that is needed, or leave the reading to a "
                            "subagent.",
                            true},
};

/* Dearest first; among those of unknown cost, the most calls first. */
static int compare_claims(const struct waste_claim *a, const struct waste_claim *b)
{
    if (a->cost != b->cost)
        return a->cost > b->cost ? -1 : 1;
    return (a->calls < b->calls) - (a->calls > b->calls);
}

static int compare_findings(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    int order = compare_claims(&a->claim, &b->claim);
    return order != 0 ? order : str_compare(a->key, b->key);
}

static int compare_cases(const void *left, const void *right)
{
    const struct tally_case *a = left, *b = right;
    int order = compare_claims(&a->found.claim, &b->found.claim);
    if (order == 0)
        order = compare_numbers(a->found.time_ms, b->found.time_ms);
    if (order == 0)
        order = str_compare(a->session->id, b->session->id);
    return order != 0 ? order : str_compare(a->step, b->step);
}

static void write_cost(struct writer *out, const struct waste_claim *claim)
{
    if (claim->cost == 0 && claim->unpriced_calls > 0)
        write_null(out, "cost_usd");
    else
        write_dollars(out, "cost_usd", claim->cost);
    write_int(out, "unpriced_calls", claim->unpriced_calls);
}

static void write_rate(struct writer *out, const char *name, double cost, int64_t tokens)
{
    double per_million = tokens > 0 ? cost / (double)tokens * (1e6 / NANOS_PER_DOLLAR) : NAN;
    write_real(out, name, round(per_million * 1e6) / 1e6);
}

static void write_arithmetic(struct writer *out, const struct finding *finding)
{
    const struct waste_claim *claim = &finding->claim;
    int64_t sizes = 0, failures = 0;
    for (size_t i = 0; i < finding->case_count; i++) {
        sizes += finding->cases[i].found.tokens;
        failures += finding->cases[i].found.failures;
    }
    write_open(out, "arithmetic", '{');
    write_int(out, "cases", (int64_t)finding->case_count);
    if (finding->kind == WASTE_FAILURE_LOOP)
        write_int(out, "failures", failures);
    else if (finding->case_count > 0)
        write_int(out, "case_tokens", sizes / (int64_t)finding->case_count);
    write_int(out, "calls", claim->calls);
    write_int(out, "tokens", claim->tokens);
    write_rate(out, "usd_per_million", (double)claim->cost + (double)claim->cached_cost,
               claim->tokens);
    if (finding->kind < WASTE_FAILURE_LOOP)
        write_rate(out, "cached_usd_per_million", (double)claim->cached_cost, claim->tokens);
    write_close(out, '}');
}

static void write_place(struct writer *out, const struct tally_case *each)
{
    write_text(out, "session_id", each->session->id);
    write_text(out, "agent", each->session->agent);
    write_int(out, "at_ms", each->found.time_ms);
}

/* Each session is its dearest case, with the claims of all its cases. */
static void write_sessions(struct writer *out, const struct finding *finding)
{
    struct tally_case *sessions = xcalloc(finding->case_count, sizeof(*sessions));
    size_t count = 0;
    for (size_t i = 0; i < finding->case_count; count++) {
        const struct tally_case *dearest = &finding->cases[i];
        struct waste_claim claim = {0};
        for (; i < finding->case_count && finding->cases[i].session == dearest->session; i++) {
            waste_claim_add(&claim, &finding->cases[i].found.claim);
            if (compare_cases(&finding->cases[i], dearest) < 0)
                dearest = &finding->cases[i];
        }
        sessions[count] = *dearest;
        sessions[count].found.claim = claim;
    }
    qsort(sessions, count, sizeof(*sessions), compare_cases);
    write_int(out, "session_count", (int64_t)count);
    write_open(out, "sessions", '[');
    for (size_t i = 0; i < count && i < LISTED_SESSIONS; i++) {
        write_open(out, NULL, '{');
        write_place(out, &sessions[i]);
        write_text(out, "title", sessions[i].session->title);
        write_cost(out, &sessions[i].found.claim);
        write_close(out, '}');
    }
    write_close(out, ']');
    free(sessions);
}

static void write_cases(struct writer *out, struct finding *finding)
{
    qsort(finding->cases, finding->case_count, sizeof(*finding->cases), compare_cases);
    write_open(out, "cases", '[');
    for (size_t i = 0; i < finding->case_count && i < LISTED_CASES; i++) {
        const struct waste_case *found = &finding->cases[i].found;
        write_open(out, NULL, '{');
        write_place(out, &finding->cases[i]);
        write_text_if_any(out, "model", finding->cases[i].model);
        write_text_if_any(out, "step", finding->cases[i].step);
        if (found->kind < WASTE_FAILURE_LOOP)
            write_int(out, "idle_ms", found->idle_ms);
        if (found->kind == WASTE_FAILURE_LOOP)
            write_int(out, "failures", found->failures);
        else
            write_int(out, "tokens", found->tokens);
        write_int(out, "calls", found->claim.calls);
        write_cost(out, &found->claim);
        write_close(out, '}');
    }
    write_close(out, ']');
}

static void write_finding(struct writer *out, struct finding *finding,
                          const struct projects *projects)
{
    write_open(out, NULL, '{');
    write_text(out, "kind", str_of(kinds[finding->kind].name));
    write_text(out, "title", str_of(kinds[finding->kind].title));
    write_text_if_any(out, "agent", finding->agent);
    write_text_if_any(out, "tool", finding->tool);
    write_text_if_any(out, "subject", finding->subject);
    if (finding->project_root.len > 0) {
        write_text(out, "project", projects_name(projects, finding->project_root));
        write_text(out, "project_root", finding->project_root);
    }
    write_cost(out, &finding->claim);
    write_bool(out, "is_estimate", kinds[finding->kind].is_estimate);
    write_arithmetic(out, finding);
    write_text(out, "remedy", str_of(kinds[finding->kind].remedy));
    write_sessions(out, finding);
    write_cases(out, finding);
    write_close(out, '}');
}

static void write_totals(struct writer *out, const struct tally *tally,
                         const struct finding findings[], size_t count)
{
    struct waste_claim all = {0};
    bool has_estimates = false;
    write_open(out, "kinds", '[');
    for (enum waste_kind kind = 0; kind < WASTE_KIND_COUNT; kind++) {
        struct waste_claim claim = {0};
        size_t cases = 0;
        for (size_t i = 0; i < count; i++) {
            if (findings[i].kind == kind) {
                waste_claim_add(&claim, &findings[i].claim);
                cases += findings[i].case_count;
            }
        }
        waste_claim_add(&all, &claim);
        has_estimates |= kinds[kind].is_estimate && claim.cost > 0;
        write_open(out, NULL, '{');
        write_text(out, "kind", str_of(kinds[kind].name));
        write_text(out, "title", str_of(kinds[kind].title));
        write_int(out, "cases", (int64_t)cases);
        write_cost(out, &claim);
        write_bool(out, "is_estimate", kinds[kind].is_estimate);
        write_close(out, '}');
    }
    write_close(out, ']');
    write_open(out, "total", '{');
    write_int(out, "findings", (int64_t)count);
    write_cost(out, &all);
    write_bool(out, "is_estimate", has_estimates);
    write_close(out, '}');
    write_open(out, "spent", '{');
    write_int(out, "sessions", tally->session_count);
    write_cost(
        out, &(struct waste_claim){.cost = tally->spent, .unpriced_calls = tally->unpriced_calls});
    write_close(out, '}');
}

void tally_write(struct writer *out, struct tally *tally, const struct projects *projects,
                 size_t limit)
{
    struct finding *findings = xcalloc(tally->findings.count + 1, sizeof(*findings));
    size_t count = 0, at = 0;
    for (const struct finding *each; (each = map_next(&tally->findings, &at, NULL));)
        findings[count++] = *each;
    qsort(findings, count, sizeof(*findings), compare_findings);
    write_totals(out, tally, findings, count);
    write_open(out, "findings", '[');
    for (size_t i = 0; i < count && i < limit; i++)
        write_finding(out, &findings[i], projects);
    write_close(out, ']');
    free(findings);
}
