/* `tma1 docket`. It opens the docket itself, so it needs no daemon. */
#include "action.h"
#include "lookback.h"

#include "tma1/cli/command.h"

#include "tma1/base/clock.h"
#include "tma1/cli/terminal.h"
#include "tma1/knowledge/docket.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#define ANSWER_SIZE 16

struct order {
    const struct invocation *invocation;
    const struct docket_config *docket;
    struct str operand;
    struct arena arena;
    struct writer reply;
};

struct action {
    const char *name;
    const char *operand; /* NULL when it takes none */
    const char *const *flags;
    int (*run)(struct order *order, struct error *err);
    void (*describe)(struct buf *out, struct span reply);
};

static const struct {
    const char *flag;
    const char *argument;
} flag_arguments[] = {
    {"class", "class"},     {"scope", "scope_kind"}, {"repo", "scope_ref"},
    {"subject", "subject"}, {"limit", "limit"},      {"cursor", "cursor"},
};

/* The docket reads dates and times itself, in UTC. Any other word is a day as in the reports. */
static int write_since(struct writer *given, const struct invocation *invocation, struct error *err)
{
    struct str since = str_of(flag_value(invocation, "since"));
    if (since.len == 0 || str_contains(since, "-")) {
        write_text_if_any(given, "since", since);
        return 0;
    }
    int64_t now_ms = clock_now_ms(), age_ms;
    if (lookback_ms(invocation, &age_ms, err) < 0)
        return -1;
    write_time(given, "since", now_ms - age_ms);
    return 0;
}

static int ask(struct order *order, const struct operation *operation, struct error *err)
{
    char cwd[PATH_MAX];
    struct writer given = {0};
    write_open(&given, NULL, '{');
    if (operation->writes)
        write_text(&given, "observation", order->operand);
    for (size_t i = 0; i < COUNT_OF(flag_arguments); i++)
        write_text_if_any(&given, flag_arguments[i].argument,
                          str_of(flag_value(order->invocation, flag_arguments[i].flag)));
    int rc = write_since(&given, order->invocation, err);
    write_close(&given, '}');
    struct arguments arguments;
    const struct docket_call call = {
        order->docket,
        &arguments,
        clock_now_ms(),
        STR("user"),
        .cwd = str_of(getcwd(cwd, sizeof(cwd))),
    };
    if (rc == 0)
        rc = arguments_read(&arguments, operation->parameters,
                            (struct span){given.text.data, given.text.len}, &order->arena, err);
    if (rc == 0)
        rc = (operation->writes ? docket_observe : docket_review)(&call, &order->reply, err);
    for (size_t i = 0; rc < 0 && i < COUNT_OF(flag_arguments); i++)
        action_name_flag(err, flag_arguments[i].argument, flag_arguments[i].flag);
    buf_release(&given.text);
    return rc;
}

static int run_list(struct order *order, struct error *err)
{
    return ask(order, operation_named(STR("observations")), err);
}

static int run_add(struct order *order, struct error *err)
{
    return ask(order, operation_named(STR("observe")), err);
}

static int confirm(const struct order *order, struct error *err)
{
    struct buf text = BUF_INIT, question = BUF_INIT;
    int rc = docket_text_of(order->docket, order->operand, &text, err);
    if (rc == 0 && !isatty(STDIN_FILENO))
        rc = error_set(err, "this cannot be undone, so run it in a terminal or give --yes");
    if (rc == 0) {
        char answer[ANSWER_SIZE];
        terminal_add_text(&question, buf_str(&text));
        (void)fprintf(stderr, "%s\n\nErase this observation for good? [y/N] ", buf_cstr(&question));
        struct str word = str_trim(str_of(fgets(answer, sizeof(answer), stdin)));
        if (!str_is_nocase(word, "y") && !str_is_nocase(word, "yes"))
            rc = error_set(err, "nothing was erased");
    }
    buf_release(&question);
    buf_release(&text);
    return rc;
}

static int run_redact(struct order *order, struct error *err)
{
    if (!flag_value(order->invocation, "yes") && confirm(order, err) < 0)
        return -1;
    if (docket_redact(order->docket, order->operand, err) < 0)
        return -1;
    write_text(&order->reply, "redacted", order->operand);
    terminal_complain("warning", STR("earlier snapshots and exports still hold the text, and so "
                                     "does the record of the session that filed it"));
    return 0;
}

static int run_snapshot(struct order *order, struct error *err)
{
    write_text(&order->reply, "path", order->operand);
    return docket_snapshot(order->docket, order->operand.ptr, err);
}

static void describe_row(struct buf *out, struct arena *arena, struct span row)
{
    int64_t ms = 0;
    (void)clock_parse(span_raw(span_get(row, "recorded_at")), &ms);
    buf_add_cstr(out, clock_local(arena, ms, CLOCK_MINUTE));
    terminal_add_span(out, "  ", span_get(row, "class"));
    struct span ref = span_get(row, "scope_ref");
    bool is_users = span_is(span_get(row, "scope_kind"), "user");
    terminal_add_span(out, "  ", is_users ? span_get(row, "scope_kind") : ref);
    if (span_given(span_get(row, "agent")))
        terminal_add_span(out, "  by ", span_get(row, "agent"));
    terminal_add_span(out, "  ", span_get(row, "id"));
    terminal_add_span(out, "\n  ", span_get(row, "observation"));
    if (span_is_true(span_get(row, "observation_truncated")))
        buf_add_cstr(out, "…");
    if (span_given(span_get(row, "subject")))
        terminal_add_span(out, "\n  About ", span_get(row, "subject"));
    buf_add_cstr(out, "\n\n");
}

