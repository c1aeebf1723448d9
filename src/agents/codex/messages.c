/* A rollout's conversation. Most texts come twice, as a response item and as an event, in either
 * order. The second is recognised by its content, once: a prompt typed again is a new message. */
#include "codex.h"

enum form {
    AS_ITEM,
    AS_EVENT,
};

struct message *codex_add_message(struct codex_reader *reader, enum message_type type,
                                  struct str content)
{
    struct records *out = reader->out;
    /* A rewind's second file repeats the thread and offsets, but not the times. */
    struct hash id = {0};
    hash_add(&id, str_of(reader->state->thread.id));
    hash_add_int(&id, reader->file->offset);
    hash_add_int(&id, reader->state->last_ms);
    hash_add_int(&id, reader->messages++);
    struct message *message = &records_add(out, RECORD_MESSAGE, &reader->origin)->message;
    message->id = records_hash(out, id);
    message->type = type;
    message->content = content;
    if (type != MESSAGE_USER && type != MESSAGE_TOOL_RESULT)
        message->model = arena_copy(&out->arena, str_of(reader->state->model));
    return message;
}

static uint64_t hash_of_text(struct str text, enum message_type type, enum form form)
{
    struct hash hash = {0};
    hash_add(&hash, str_trim(text));
    hash_add_int(&hash, type);
    hash_add_int(&hash, form);
    return hash.low;
}

static bool is_second_form(struct codex_state *state, struct str text, enum message_type type,
                           enum form form)
{
    uint64_t other = hash_of_text(text, type, form == AS_ITEM ? AS_EVENT : AS_ITEM);
    for (size_t i = 0; i < RECENT_TEXTS; i++) {
        if (state->unpaired_texts[i] == other) {
            state->unpaired_texts[i] = 0;
            return true;
        }
    }
    state->unpaired_texts[state->next_text++ % RECENT_TEXTS] = hash_of_text(text, type, form);
    return false;
}

static void add_text(struct codex_reader *reader, enum message_type type, struct str text,
                     enum form form, bool is_typed)
{
    struct codex_state *state = reader->state;
    bool from_person = is_typed && type == MESSAGE_USER && !state->thread.is_subagent;
    if (text.len == 0)
        return;
    if (from_person && !state->has_prompt) {
        state->has_prompt = true;
        struct record *record = records_add(reader->out, RECORD_ACTIVITY, &reader->origin);
        record->activity.title = title_of(reader->out, text);
        record->activity.title_rank = TITLE_FIRST_PROMPT;
    }
    if (!reader->file->numbers_only && !is_second_form(state, text, type, form))
        codex_add_message(reader, type, text)->from_person = from_person;
}

/* Codex's own insertions are instructions from AGENTS.md, or wrapped in a tag. */
static bool looks_typed(struct str text)
{
    text = str_trim(text);
    bool is_tagged = str_starts(text, "<") && str_ends(text, ">");
    return !is_tagged && !str_starts(text, "# AGENTS.md instructions");
}

void codex_read_message_item(struct codex_reader *reader)
{
    struct span role, content, notes, block;
    SPAN_PICK(reader->payload, {"role", &role}, {"content", &content},
              {"internal_chat_message_metadata_passthrough", &notes});
    if (span_is(role, "developer") || span_is(role, "system"))
        return;
    enum message_type type = span_is(role, "assistant") ? MESSAGE_ASSISTANT : MESSAGE_USER;
    struct span kinds = span_get(notes, "content_item_kinds");
    for (struct span_cursor at = span_elements(content); span_next_element(&at, &block);) {
        struct str text = records_text(reader->out, span_get(block, "text"), MESSAGE_MAX);
        bool is_typed = span_given(kinds) ? str_contains(span_source(kinds), "\"user.text\"")
                                          : span_is(role, "user") && looks_typed(text);
        add_text(reader, type, text, AS_ITEM, is_typed);
    }
}

void codex_read_message_event(struct codex_reader *reader, enum message_type type,
                              struct span content)
{
    struct records *out = reader->out;
    struct str whole = records_text(out, content, MESSAGE_MAX);
    add_text(reader, type, whole, AS_EVENT, looks_typed(whole));
    struct span block;
    for (struct span_cursor at = span_elements(content); span_next_element(&at, &block);)
        add_text(reader, type, records_text(out, span_get(block, "text"), MESSAGE_MAX), AS_EVENT,
                 true);
}

void codex_read_reasoning(struct codex_reader *reader)
{
    struct span content, summary;
    SPAN_PICK(reader->payload, {"content", &content}, {"summary", &summary});
    struct str text = content_text(reader->out, content, MESSAGE_MAX);
    if (text.len == 0)
        text = content_text(reader->out, summary, MESSAGE_MAX);
    if (text.len > 0)
        codex_add_message(reader, MESSAGE_THINKING, text);
}
