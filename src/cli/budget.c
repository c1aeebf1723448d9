/* `tma1 budget`. The daemon owns the file, so a change holds from the next hook on. */
#include "action.h"

#include "tma1/cli/command.h"

#include "tma1/base/clock.h"
#include "tma1/budget/keeper.h"
#include "tma1/cli/project_flag.h"
#include "tma1/cli/remote.h"
#include "tma1/cli/table.h"
#include "tma1/cli/terminal.h"
#include "tma1/reports/session_print.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static const struct {
    const char *name;
    size_t operands;
    const char *usage;
    const char *route;
    const char *flags[COMMAND_MAX_FLAGS];
} actions[] = {
    [KEEPER_LIST] = {"list", 0, "list", NULL, {"json"}},
    [KEEPER_SET] = {"set",
                    2,
                    "set session|day|week|month USD",
                    "/api/budgets",
                    {"json", "project", "hard", "timezone"}},
    [KEEPER_UNSET] =
        {"unset", 1, "unset session|day|week|month", "/api/budgets/unset", {"json", "project"}},
};

static const struct table_column columns[] = {
    {"Period", NULL, TABLE_FIXED},    {"Project", NULL, TABLE_NAME, 0, 16},
    {"Budget", NULL, TABLE_NUMBER},   {"Spent", NULL, TABLE_NUMBER},
    {"Used", NULL, TABLE_NUMBER},     {"At 100%", NULL, TABLE_FIXED},
    {"Resets", NULL, TABLE_FIXED, 1},
};

struct order {
    enum keeper_action action;
    struct writer body;
    bool names_project; /* which only the history can turn into a path */
};

static int read_action(const struct invocation *invocation, enum keeper_action *action,
                       struct error *err)
{
    const char *const *words = invocation->operands;
    size_t count = 0;
    while (words[count])
        count++;
    const char *names[COUNT_OF(actions) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(actions); i++)
        names[i] = actions[i].name;
    int place = action_find(invocation, names, err);
    if (place < 0)
        return -1;
    *action = (enum keeper_action)place;
    if (count > 0 && count - 1 != actions[*action].operands)
        return error_set(err, "write it as 'tma1 budget %s'", actions[*action].usage);
    return action_check_flags(invocation, actions[place].name, actions[place].flags, err);
}

/* Checks the words, so that a mistake is reported before any history is read. */
static int read_order(const struct invocation *invocation, struct order *order, struct error *err)
{
    if (read_action(invocation, &order->action, err) < 0)
        return -1;
    if (order->action == KEEPER_LIST)
        return 0;
    const char *const *words = invocation->operands;
    struct budget budget = {.is_hard = flag_value(invocation, "hard") != NULL};
    if (period_parse(str_of(words[1]), &budget.period, err) < 0 ||
        (words[2] && budget_parse_amount(str_of(words[2]), &budget.limit, err) < 0))
        return -1;
    const char *wanted = flag_value(invocation, "project");
    if (wanted && !*wanted)
        return error_set(err, "--project is empty");
    char *project = project_flag_resolve(wanted);
    if (!project)
        return error_errno(err, "cannot find the working directory");
    char *local_zone = zone_local_name(); /* the daemon's may be another */
    budget.project = str_of(project);
    budget.zone_name = str_or(str_of(flag_value(invocation, "timezone")), str_of(local_zone));
    order->names_project = order->action == KEEPER_SET && *project && *project != '/';
    write_open(&order->body, NULL, '{');
    budget_write(&order->body, &budget);
    write_close(&order->body, '}');
    free(local_zone);
    free(project);
    return 0;
}

/* A change needs no store, so that a hard budget can always be lifted. */
static int carry_out(struct remote *remote, const struct order *order, struct buf *reply,
                     struct error *err)
{
    if (order->names_project && remote_sync(remote, true, err) < 0)
        return -1;
    if (order->action != KEEPER_LIST && remote_post(remote, actions[order->action].route,
                                                    buf_str(&order->body.text), reply, err) < 0)
        return -1;
    if (order->action == KEEPER_UNSET)
        return 0;
    struct buf listed = BUF_INIT;
    int rc = remote_sync(remote, true, err);
    if (rc == 0)
        rc = remote_get(remote, "/api/budgets", &listed, err);
    if (rc == 0) {
        buf_clear(reply);
        buf_add_str(reply, buf_str(&listed));
    } else if (order->action == KEEPER_SET) {
        error_wrap(err, "the budget is set, but what was spent is not known");
        terminal_complain("warning", str_of(err->message));
        rc = 0;
    }
    buf_release(&listed);
    return rc;
}

