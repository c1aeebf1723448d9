#include "dialogue.h"

#define TITLE_SOURCE_MAX 512

struct dialogue dialogue_in(const struct agent *agent, const struct transcript *file,
                            struct records *out)
{
    const struct origin origin = {
        .agent_source = str_of(agent->name),
        .time_ms = file->created_ms,
        .rank = RANK_FILE,
        .file_created_ms = file->created_ms,
    };
    return (struct dialogue){.out = out, .origin = origin, .numbers_only = file->numbers_only};
}

struct activity *dialogue_activity(struct dialogue *dialogue)
{
    return &records_add(dialogue->out, RECORD_ACTIVITY, &dialogue->origin)->activity;
}

void dialogue_title(struct dialogue *dialogue, struct span title, int64_t rank)
{
    if (dialogue->origin.agent_id.len > 0)
        return;
    struct activity *activity = dialogue_activity(dialogue);
    activity->title = title_of(dialogue->out, content_text(dialogue->out, title, TITLE_SOURCE_MAX));
    activity->title_rank = rank;
}

void dialogue_state(struct dialogue *dialogue, int64_t state)
{
    /* Telemetry does not say when a session falls idle. */
    bool is_own = dialogue->origin.agent_id.len == 0 && dialogue->origin.rank != RANK_OTLP;
    dialogue_activity(dialogue)->state = is_own ? state : 0;
}

void dialogue_call(struct dialogue *dialogue, struct call call)
{
    call.model = str_or(call.model, dialogue->model);
    records_add(dialogue->out, RECORD_CALL, &dialogue->origin)->call = call;
}

struct event *dialogue_event(struct dialogue *dialogue, const char *type, struct str subject)
{
    struct records *out = dialogue->out;
    if (dialogue->numbers_only || dialogue->origin.rank != RANK_FILE) {
        struct event *unused = arena_alloc(&out->arena, sizeof(*unused));
        *unused = (struct event){0};
        return unused;
    }
    subject = arena_printf(&out->arena, "%s %.*s", type, STR_ARG(subject));
    struct event *event = add_implied_event(out, &dialogue->origin, type, subject);
    event->conversation_id = dialogue->origin.session_id;
    return event;
}

void dialogue_session_start(struct dialogue *dialogue, struct str path, struct str metadata)
{
    struct str agent_id = dialogue->origin.agent_id;
    dialogue_activity(dialogue);
    struct event *event =
        dialogue_event(dialogue, agent_id.len > 0 ? "SubagentStart" : "SessionStart", agent_id);
    event->transcript_path = path;
    event->metadata = metadata;
}

struct message *dialogue_message(struct dialogue *dialogue, enum message_type type,
                                 struct str tool_use_id)
{
    struct hash id = dialogue->entry;
    hash_add_int(&id, type);
    if (tool_use_id.len > 0)
        hash_add(&id, tool_use_id);
    else
        hash_add_int(&id, dialogue->message_count++);
    struct message *message =
        &records_add(dialogue->out, RECORD_MESSAGE, &dialogue->origin)->message;
    message->id = records_hash(dialogue->out, id);
    message->type = type;
    message->may_be_copied = dialogue->may_be_copied;
    message->is_retold = dialogue->is_retold;
    message->tool_use_id = tool_use_id;
    if (type != MESSAGE_USER && type != MESSAGE_TOOL_RESULT)
        message->model = dialogue->model;
    return message;
}

/* NULL when there is nothing to add. */
static struct message *add_text(struct dialogue *dialogue, enum message_type type,
                                struct span content)
{
    if (dialogue->numbers_only)
        return NULL;
    struct str text = content_text(dialogue->out, content, MESSAGE_MAX);
    if (str_trim(text).len == 0)
        return NULL;
    struct message *message = dialogue_message(dialogue, type, STR_EMPTY);
    message->content = text;
    return message;
}

void dialogue_say(struct dialogue *dialogue, enum message_type type, struct span content)
{
    add_text(dialogue, type, content);
}

void dialogue_prompt(struct dialogue *dialogue, struct span content, bool from_person)
{
    from_person = from_person && dialogue->origin.agent_id.len == 0;
    if (from_person) {
        dialogue_title(dialogue, content, TITLE_FIRST_PROMPT);
        dialogue_state(dialogue, SESSION_RUNNING);
    }
    struct message *message = add_text(dialogue, MESSAGE_USER, content);
    if (message)
        message->from_person = from_person;
}
