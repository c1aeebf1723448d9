/* A chat's session, its parts and its calls. */
#include "chat.h"

void chat_enter(struct dialogue *dialogue, struct str id, struct str parent_id, int64_t created_ms)
{
    struct origin *origin = &dialogue->origin;
    origin->session_id = str_or(parent_id, id);
    origin->agent_id = str_equal(origin->session_id, id) ? STR_EMPTY : id;
    time_of_number(created_ms, &origin->time_ms);
    origin->file_created_ms = origin->time_ms;
    hash_add(&dialogue->entry, origin->agent_source);
    hash_add(&dialogue->entry, id);
}

static void offer_title(struct dialogue *chat, struct str title, int64_t rank)
{
    struct activity *activity = dialogue_activity(chat);
    if (chat->origin.agent_id.len > 0) {
        activity->thread_id = chat->origin.agent_id;
        return;
    }
    activity->title = title_of(chat->out, records_copy(chat->out, title, NAME_MAX_BYTES));
    activity->title_rank = rank;
}

void chat_announce(const struct dialogue *chat, struct str path, struct str title, int64_t rank)
{
    struct dialogue start = *chat;
    dialogue_session_start(&start, path, STR_EMPTY);
    offer_title(&start, title, rank);
}

void chat_describe(const struct dialogue *chat, struct str title)
{
    struct dialogue copy = *chat;
    copy.origin.rank = RANK_COPY;
    if (copy.origin.session_id.len > 0)
        offer_title(&copy, title, TITLE_GENERATED);
}

struct dialogue chat_part(const struct dialogue *entry, int64_t place)
{
    struct dialogue part = *entry;
    hash_add_int(&part.entry, place);
    part.origin.time_ms += place;
    return part;
}

int64_t chat_saved_time(int64_t saved_ms, size_t place, size_t count)
{
    int64_t time_ms = saved_ms;
    time_of_number(saved_ms - (int64_t)(count - 1 - place) * CHAT_STEP_MS, &time_ms);
    return time_ms;
}

static bool has_any(struct tokens tokens)
{
    return tokens.input + tokens.output + tokens.cache_read + tokens.cache_write > 0;
}

struct call chat_call(const struct dialogue *dialogue, struct tokens tokens)
{
    return (struct call){
        .id = records_hash(dialogue->out, dialogue->entry),
        .status = CALL_OK,
        .tokens = tokens,
        .lacks_counts = !has_any(tokens),
    };
}

void chat_total(const struct dialogue *chat, struct tokens tokens)
{
    if (has_any(tokens))
        records_add(chat->out, RECORD_COUNTER, &chat->origin)->counter =
            (struct counter){chat->entry, chat->model, tokens};
}
