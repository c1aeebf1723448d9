#include "cascade.h"

#include "tma1/base/fs.h"

struct str cascade_id(const struct transcript *file, struct records *out)
{
    struct str name = path_base(file->path);
    name.len -= STR(".db").len;
    return records_name(out, chat_quote(out, name), ID_MAX);
}

static void add_tool(struct dialogue *dialogue, struct cascade_step step)
{
    step.start.id = str_or(step.start.id, records_hash(dialogue->out, dialogue->entry));
    step.end.id = step.start.id;
    step.end.kind = chat_tool_start(dialogue, step.start, STR_EMPTY);
    dialogue_state(dialogue, SESSION_RUNNING);
    if (step.end.outcome == OUTCOME_RUNNING)
        return;
    bool is_timed =
        step.created_ms > 0 && time_of_number(step.completed_ms, &dialogue->origin.time_ms);
    chat_tool_end(dialogue, step.end, is_timed);
}

void cascade_add_step(const struct dialogue *chat, struct cascade_step step)
{
    struct records *out = chat->out;
    struct dialogue dialogue = *chat;
    /* Going back in a chat uses indexes again. */
    hash_add_int(&dialogue.entry, step.index);
    hash_add_int(&dialogue.entry, step.created_ms);
    if (!time_of_number(step.created_ms, &dialogue.origin.time_ms))
        dialogue.origin.time_ms += step.index * CHAT_STEP_MS;
    if (step.role == STEP_PROMPT) {
        dialogue_prompt(&dialogue, chat_quote(out, step.text), !step.is_implicit);
    } else if (step.role == STEP_TOOL) {
        add_tool(&dialogue, step);
    } else if (step.role == STEP_REPLY && step.end.outcome != OUTCOME_RUNNING) {
        dialogue_say(&dialogue, MESSAGE_THINKING, chat_quote(out, step.thinking));
        dialogue = chat_part(&dialogue, 1);
        dialogue_say(&dialogue, MESSAGE_ASSISTANT, chat_quote(out, step.text));
        dialogue_state(&dialogue, step.calls_tools ? SESSION_RUNNING : SESSION_IDLE);
    }
}

struct dialogue cascade_call_at(const struct dialogue *chat, int64_t index, int64_t time_ms)
{
    struct dialogue dialogue = *chat;
    hash_add(&dialogue.entry, STR("call"));
    hash_add_int(&dialogue.entry, index);
    hash_add_int(&dialogue.entry, time_ms);
    time_of_number(time_ms, &dialogue.origin.time_ms);
    return dialogue;
}
