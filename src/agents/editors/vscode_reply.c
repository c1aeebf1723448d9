/* A reply is recorded twice: as the parts that were shown, and often also as the rounds that the
 * model saw. Rounds have the tools' arguments and output; parts have how each ended. */
#include "vscode.h"

#include "tma1/base/fs.h"

#include <stdlib.h>

/* Of shown calls, when looking for the one that a round made. */
#define LOOK_AHEAD_MAX 4096

enum confirmation {
    CONFIRMATION_DENIED = 0,
    CONFIRMATION_SKIPPED = 5,
};

struct reply {
    const struct dialogue *turn;
    struct span parts;
    int64_t place;
};

static struct dialogue next_part(struct reply *reply)
{
    return chat_part(reply->turn, ++reply->place);
}

static void say(struct reply *reply, enum message_type type, struct span content)
{
    if (span_source(content).len <= STR("\"\"").len)
        return;
    struct dialogue part = next_part(reply);
    dialogue_say(&part, type, content);
}

/* Output is a tree of fragments. */
static void add_output(struct buf *text, struct span node)
{
    struct span child;
    if (span_type(node) == SPAN_STRING)
        span_add_text(text, node, SIZE_MAX);
    else if (span_type(node) == SPAN_OBJECT)
        add_output(text, chat_first(node, "content value node children text"));
    for (struct span_cursor at = span_elements(node); span_next_element(&at, &child);)
        add_output(text, child);
}

static int64_t outcome_of(struct span shown, bool has_output)
{
    struct span confirmed = span_get(shown, "isConfirmed");
    int64_t how = span_int_or(span_get(confirmed, "type"), -1);
    if (span_is_false(confirmed) || how == CONFIRMATION_DENIED || how == CONFIRMATION_SKIPPED)
        return OUTCOME_DENIED;
    if (span_is_true(chat_get(shown, "resultDetails.isError")))
        return OUTCOME_FAILED;
    bool is_cut = span_is_false(span_get(shown, "isComplete")) && !has_output;
    return is_cut ? OUTCOME_INTERRUPTED : OUTCOME_OK;
}

static void read_tool(struct reply *reply, struct tool_start start, struct str path,
                      struct span shown, struct span output)
{
    struct dialogue part = next_part(reply);
    if (part.numbers_only)
        return;
    struct span terminal = chat_get(shown, "toolSpecificData.terminalCommandState");
    struct buf text = BUF_INIT;
    add_output(&text, span_given(output)
                          ? output
                          : chat_first(shown, "resultDetails.output "
                                              "toolSpecificData.terminalCommandOutput"));
    start.id = str_or(start.id, records_hash(part.out, part.entry));
    struct tool_end end = {
        .id = start.id,
        .kind = chat_tool_start(&part, start, path),
        .outcome = outcome_of(shown, text.len > 0),
        .output = buf_str(&text),
        .exit_code = maybe_of(span_get(terminal, "exitCode")),
        .duration_ms = maybe_of(span_get(terminal, "duration")),
    };
    struct str printed = end.output;
    if (end.kind == TOOL_SHELL && !end.exit_code.known)
        end.exit_code = take_exit_code(&printed, "Command exited with code ");
    if (end.outcome == OUTCOME_OK && str_starts(end.output, "ERROR"))
        end.outcome = OUTCOME_FAILED;
    chat_tool_end(&part, end, false);
    buf_release(&text);
}

static bool is_tool(struct span part)
{
    return span_is(span_get(part, "kind"), "toolInvocationSerialized");
}

struct shown_tool {
    struct span part;
    struct str id;
    int64_t kind;
};

/* The parts that show the turn's own calls, and how many of them have been passed. */
struct shown_tools {
    struct shown_tool *items;
    size_t count;
    size_t passed;
};

static struct shown_tools list_shown(struct span parts)
{
    struct shown_tools shown = {0};
    size_t capacity = 0;
    struct span part;
    for (struct span_cursor at = span_elements(parts); span_next_element(&at, &part);) {
        if (!is_tool(part) || span_given(span_get(part, "subAgentInvocationId")))
            continue;
        shown.items = xgrow(shown.items, &capacity, shown.count + 1, sizeof(*shown.items));
        shown.items[shown.count++] = (struct shown_tool){
            .part = part,
            .id = span_raw(span_get(part, "toolCallId")),
            .kind = chat_tool_kind(span_raw(span_get(part, "toolId"))),
        };
    }
    return shown;
}

/* The next part that shows this call. Older releases gave the two different ids, and there it is
 * the next of the same kind. */
static struct span take_shown(struct shown_tools *shown, struct str id, int64_t kind)
{
    size_t alike = shown->count;
    for (size_t i = shown->passed; i < shown->count && i < shown->passed + LOOK_AHEAD_MAX; i++) {
        const struct shown_tool *tool = &shown->items[i];
        if (str_equal(tool->id, str_head(id, tool->id.len)) &&
            (tool->id.len == id.len || str_starts(str_skip(id, tool->id.len), "__"))) {
            if (alike == shown->count)
                shown->passed = i + 1;
            return tool->part;
        }
        if (alike == shown->count && tool->kind == kind)
            alike = i;
    }
    if (alike == shown->count)
        return (struct span){0};
    shown->passed = alike + 1;
    return shown->items[alike].part;
}

