/* What an agent is told about the budgets. */
#include "state.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"
#include "tma1/base/money.h"
#include "tma1/base/shell.h"

#include <string.h>

/* Keeps an answer within what the agents pass on. The other notices come with the next. */
#define LINES_MAX 3

/* NULL when the budget does not concern the spender, or its period has been summed no further
 * than an earlier one. */
static const struct tally *tally_of(const struct keeper *keeper, const struct budget *budget,
                                    const struct spender *spender)
{
    bool is_by_session = budget->period == PERIOD_SESSION;
    if (!is_by_session && budget->project.len > 0 && !path_within(spender->cwd, budget->project) &&
        !path_within(spender->project_root, budget->project))
        return NULL;
    int64_t scope = budget_scope(budget), now_ms = clock_now_ms();
    for (size_t i = 0; i < keeper->tallies.count; i++) {
        const struct tally *tally = &keeper->tallies.items[i];
        if (tally->scope != scope || now_ms < tally->from_ms || now_ms >= tally->before_ms)
            continue;
        if (!is_by_session || (str_equal(tally->session_id, spender->session_id) &&
                               str_equal(tally->agent_source, spender->agent_source)))
            return tally;
    }
    return NULL;
}

/* "$8.20 of the $10.00 budget for today in /shop is spent" */
static void add_standing(struct buf *out, const struct budget *budget, const struct tally *tally)
{
    static const char *const spans[] = {"this session", "today", "this week", "this month"};
    budget_add_amount(out, tally->spent, budget->limit % NANOS_PER_CENT != 0);
    buf_add_cstr(out, " of the ");
    budget_add_amount(out, budget->limit, true);
    buf_printf(out, " budget for %s", spans[budget->period]);
    if (budget->project.len > 0) {
        buf_add_cstr(out, " in ");
        json_add_string(out, budget->project);
    }
    buf_add_cstr(out, " is spent");
}

static void add_lifting(struct buf *out, const struct budget *budget)
{
    struct arena arena = {0};
    const char *period = period_names[budget->period];
    const char *project =
        budget->project.len == 0
            ? ""
            : arena_printf(&arena, " --project %s", shell_quote(&arena, budget->project.ptr)).ptr;
    buf_printf(out,
               "To lift it, the user runs `tma1 budget unset %s%s` in a terminal, or raises it "
               "with `tma1 budget set %s USD --hard%s`.",
               period, project, period, project);
    arena_release(&arena);
}

void keeper_add_stop(struct buf *out, const struct keeper *keeper, const struct spender *spender)
{
    for (size_t i = 0, lines = 0; i < keeper->budgets.count && lines < LINES_MAX; i++) {
        const struct budget *budget = &keeper->budgets.items[i];
        const struct tally *tally = budget->is_hard ? tally_of(keeper, budget, spender) : NULL;
        if (!tally || budget_level(budget, tally) != LEVEL_OVER)
            continue;
        buf_printf(out, "%sStopped by tma1: ", lines++ > 0 ? "\n" : "");
        add_standing(out, budget, tally);
        buf_add_cstr(out, ", and it is a hard limit. No prompt or tool will run, so end the turn "
                          "now. ");
        add_lifting(out, budget);
    }
}

static int64_t notice_key(const struct budget *budget, const struct tally *tally,
                          const struct spender *spender)
{
    struct hash hash = {0};
    hash_add_int(&hash, tally->scope);
    hash_add_int(&hash, tally->from_ms);
    hash_add_int(&hash, budget->limit);
    hash_add_int(&hash, budget_level(budget, tally));
    hash_add(&hash, spender->agent_source);
    hash_add(&hash, spender->session_id);
    return (int64_t)(hash.low >> 1);
}

/* Returns false when it had been given. */
static bool note_given(struct keeper *keeper, int64_t key)
{
    for (size_t i = 0; i < keeper->notice_count; i++) {
        if (keeper->notices[i] == key)
            return false;
    }
    if (keeper->notice_count == NOTICES_KEPT)
        memmove(keeper->notices, keeper->notices + 1, --keeper->notice_count * sizeof(key));
    keeper->notices[keeper->notice_count++] = key;
    return true;
}

static const char *advice_for(const struct budget *budget, enum level level)
{
    if (level == LEVEL_OVER)
        return budget->is_hard ? "It is a hard limit, so no prompt or tool will run."
                               : "Tell the user, and ask before starting more large work.";
    return budget->is_hard ? "At 100% you will be stopped, so bring the work to a safe point."
                           : "Prefer the shortest way to finish.";
}

void keeper_add_notices(struct buf *out, struct keeper *keeper, const struct spender *spender)
{
    size_t lines = 0;
    for (size_t i = 0; i < keeper->budgets.count && lines < LINES_MAX; i++) {
        const struct budget *budget = &keeper->budgets.items[i];
        const struct tally *tally = tally_of(keeper, budget, spender);
        enum level level = tally ? budget_level(budget, tally) : LEVEL_OK;
        if (level == LEVEL_OK || !note_given(keeper, notice_key(budget, tally, spender)))
            continue;
        lines++;
        buf_printf(out, "%sℹ️ tma1 budget — ", out->len > 0 ? "\n" : "");
        add_standing(out, budget, tally);
        buf_printf(out, " (%lld%%). %s", (long long)(tally->spent / (budget->limit / 100)),
                   advice_for(budget, level));
    }
    if (lines > 0)
        keeper_remember(keeper);
}
