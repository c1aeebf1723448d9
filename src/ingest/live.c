#include "live.h"

static void add_event(struct buf *events, const struct origin *origin, const struct event *event)
{
    const struct {
        const char *name;
        struct str value;
    } members[] = {
        {"session_id", origin->session_id},  {"hook_event_name", event->type},
        {"tool_name", event->tool_name},     {"tool_input", event->tool_input},
        {"tool_use_id", event->tool_use_id}, {"tool_response", event->tool_result},
        {"agent_id", origin->agent_id},      {"agent_type", event->agent_type},
    };
    buf_add_str(events, origin->session_id);
    buf_add_char(events, '\0');
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        buf_printf(events, "%c\"%s\":", i == 0 ? '{' : ',', members[i].name);
        json_add_string(events, members[i].value);
    }
    buf_add(events, "}", sizeof("}"));
}

/* The type is empty for a message that makes no event. */
static struct event event_of(const struct message *message)
{
    struct event event = {.tool_name = message->tool_name, .tool_use_id = message->tool_use_id};
    bool is_input = message->type == MESSAGE_USER || message->type == MESSAGE_TOOL_USE;
    *(is_input ? &event.tool_input : &event.tool_result) = message->content;
    switch (message->type) {
    case MESSAGE_USER:
        event.type = message->from_person ? STR("UserPromptSubmit") : STR_EMPTY;
        break;
    case MESSAGE_ASSISTANT:
        event.type = STR("AssistantMessage");
        break;
    case MESSAGE_THINKING:
        event.type = STR("Thinking");
        break;
    case MESSAGE_TOOL_USE:
        event.type = STR("PreToolUse");
        break;
    case MESSAGE_TOOL_RESULT:
        event.type = message->failed ? STR("PostToolUseFailure") : STR("PostToolUse");
        break;
    case MESSAGE_USAGE:
        break;
    }
    return event;
}

void live_add_events(struct buf *events, const struct records *records, int64_t since_ms)
{
    for (const struct record *record = records->first; record; record = record->next) {
        struct event event = {0};
        if (record->kind == RECORD_MESSAGE)
            event = event_of(&record->message);
        /* A tool's events are those of its messages. */
        else if (record->kind == RECORD_EVENT && !str_contains(record->event.type, "ToolUse"))
            event = record->event;
        const struct origin *origin = &record->origin;
        if (event.type.len > 0 && origin->rank == RANK_FILE && origin->time_ms >= since_ms)
            add_event(events, origin, &event);
    }
}
