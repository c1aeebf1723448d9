/* The events of a session: whose they are, and the conversation in them. */
#include "copilot_cli.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"
#include "tma1/base/json_writer.h"
#include "tma1/base/text.h"

#include <stdio.h>
#include <string.h>

#define METADATA_VALUE_MAX 512

struct str copilot_session_id(struct str id, struct records *out)
{
    if (id.len == 0)
        return id;
    return arena_printf(&out->arena, "cp:%.*s", STR_ARG(text_cut(id, NAME_MAX_BYTES)));
}

/* RFC 3339, or "MM/DD/YYYY HH:mm:ss" in UTC. */
static void read_time(struct span stamp, int64_t *ms)
{
    struct str text = span_raw(stamp);
    if (time_of(stamp, ms) || text.len < strlen("MM/DD/YYYY ") || text.ptr[2] != '/')
        return;
    char turned[CLOCK_TEXT_SIZE];
    (void)snprintf(turned, sizeof(turned), "%.4s-%.2s-%.2s%.*s", text.ptr + 6, text.ptr,
                   text.ptr + 3, STR_ARG(str_head(str_skip(text, 10), 20)));
    int64_t parsed;
    if (clock_parse(str_of(turned), &parsed))
        time_of_number(parsed, ms);
}

static void read_context(struct copilot_state *state, struct span context, struct records *out)
{
    if (span_given(span_get(context, "cwd")))
        memset(state->branch, 0, sizeof(state->branch));
    remember_name(state->cwd, sizeof(state->cwd), span_get(context, "cwd"), out);
    remember_name(state->branch, sizeof(state->branch), span_get(context, "branch"), out);
}

/* What the main thread's event changes for itself and for those after it. */
static void update_state(struct copilot_state *state, struct span type, struct span data,
                         struct records *out)
{
    struct span id, context, selected, changed;
    SPAN_PICK(data, {"sessionId", &id}, {"context", &context}, {"selectedModel", &selected},
              {"newModel", &changed});
    if (span_is(type, "session.start")) {
        if (!span_is(id, state->session_id)) {
            state->has_usage_records = false;
            state->needs_totals = false;
        }
        remember_name(state->session_id, sizeof(state->session_id), id, out);
    }
    if (span_is(type, "session.start") || span_is(type, "session.resume")) {
        read_context(state, context, out);
        remember_name(state->model, sizeof(state->model), selected, out);
    } else if (span_is(type, "session.context_changed")) {
        read_context(state, data, out);
    } else if (span_is(type, "session.model_change")) {
        remember_name(state->model, sizeof(state->model), changed, out);
    } else if (span_is(type, "assistant.message")) {
        remember_name(state->model, sizeof(state->model), span_get(data, "model"), out);
    }
}

struct detail {
    const char *name;
    struct span value;
};

/* An object of strings. */
static struct str metadata_of(const struct detail details[], size_t count, struct records *out)
{
    struct writer writer = {0};
    write_open(&writer, NULL, '{');
    for (size_t i = 0; i < count; i++) {
        struct span value = details[i].value;
        write_text_if_any(&writer, details[i].name,
                          span_type(value) == SPAN_NUMBER
                              ? str_head(span_source(value), METADATA_VALUE_MAX)
                              : records_text(out, value, METADATA_VALUE_MAX));
    }
    write_close(&writer, '}');
    return arena_take(&out->arena, &writer.text);
}

static void read_start(struct copilot_event *event)
{
    struct span context = span_get(event->data, "context");
    const struct detail details[] = {
        {"copilot_version", span_get(event->data, "copilotVersion")},
        {"branch", span_get(context, "branch")},
        {"repository", span_get(context, "repository")},
    };
    copilot_read_workspace(event);
    dialogue_session_start(&event->dialogue, event->file->path,
                           metadata_of(details, COUNT_OF(details), event->dialogue.out));
}

static void read_shutdown(struct copilot_event *event)
{
    copilot_read_workspace(event);
    copilot_read_totals(event);
}

static void read_title(struct copilot_event *event)
{
    dialogue_title(&event->dialogue, span_get(event->data, "title"), TITLE_GENERATED);
}

static void read_prompt(struct copilot_event *event)
{
    struct span content, source;
    SPAN_PICK(event->data, {"content", &content}, {"source", &source});
    bool from_person = span_raw(source).len == 0 || span_is(source, "user");
    dialogue_prompt(&event->dialogue, content, from_person);
}

static void read_reply(struct copilot_event *event)
{
    struct dialogue *dialogue = &event->dialogue;
    struct span model, content, reasoning, requests, request;
    SPAN_PICK(event->data, {"model", &model}, {"content", &content}, {"reasoningText", &reasoning},
              {"toolRequests", &requests});
    dialogue->model = str_or(records_name(dialogue->out, model, NAME_MAX_BYTES), dialogue->model);
    copilot_read_reply_call(event);
    dialogue_say(dialogue, MESSAGE_THINKING, reasoning);
    dialogue_say(dialogue, MESSAGE_ASSISTANT, content);
    struct span_cursor cursor = span_elements(requests);
    dialogue_state(dialogue, span_next_element(&cursor, &request) ? SESSION_RUNNING : SESSION_IDLE);
}

