/* The conversation in GenAI telemetry, which has had three forms: lists of messages on a span or
 * on one event, an event for each message, and numbered attributes.
 *
 * Every request repeats its history. Only what follows the last reply in it is new, and system
 * prompts are left out, as they are for agents. */
#include "genai.h"

#include "tma1/base/clock.h"

#include <stdio.h>

#define NUMBERED_MAX 1024

/* A value that may be JSON itself, or JSON in a string. */
static struct span opened(struct span value, struct records *out)
{
    struct span inner;
    if (span_type(value) != SPAN_STRING ||
        span_parse(span_text(&out->arena, value), &inner, NULL) < 0)
        return value;
    return inner;
}

static struct span keep_json(struct buf *json, struct records *out)
{
    struct span value = {0};
    (void)span_parse(arena_copy(&out->arena, buf_str(json)), &value, NULL);
    buf_release(json);
    return value;
}

static struct span attribute(const struct otlp_item *item, const char *key, struct records *out)
{
    struct buf json = BUF_INIT;
    otlp_add_json(&json, item->attributes, key);
    return keep_json(&json, out);
}

static void add_tool_call(struct dialogue *dialogue, struct span call)
{
    struct records *out = dialogue->out;
    struct span function = span_get(call, "function");
    if (!span_given(function))
        function = call;
    const struct tool_start start = {
        .id = records_name(out, span_get(call, "id"), ID_MAX),
        .name = records_name(out, span_get(function, "name"), NAME_MAX_BYTES),
        .input = opened(span_get(function, "arguments"), out),
    };
    dialogue_tool_start(dialogue, &start);
}

static void add_tool_result(struct dialogue *dialogue, struct span id, struct span result)
{
    struct buf output = BUF_INIT;
    add_content_text(&output, result, SIZE_MAX);
    if (output.len == 0 && span_given(result) && span_type(result) != SPAN_STRING)
        span_add_compact(&output, result, SIZE_MAX);
    const struct tool_end end = {
        .id = records_name(dialogue->out, id, ID_MAX),
        .outcome = OUTCOME_OK,
        .output = buf_str(&output),
    };
    dialogue_tool_end(dialogue, &end);
    buf_release(&output);
}

/* A text is known by its request and its words, whichever form it came in. */
static void add_text(struct dialogue dialogue, enum message_type type, struct span content)
{
    hash_add(&dialogue.entry, content_text(dialogue.out, content, MESSAGE_MAX));
    if (type == MESSAGE_USER)
        dialogue_prompt(&dialogue, content, true);
    else
        dialogue_say(&dialogue, type, content);
}

static void add_part(struct dialogue *dialogue, enum message_type text_type, struct span part)
{
    struct span type, content, id, response, result;
    SPAN_PICK(part, {"type", &type}, {"content", &content}, {"id", &id}, {"response", &response},
              {"result", &result});
    if (span_is(type, "text"))
        add_text(*dialogue, text_type, content);
    else if (span_is(type, "reasoning"))
        add_text(*dialogue, MESSAGE_THINKING, content);
    else if (span_is(type, "tool_call"))
        add_tool_call(dialogue, part);
    else if (span_is(type, "tool_call_response"))
        add_tool_result(dialogue, id, span_given(response) ? response : result);
}

static bool is_reply(struct str role)
{
    return str_is(role, "assistant") || str_is(role, "model");
}

static void add_message(struct dialogue *dialogue, struct str role, struct span message)
{
    if (str_is(role, "system") || str_is(role, "developer"))
        return;
    struct span parts, content, calls, id, part;
    SPAN_PICK(message, {"parts", &parts}, {"content", &content}, {"tool_calls", &calls},
              {"id", &id});
    enum message_type type = is_reply(role) ? MESSAGE_ASSISTANT : MESSAGE_USER;
    if (!str_is(role, "tool"))
        add_text(*dialogue, type, content);
    else if (span_given(content))
        add_tool_result(dialogue, span_given(id) ? id : span_get(message, "tool_call_id"), content);
    for (struct span_cursor at = span_elements(parts); span_next_element(&at, &part);)
        add_part(dialogue, type, part);
    for (struct span_cursor at = span_elements(calls); span_next_element(&at, &part);)
        add_tool_call(dialogue, part);
}