static void read_rounds(struct reply *reply, struct span rounds, struct span all_results)
{
    struct records *out = reply->turn->out;
    struct shown_tools shown = list_shown(reply->parts);
    struct map results = chat_index(out, all_results, NULL);
    struct span round, call;
    for (struct span_cursor at = span_elements(rounds); span_next_element(&at, &round);) {
        say(reply, MESSAGE_THINKING, chat_get(round, "thinking.text"));
        say(reply, MESSAGE_ASSISTANT, span_get(round, "response"));
        struct span_cursor calls = span_elements(span_get(round, "toolCalls"));
        while (span_next_element(&calls, &call)) {
            const struct tool_start start = {
                records_name(out, span_get(call, "id"), ID_MAX),
                records_name(out, span_get(call, "name"), NAME_MAX_BYTES),
                span_get(call, "arguments"),
            };
            if (reply->turn->numbers_only)
                reply->place++;
            else
                read_tool(reply, start, STR_EMPTY,
                          take_shown(&shown, start.id, chat_tool_kind(start.name)),
                          chat_find(&results, start.id));
        }
    }
    map_release(&results, NULL);
    free(shown.items);
}

/* The file that a tool's message links to, or else the next one to be edited. */
static struct str path_near(struct records *out, struct span tool, struct span_cursor rest)
{
    struct span name, value;
    struct span_cursor uris = span_members(chat_get(tool, "invocationMessage.uris"));
    if (span_next_member(&uris, &name, &value))
        return chat_path(out, value);
    while (span_next_element(&rest, &value) && !is_tool(value)) {
        if (span_is(span_get(value, "kind"), "textEditGroup"))
            return chat_path(out, span_get(value, "uri"));
    }
    return STR_EMPTY;
}

static void flush_text(struct reply *reply, struct buf *text)
{
    say(reply, MESSAGE_ASSISTANT, chat_quote(reply->turn->out, str_trim(buf_str(text))));
    buf_clear(text);
}

static void read_parts(struct reply *reply, bool has_rounds)
{
    struct records *out = reply->turn->out;
    struct buf text = BUF_INIT;
    bool follows_tool = false;
    struct span part;
    for (struct span_cursor at = span_elements(reply->parts); span_next_element(&at, &part);) {
        struct span kind = span_get(part, "kind");
        if (span_is(kind, "thinking")) {
            flush_text(reply, &text);
            say(reply, MESSAGE_THINKING, span_get(part, "value"));
        } else if (is_tool(part) && !has_rounds) {
            flush_text(reply, &text);
            const struct tool_start start = {
                records_name(out, span_get(part, "toolCallId"), ID_MAX),
                records_name(out, span_get(part, "toolId"), NAME_MAX_BYTES),
                chat_first(part, "resultDetails.input toolSpecificData"),
            };
            read_tool(reply, start, path_near(out, part, at), part, (struct span){0});
            follows_tool = true;
        } else if (span_is(kind, "textEditGroup") && !follows_tool && !has_rounds) {
            /* Outside the agent's mode, a reply edits files without a tool. */
            flush_text(reply, &text);
            read_tool(reply, (struct tool_start){.name = STR("edit")},
                      chat_path(out, span_get(part, "uri")), part, (struct span){0});
        } else if (span_is(kind, "inlineReference")) {
            struct span target = span_get(part, "inlineReference");
            buf_add_str(&text, str_or(chat_text(out, span_get(target, "name")),
                                      path_base(chat_path(out, target))));
        } else if (!span_given(kind) || span_is(kind, "markdownContent")) {
            span_add_text(&text, chat_first(part, "value content.value"), SIZE_MAX);
        }
    }
    flush_text(reply, &text);
    buf_release(&text);
}

static bool any_has(struct span rounds, const char *path)
{
    struct span round;
    for (struct span_cursor at = span_elements(rounds); span_next_element(&at, &round);) {
        if (span_given(chat_first(round, path)))
            return true;
    }
    return false;
}

bool vscode_read_reply(const struct dialogue *turn, struct span request)
{
    struct reply reply = {turn, span_get(request, "response")};
    struct span metadata = chat_get(request, "result.metadata");
    struct span rounds = span_get(metadata, "toolCallRounds");
    bool has_tools = false;
    struct span item;
    for (struct span_cursor at = span_elements(rounds); span_next_element(&at, &item);)
        has_tools |= span_count(span_get(item, "toolCalls")) > 0;
    bool has_text = any_has(rounds, "response");
    if (has_tools && has_text && !any_has(rounds, "thinking.text")) {
        for (struct span_cursor at = span_elements(reply.parts); span_next_element(&at, &item);) {
            if (span_is(span_get(item, "kind"), "thinking"))
                say(&reply, MESSAGE_THINKING, span_get(item, "value"));
        }
    }
    if (has_tools || span_count(reply.parts) == 0)
        read_rounds(&reply, rounds, span_get(metadata, "toolCallResults"));
    if (!has_tools || !has_text)
        read_parts(&reply, has_tools);
    return reply.place > 0;
}