static void add_subagent_event(struct copilot_event *event, const char *type,
                               const struct detail details[], size_t count)
{
    struct dialogue *dialogue = &event->dialogue;
    struct records *out = dialogue->out;
    dialogue->origin.agent_id = str_or(
        dialogue->origin.agent_id, records_name(out, span_get(event->data, "toolCallId"), ID_MAX));
    struct event *added = dialogue_event(dialogue, type, event->id);
    added->agent_type = records_name(out, span_get(event->data, "agentName"), NAME_MAX_BYTES);
    added->metadata = metadata_of(details, count, out);
}

static void read_subagent_start(struct copilot_event *event)
{
    const struct detail description = {"description", span_get(event->data, "agentDescription")};
    add_subagent_event(event, "SubagentStart", &description, 1);
}

static void read_subagent_end(struct copilot_event *event)
{
    const struct detail details[] = {
        {"model", span_get(event->data, "model")},
        {"total_tool_calls", span_get(event->data, "totalToolCalls")},
        {"total_tokens", span_get(event->data, "totalTokens")},
        {"duration_ms", span_get(event->data, "durationMs")},
    };
    add_subagent_event(event, "SubagentStop", details, COUNT_OF(details));
}

static void read_skill(struct copilot_event *event)
{
    struct span skill = span_get(event->data, "skill");
    const struct detail name = {"skill", span_given(skill) ? skill : span_get(event->data, "name")};
    dialogue_event(&event->dialogue, "SkillInvoked", event->id)->metadata =
        metadata_of(&name, 1, event->dialogue.out);
}

static const struct {
    const char *type;
    void (*read)(struct copilot_event *event); /* these three may each be left out */
    const char *implied_event;
    enum session_state state;
} readers[] = {
    {"session.start", read_start},
    {"session.resume", .state = SESSION_IDLE},
    {"session.shutdown", read_shutdown, "SessionEnd", SESSION_ENDED},
    {"session.title_changed", read_title},
    {"session.usage_record", copilot_read_usage_record},
    {"session.error", copilot_read_error, .state = SESSION_IDLE},
    {"session.task_complete", NULL, "TaskCompleted", SESSION_IDLE},
    {"session.compaction_complete", NULL, "ContextCompaction"},
    {"abort", .state = SESSION_IDLE},
    {"permission.requested", .state = SESSION_WAITING},
    {"permission.completed", .state = SESSION_RUNNING},
    {"user.message", read_prompt},
    {"assistant.message", read_reply},
    {"tool.execution_start", copilot_read_tool_start},
    {"tool.execution_complete", copilot_read_tool_end},
    {"subagent.started", read_subagent_start},
    {"subagent.completed", read_subagent_end},
    {"subagent.failed", read_subagent_end},
    {"skill.invoked", read_skill},
};

static struct str session_in_path(struct str path)
{
    struct str name = path_base(path);
    if (str_is(name, "events.jsonl"))
        return path_base(path_parent(path));
    return str_head(name, name.len - strlen(".jsonl"));
}

static struct dialogue dialogue_of(const struct transcript *file, struct str agent_id,
                                   struct records *out)
{
    const struct copilot_state *state = file->state;
    struct str id = str_or(str_of(state->session_id), session_in_path(file->path));
    struct dialogue dialogue = dialogue_in(&copilot_cli_agent, file, out);
    dialogue.origin.session_id = copilot_session_id(id, out);
    dialogue.origin.agent_id = agent_id;
    dialogue.origin.cwd = arena_copy(&out->arena, str_of(state->cwd));
    dialogue.origin.branch = arena_copy(&out->arena, str_of(state->branch));
    time_of_number(state->last_ms, &dialogue.origin.time_ms);
    dialogue.model = arena_copy(&out->arena, str_of(state->model));
    dialogue.may_be_copied = true;
    return dialogue;
}

void copilot_read_line(struct transcript *file, struct span json, struct records *out)
{
    struct copilot_event event = {.file = file, .state = file->state};
    struct span type, id, stamp, agent_id;
    SPAN_PICK(json, {"type", &type}, {"data", &event.data}, {"id", &id}, {"timestamp", &stamp},
              {"agentId", &agent_id});
    read_time(stamp, &event.state->last_ms);
    /* Older releases mark a subagent's events only by the call that started it. */
    if (!span_given(agent_id))
        agent_id = span_get(event.data, "parentToolCallId");
    if (!span_given(agent_id))
        update_state(event.state, type, event.data, out);
    event.dialogue = dialogue_of(file, records_name(out, agent_id, ID_MAX), out);
    hash_add(&event.dialogue.entry, span_source(span_given(id) ? id : json));
    hash_add(&event.dialogue.entry, span_raw(stamp));
    event.id = records_hash(out, event.dialogue.entry);
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        if (!span_is(type, readers[i].type))
            continue;
        if (readers[i].read)
            readers[i].read(&event);
        if (readers[i].implied_event)
            dialogue_event(&event.dialogue, readers[i].implied_event, event.id);
        if (readers[i].state)
            dialogue_state(&event.dialogue, readers[i].state);
    }
}