static void add_input(struct dialogue *dialogue, struct span messages)
{
    struct span message;
    struct span_cursor news = span_elements(messages);
    for (struct span_cursor at = news; span_next_element(&at, &message);) {
        if (is_reply(span_raw(span_get(message, "role"))))
            news = at;
    }
    while (span_next_element(&news, &message))
        add_message(dialogue, span_raw(span_get(message, "role")), message);
}

/* "<prefix>.0.role", "<prefix>.0.content" and so on, as a list of messages. */
static struct span numbered(const struct otlp_item *span, const char *prefix, struct records *out)
{
    static const char *const members[] = {"role", "content", "tool_call_id"};
    struct buf json = BUF_INIT;
    char key[NAME_MAX_BYTES];
    buf_add_char(&json, '[');
    for (int number = 0; number < NUMBERED_MAX; number++) {
        (void)snprintf(key, sizeof(key), "%s.%d.role", prefix, number);
        if (otlp_text(span->attributes, key).len == 0)
            break;
        buf_add_cstr(&json, number > 0 ? ",{" : "{");
        for (size_t i = 0; i < COUNT_OF(members); i++) {
            (void)snprintf(key, sizeof(key), "%s.%d.%s", prefix, number, members[i]);
            buf_printf(&json, "%s\"%s\":", i > 0 ? "," : "", members[i]);
            json_add_string(&json, otlp_text(span->attributes, key));
        }
        buf_add_char(&json, '}');
    }
    buf_add_char(&json, ']');
    return keep_json(&json, out);
}

static void read_lists(struct dialogue *dialogue, const struct otlp_item *item)
{
    struct records *out = dialogue->out;
    struct span input = opened(attribute(item, "gen_ai.input.messages", out), out);
    struct span output = opened(attribute(item, "gen_ai.output.messages", out), out);
    add_input(dialogue, span_given(input) ? input : numbered(item, "gen_ai.prompt", out));
    if (!span_given(output))
        output = numbered(item, "gen_ai.completion", out);
    /* A reply comes after its prompt, also where one instant is all that is known. */
    dialogue->origin.time_ms++;
    if (item->time_ns / NS_PER_MS > dialogue->origin.time_ms)
        dialogue->origin.time_ms = item->time_ns / NS_PER_MS;
    struct span message;
    for (struct span_cursor at = span_elements(output); span_next_element(&at, &message);)
        add_message(dialogue, STR("assistant"), message);
}

/* A request's events are sent in a row, so an earlier reply among them takes back those before. */
static void read_event(struct dialogue *dialogue, const struct otlp_item *item, struct str name)
{
    struct records *out = dialogue->out;
    struct buf json = BUF_INIT;
    otlp_add_body_json(&json, item);
    struct span body = opened(keep_json(&json, out), out);
    if (str_is(name, "gen_ai.choice")) {
        add_message(dialogue, STR("assistant"), span_get(body, "message"));
        return;
    }
    struct draft *draft = &out->draft;
    if (draft->subject != dialogue->entry.low || draft->last != out->last)
        *draft = (struct draft){.subject = dialogue->entry.low, .before = out->last};
    if (str_is(name, "gen_ai.assistant.message"))
        records_cut_after(out, draft->before);
    else
        add_message(dialogue, str_is(name, "gen_ai.tool.message") ? STR("tool") : STR("user"),
                    body);
    draft->last = out->last;
}

void genai_read_conversation(struct dialogue *dialogue, const struct otlp_item *item)
{
    static const char *const events[] = {"gen_ai.user.message", "gen_ai.assistant.message",
                                         "gen_ai.tool.message", "gen_ai.choice", NULL};
    hash_add(&dialogue->entry, item->trace_id);
    hash_add(&dialogue->entry, item->span_id);
    dialogue->is_retold = true;
    struct str name = str_or(item->name, otlp_text(item->attributes, "event.name"));
    if (item->signal == OTLP_TRACES || str_is(name, "gen_ai.client.inference.operation.details"))
        read_lists(dialogue, item);
    else if (str_is_any(name, events))
        read_event(dialogue, item, name);
}