static void describe_list(struct buf *out, struct span reply)
{
    struct arena arena = {0};
    struct span row, name, count;
    for (struct span_cursor at = span_elements(span_get(reply, "observations"));
         span_next_element(&at, &row);)
        describe_row(out, &arena, row);
    int64_t total = span_int_or(span_get(reply, "total"), 0);
    buf_printf(out, "%" PRId64 " observation%s", total, total == 1 ? "" : "s");
    const char *before = ": ";
    for (struct span_cursor at = span_members(span_get(reply, "class_counts"));
         span_next_member(&at, &name, &count); before = ", ") {
        terminal_add_span(out, before, name);
        buf_printf(out, " %" PRId64, span_int_or(count, 0));
    }
    if (span_is_true(span_get(reply, "class_counts_truncated")))
        buf_add_cstr(out, ", and other classes");
    if (span_given(span_get(reply, "next")))
        terminal_add_span(out, "\nFor older ones, add --cursor ", span_get(reply, "next"));
    arena_release(&arena);
}

static void describe_add(struct buf *out, struct span reply)
{
    terminal_add_span(out, "Recorded ", span_get(reply, "id"));
}

static void describe_redact(struct buf *out, struct span reply)
{
    terminal_add_span(out, "Erased ", span_get(reply, "redacted"));
}

static void describe_snapshot(struct buf *out, struct span reply)
{
    terminal_add_span(out, "Wrote ", span_get(reply, "path"));
}

#define FLAGS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const struct action actions[] = {
    {"list", NULL, FLAGS("json", "class", "scope", "repo", "since", "limit", "cursor"), run_list,
     describe_list},
    {"add", "'TEXT' --class CLASS", FLAGS("json", "class", "scope", "repo", "subject"), run_add,
     describe_add},
    {"redact", "ID", FLAGS("json", "yes"), run_redact, describe_redact},
    {"snapshot", "PATH", FLAGS("json"), run_snapshot, describe_snapshot},
};

/* NULL on failure. */
static const struct action *action_of(const struct invocation *invocation, struct error *err)
{
    const char *const *words = invocation->operands;
    const char *names[COUNT_OF(actions) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(actions); i++)
        names[i] = actions[i].name;
    int place = action_find(invocation, names, err);
    if (place < 0)
        return NULL;
    const struct action *action = &actions[place];
    if (action->operand ? !words[1] || !*words[1] || words[2] : words[0] && words[1]) {
        error_set(err, "write it as 'tma1 docket %s%s%s'", action->name, action->operand ? " " : "",
                  action->operand ? action->operand : "");
        return NULL;
    }
    return action_check_flags(invocation, action->name, action->flags, err) < 0 ? NULL : action;
}

static int run_docket(const struct invocation *invocation, struct error *err)
{
    const struct action *action = action_of(invocation, err);
    struct config config;
    if (!action || config_load(&config, true, err) < 0)
        return -1;
    struct order order = {invocation, &config.docket, str_of(invocation->operands[1])};
    struct buf out = BUF_INIT;
    write_open(&order.reply, NULL, '{');
    int rc = action->run(&order, err);
    write_close(&order.reply, '}');
    if (rc == 0) {
        if (flag_value(invocation, "json"))
            terminal_add_json(&out, buf_str(&order.reply.text));
        else
            action->describe(&out, (struct span){order.reply.text.data, order.reply.text.len});
        buf_add_char(&out, '\n');
        rc = command_print(buf_str(&out), err);
    }
    buf_release(&out);
    buf_release(&order.reply.text);
    arena_release(&order.arena);
    config_release(&config);
    return rc;
}

const struct command docket_command = {
    .name = "docket",
    .operand = "[list | add TEXT | redact ID | snapshot PATH]",
    .operands = OPERANDS_MANY,
    .summary = "Review the rough edges that sessions have noticed",
    .details = "The docket only grows. 'redact' is the one way to erase an observation, and\n"
               "'snapshot' writes a private copy of the whole. None needs the daemon.",
    .flags = {{"class", "CLASS", "its kind, such as flaky-test"},
              {"scope", "KIND", "project (the default for 'add') or user"},
              {"repo", "OWNER/REPO", "its repository (for 'add': this folder's)"},
              {"subject", "TEXT", "the path, address or id that it is about"},
              {"since", "TIME",
               "from then on: today, yesterday, 7d, a UTC date or an RFC 3339 time"},
              {"limit", "N", "how many to list (default: 50, at most 500)"},
              {"cursor", "NEXT", "go on where a list ended"},
              {"yes", NULL, "redact without asking", 'y'},
              {"json", NULL, "print JSON"}},
    .run = run_docket,
};