static void add_spent(struct table *table, struct arena *arena, struct span standing)
{
    struct buf cell = BUF_INIT;
    double used;
    session_print_dollars(&cell, span_get(standing, "spent_usd"),
                          span_int_or(span_get(standing, "unpriced_calls"), 0));
    table_add_text(table, buf_str(&cell));
    table_add_text(table, span_double(span_get(standing, "used_percent"), &used)
                              ? arena_printf(arena, "%.0f%%", floor(used))
                              : STR_EMPTY);
    buf_release(&cell);
}

static void add_row(struct table *table, struct arena *arena, struct span budget)
{
    struct buf amount = BUF_INIT;
    int64_t end_ms;
    table_add_text(table, span_raw(span_get(budget, "period")));
    table_add_text(table, str_or(span_text(arena, span_get(budget, "project")), STR("all")));
    budget_add_amount(&amount, span_billionths(span_get(budget, "usd")), true);
    table_add_text(table, buf_str(&amount));
    add_spent(table, arena, budget);
    table_add_text(table, span_is_true(span_get(budget, "hard")) ? STR("stops") : STR("tells"));
    table_add_text(table, clock_parse(span_raw(span_get(budget, "end")), &end_ms)
                              ? str_of(clock_local(arena, end_ms, CLOCK_MINUTE))
                              : STR_EMPTY);
    buf_release(&amount);
}

static void add_sessions(struct buf *out, struct span budget)
{
    struct span session;
    for (struct span_cursor at = span_elements(span_get(budget, "sessions"));
         span_next_element(&at, &session);) {
        terminal_add_span(out, "Session ", span_get(session, "session"));
        buf_add_cstr(out, " has spent ");
        session_print_dollars(out, span_get(session, "spent_usd"), 0);
        if (span_given(span_get(session, "title")))
            terminal_add_span(out, ": ", span_get(session, "title"));
        buf_add_char(out, '\n');
    }
}

static void describe(struct buf *out, struct str reply)
{
    struct arena arena = {0};
    struct buf notes = BUF_INIT, omitted = BUF_INIT;
    struct table *table = table_new();
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        table_add_column(table, columns[i]);
    struct span list, budget;
    size_t count = 0;
    bool has_sessions = false, has_unpriced = false;
    (void)span_parse(reply, &list, NULL);
    for (struct span_cursor at = span_elements(span_get(list, "budgets"));
         span_next_element(&at, &budget); count++) {
        add_row(table, &arena, budget);
        add_sessions(&notes, budget);
        has_sessions |= span_given(span_get(budget, "sessions"));
        has_unpriced |= span_int_or(span_get(budget, "unpriced_calls"), 0) > 0;
    }
    if (has_sessions)
        buf_add_cstr(&notes, "A session budget shows the dearest session of the last 24 hours.\n");
    if (has_unpriced)
        buf_add_cstr(&notes, "+ leaves out calls without a price, which no budget can count.\n");
    if (count > 0)
        table_write(table, terminal_columns(STDOUT_FILENO), out, &omitted);
    else
        buf_add_cstr(out, "No budget is set. Set one with 'tma1 budget set day 20'.\n");
    if (notes.len > 0)
        buf_printf(out, "\n%s", notes.data);
    table_free(table);
    buf_release(&omitted);
    buf_release(&notes);
    arena_release(&arena);
}

static int run_budget(const struct invocation *invocation, struct error *err)
{
    struct order order = {0};
    struct buf reply = BUF_INIT, out = BUF_INIT;
    struct remote *remote =
        read_order(invocation, &order, err) == 0 ? remote_open(REMOTE_OR_TEMPORARY, err) : NULL;
    int rc = remote ? carry_out(remote, &order, &reply, err) : -1;
    remote_close(remote);
    if (rc == 0 && flag_value(invocation, "json")) {
        terminal_add_json(&out, buf_str(&reply));
        buf_add_char(&out, '\n');
    } else if (rc == 0 && order.action == KEEPER_UNSET) {
        buf_add_cstr(&out, "The budget is unset.\n");
    } else if (rc == 0) {
        describe(&out, buf_str(&reply));
    }
    if (rc == 0)
        rc = command_print(buf_str(&out), err);
    buf_release(&out);
    buf_release(&reply);
    buf_release(&order.body.text);
    return rc;
}

const struct command budget_command = {
    .name = "budget",
    .operand = "[set PERIOD USD | unset PERIOD | list]",
    .operands = OPERANDS_MANY,
    .summary = "Set what a session, day, week or month may cost",
    .details = "PERIOD is session, day, week or month; a week starts on Monday. At 80% and at\n"
               "100% each agent session is told once, and the Now page shows it. Telling and\n"
               "stopping need the daemon, and the hooks of 'tma1 install'.",
    .flags = {{"project", "PROJECT", "only this project: a name, or a path such as ."},
              {"hard", NULL, "at 100%, refuse the agent's prompts and tools"},
              {"timezone", "ZONE", "where its days begin (default: yours)"},
              {"json", NULL, "print JSON"}},
    .run = run_budget,
};
