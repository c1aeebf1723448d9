#include "verbs.h"

#include "../action.h"

#include "tma1/cli/remote.h"
#include "tma1/cli/terminal.h"
#include "tma1/knowledge/operation.h"
#include "tma1/perception/shell.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define READ_BYTES 65536

struct order {
    const struct invocation *invocation;
    const struct verb *verb;
    const char *const *words; /* those after the verb */
    struct arena arena;
    struct writer arguments;
};

static int choose_verb(struct order *order, const struct verb verbs[], struct error *err)
{
    order->verb = verbs;
    order->words = order->invocation->operands;
    if (verbs->name[0] == '\0' || !order->words[0])
        return 0;
    const char *names[COMMAND_MAX_OPERANDS] = {0};
    for (size_t i = 0; verbs[i].name; i++)
        names[i] = verbs[i].name;
    int place = action_find(order->invocation, names, err);
    order->words++;
    order->verb = &verbs[place < 0 ? 0 : place];
    return place < 0 ? -1 : 0;
}

static int add_operand(struct order *order, struct str cwd, struct error *err)
{
    const struct verb *verb = order->verb;
    struct str text = STR_EMPTY;
    for (const char *const *word = order->words; *word; word++)
        text =
            arena_printf(&order->arena, "%.*s%s%s", STR_ARG(text), text.len > 0 ? " " : "", *word);
    if (!verb->operand && text.len > 0)
        return command_refuse_word(order->invocation->command, order->words[0], err);
    if (verb->operand && text.len == 0 && verb->operand_kind != OPERAND_OPTIONAL)
        return error_set(err, "the %s is missing; see 'tma1 help %s'",
                         strcmp(verb->operand, "ref") == 0 ? "name or id" : verb->operand,
                         order->invocation->command->name);
    if (text.len > 0)
        write_text(&order->arguments, verb->operand,
                   verb->operand_kind == OPERAND_PATH ? shell_resolve(&order->arena, cwd, text)
                                                      : text);
    return 0;
}

static bool takes(const struct verb *verb, const char *name)
{
    const struct parameter *parameter = operation_named(str_of(verb->operation))->parameters;
    while (parameter->name && strcmp(parameter->name, name) != 0)
        parameter++;
    return parameter->name || strcmp(name, "project") == 0 || strcmp(name, "session") == 0;
}

static const char *argument_of(struct arena *arena, const struct flag *flag)
{
    char *name = arena_alloc(arena, strlen(flag->name) + 1);
    for (size_t i = 0; i <= strlen(flag->name); i++)
        name[i] = (char)(flag->name[i] == '-' ? '_' : flag->name[i]);
    return name;
}

static int add_flags(struct order *order, struct error *err)
{
    for (const struct flag *flag = order->invocation->command->flags; flag->name; flag++) {
        const char *value = flag_value(order->invocation, flag->name);
        if (!value || !flag->value)
            continue;
        const char *name = argument_of(&order->arena, flag);
        if (!takes(order->verb, name))
            return action_refuse_flag(order->verb->name, flag->name, err);
        write_text(&order->arguments, name, str_of(value));
    }
    return 0;
}

static int add_body(struct order *order, struct error *err)
{
    if (!order->verb->reads_body || flag_value(order->invocation, "body") || isatty(STDIN_FILENO))
        return 0;
    struct buf body = BUF_INIT;
    for (size_t got = 1; got > 0 && body.len <= KNOWLEDGE_REQUEST_MAX;) {
        got = fread(buf_reserve(&body, READ_BYTES), 1, READ_BYTES, stdin);
        buf_set_len(&body, body.len + got);
    }
    write_text_if_any(&order->arguments, "body", buf_str(&body));
    buf_release(&body);
    return ferror(stdin) ? error_errno(err, "cannot read the body from stdin") : 0;
}

static int write_arguments(struct order *order, struct error *err)
{
    char cwd[PATH_MAX];
    if (!getcwd(cwd, sizeof(cwd)))
        return error_errno(err, "cannot find the current folder");
    write_open(&order->arguments, NULL, '{');
    if (!flag_value(order->invocation, "all"))
        write_text(&order->arguments, "cwd", str_of(cwd));
    else if (order->verb->all_is_global && !flag_value(order->invocation, "project"))
        write_text(&order->arguments, "project", STR("global"));
    struct span fixed = {order->verb->fixed, str_of(order->verb->fixed).len}, name, value;
    for (struct span_cursor at = span_members(fixed); span_next_member(&at, &name, &value);)
        write_span(&order->arguments, span_text(&order->arena, name).ptr, value);
    if (add_operand(order, str_of(cwd), err) < 0 || add_flags(order, err) < 0 ||
        add_body(order, err) < 0)
        return -1;
    write_close(&order->arguments, '}');
    return 0;
}

static int ask(struct order *order, struct buf *reply, struct error *err)
{
    struct remote *remote = remote_open(REMOTE_OR_TEMPORARY, err);
    if (!remote)
        return -1;
    struct str target = arena_printf(&order->arena, "/api/knowledge/%s", order->verb->operation);
    int rc = remote_post(remote, target.ptr, buf_str(&order->arguments.text), reply, err);
    remote_close(remote);
    for (const struct flag *flag = order->invocation->command->flags; rc < 0 && flag->name; flag++)
        action_name_flag(err, argument_of(&order->arena, flag), flag->name);
    return rc;
}

/* Returns the exit status. */
static int print(const struct order *order, struct str reply, struct error *err)
{
    struct span json;
    if (span_parse(reply, &json, err) < 0)
        return error_wrap(err, "cannot read the daemon's reply");
    struct buf out = BUF_INIT;
    if (flag_value(order->invocation, "json")) {
        terminal_add_json(&out, reply);
        buf_add_char(&out, '\n');
    } else {
        verb_describe(&out, order->verb, json);
    }
    int rc = command_print(buf_str(&out), err);
    buf_release(&out);
    if (rc < 0 || !order->verb->fails_if)
        return rc;
    struct span fault = span_get(json, order->verb->fails_if);
    return span_int_or(fault, 0) > 0 || span_raw(fault).len > 0;
}

int verbs_run(const struct invocation *invocation, const struct verb verbs[], struct error *err)
{
    struct order order = {invocation};
    struct buf reply = BUF_INIT;
    int rc = -1;
    if (choose_verb(&order, verbs, err) == 0 && write_arguments(&order, err) == 0 &&
        ask(&order, &reply, err) == 0)
        rc = print(&order, buf_str(&reply), err);
    buf_release(&reply);
    buf_release(&order.arguments.text);
    arena_release(&order.arena);
    return rc;
}
