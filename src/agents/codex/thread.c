/* Whose lines a rollout holds.
 *
 * Only the first session_meta describes the file. A later one of another thread opens a copy of
 * that thread's history, under new time stamps. The copy ends at the ordinal that the file
 * names; else at the first turn whose id was minted after the thread's own; else, in files with
 * neither, when the burst of writing it is over. Where the end is in doubt, a call is known by
 * its content alone, and so joins its original if there is one. */
#include "codex.h"

#include "tma1/base/fs.h"

#define COPY_BURST_MS 250
#define AFTER_COPY_MS 3000
#define UUID_LEN 36

/* The time at which a UUIDv7 was minted, or 0 for any other id. */
static int64_t minted_ms(struct str id)
{
    if (id.len != UUID_LEN || id.ptr[8] != '-' || id.ptr[13] != '-' || id.ptr[14] != '7')
        return 0;
    int64_t ms = 0;
    for (size_t i = 0; i < 13; i++) {
        char c = id.ptr[i];
        if (c >= '0' && c <= '9')
            ms = ms * 16 + (c - '0');
        else if (c >= 'a' && c <= 'f')
            ms = ms * 16 + (c - 'a' + 10);
        else if (i != 8)
            return 0;
    }
    return ms;
}

static void set_id(char out[THREAD_ID_SIZE], struct str id)
{
    str_copy(out, THREAD_ID_SIZE, id);
}

static struct str id_in(struct codex_reader *reader, struct span string)
{
    return records_name(reader->out, string, THREAD_ID_SIZE - 1);
}

/* rollout-<time>-<thread id>[_<other id>].jsonl, for a file whose first line is lost. */
static struct str id_in_name(struct str path)
{
    struct str name = path_base(path);
    struct str stem = name, id = name;
    str_split(&name, '.', &stem);
    str_split(&stem, '_', &id);
    size_t prefix_len = sizeof("rollout-2026-01-02T03-04-05-") - 1;
    bool has_time =
        str_starts(id, "rollout-") && id.len > prefix_len && id.ptr[prefix_len - 1] == '-';
    return has_time ? str_skip(id, prefix_len) : id;
}

struct str codex_subject(struct str type, struct str id, struct records *out)
{
    static const char *const shared[] = {"PreToolUse", "PostToolUse", "SubagentStart",
                                         "SubagentStop", NULL};
    if (str_is(type, "PostToolUseFailure"))
        type = STR("PostToolUse");
    if (id.len == 0 || !str_is_any(type, shared))
        return STR_EMPTY;
    return arena_printf(&out->arena, "%.*s %.*s", STR_ARG(type), STR_ARG(id));
}

struct str codex_maker(const struct codex_reader *reader)
{
    const struct codex_thread *thread = &reader->state->thread;
    return str_of(thread->copying ? thread->copied_from : thread->id);
}

bool codex_is_surely_own(const struct codex_thread *thread)
{
    return thread->copied_from[0] == '\0' || thread->copy_ended ||
           (thread->is_past_copy && !thread->copying);
}

struct event *codex_add_event(struct codex_reader *reader, const char *type, struct str subject)
{
    const struct codex_thread *thread = &reader->state->thread;
    struct event *event = add_implied_event(reader->out, &reader->origin, type, subject);
    event->conversation_id = arena_copy(&reader->out->arena, str_of(thread->id));
    event->agent_type = arena_copy(&reader->out->arena, str_of(thread->agent_type));
    event->transcript_path = reader->file->path;
    return event;
}

static void set_origin(struct codex_reader *reader)
{
    const struct codex_state *state = reader->state;
    const struct codex_thread *thread = &state->thread;
    struct arena *arena = &reader->out->arena;
    bool is_own_subagent = thread->is_subagent && !thread->copying;
    reader->origin = (struct origin){
        .agent_source = str_of(codex_agent.name),
        .session_id =
            arena_copy(arena, str_of(thread->copying ? thread->copied_from : thread->session_id)),
        .agent_id = is_own_subagent ? arena_copy(arena, str_of(thread->id)) : STR_EMPTY,
        .cwd = arena_copy(arena, str_of(state->cwd)),
        .branch = arena_copy(arena, str_of(state->branch)),
        .time_ms = state->last_ms ? state->last_ms : reader->file->created_ms,
        .rank = thread->copying ? RANK_COPY : RANK_FILE,
        .file_created_ms = reader->file->created_ms,
    };
}

static void follow_copy(struct codex_state *state, struct maybe ordinal, int64_t turn_ms)
{
    struct codex_thread *thread = &state->thread;
    int64_t thread_ms = minted_ms(str_of(thread->id));
    if (thread->own_from_ordinal > 0 && ordinal.known) {
        thread->copying = ordinal.value < thread->own_from_ordinal;
        thread->copy_ended = !thread->copying;
    } else if (turn_ms > 0 && thread_ms > 0) {
        thread->copying = turn_ms < thread_ms;
        thread->copy_ended = !thread->copying;
    } else if (thread->turn_id[0] == '\0' || thread_ms == 0) {
        int64_t elapsed_ms = state->last_ms - thread->copied_at_ms;
        thread->copying = elapsed_ms <= COPY_BURST_MS;
        thread->is_past_copy = thread->has_copied_call && elapsed_ms > AFTER_COPY_MS;
    }
}

void codex_place_line(struct codex_reader *reader, struct span ordinal, struct span turn_id)
{
    struct codex_thread *thread = &reader->state->thread;
    if (thread->id[0] == '\0') {
        set_id(thread->id, id_in_name(reader->file->path));
        set_id(thread->session_id, str_of(thread->id));
        set_id(thread->eldest, str_of(thread->id));
    }
    int64_t turn_ms = minted_ms(span_raw(turn_id));
    if (turn_ms > 0)
        set_id(thread->turn_id, span_raw(turn_id));
    if (thread->copied_from[0] != '\0' && !thread->copy_ended)
        follow_copy(reader->state, maybe_of(ordinal), turn_ms);
    set_origin(reader);
}

/* Returns the id of the thread that spawned it, where that is known. */
static struct span read_subagent(struct codex_reader *reader, struct span subagent)
{
    struct codex_thread *thread = &reader->state->thread;
    struct span spawn = span_get(subagent, "thread_spawn");
    struct span name = span_type(subagent) == SPAN_STRING ? subagent : span_get(subagent, "other");
    if (!span_given(name))
        name = span_get(spawn, "agent_role");
    struct str type = str_or(records_name(reader->out, name, NAME_MAX_BYTES), STR("default"));
    str_copy(thread->agent_type, sizeof(thread->agent_type),
             str_is(type, "guardian") ? STR("codex-auto-review") : type);
    thread->is_subagent = true;
    return span_get(spawn, "parent_thread_id");
}

static void announce_thread(struct codex_reader *reader, struct str forked_from)
{
    const struct codex_thread *thread = &reader->state->thread;
    struct records *out = reader->out;
    struct activity *activity = &records_add(out, RECORD_ACTIVITY, &reader->origin)->activity;
    bool is_root = str_is(reader->origin.session_id, thread->id);
    if (is_root)
        activity->parent_id = forked_from;
    else
        activity->thread_id = reader->origin.agent_id;
    if (reader->file->numbers_only)
        return;
    if (is_root)
        codex_add_event(reader, "SessionStart", SESSION_START_SUBJECT);
    if (thread->is_subagent)
        codex_add_event(reader, "SubagentStart",
                        codex_subject(STR("SubagentStart"), reader->origin.agent_id, out));
}

static void read_own_meta(struct codex_reader *reader, struct str id)
{
    struct codex_state *state = reader->state;
    struct codex_thread *thread = &state->thread;
    struct span session_id, parent, forked_from, source, cwd, git, first_ordinal, history_base;
    SPAN_PICK(reader->payload, {"session_id", &session_id}, {"parent_thread_id", &parent},
              {"forked_from_id", &forked_from}, {"source", &source}, {"cwd", &cwd}, {"git", &git},
              {"subagent_history_start_ordinal", &first_ordinal}, {"history_base", &history_base});
    set_id(thread->id, id);
    set_id(thread->eldest, id);
    struct str session = id;
    struct span subagent = span_get(source, "subagent");
    if (span_given(subagent) || span_given(parent)) {
        struct span spawner = read_subagent(reader, subagent);
        session = id_in(reader, session_id);
        if (session.len == 0 || str_equal(session, id))
            session = str_or(id_in(reader, span_given(parent) ? parent : spawner), id);
    }
    set_id(thread->session_id, session);
    thread->own_from_ordinal = count_of(first_ordinal);
    thread->inherits_totals = span_given(history_base);
    str_copy(state->cwd, sizeof(state->cwd), records_name(reader->out, cwd, PATH_MAX_BYTES));
    str_copy(state->branch, sizeof(state->branch),
             records_name(reader->out, span_get(git, "branch"), NAME_MAX_BYTES));
    set_origin(reader);
    announce_thread(reader, id_in(reader, forked_from));
}

void codex_read_meta(struct codex_reader *reader)
{
    struct codex_thread *thread = &reader->state->thread;
    struct str id = id_in(reader, span_get(reader->payload, "id"));
    if (thread->id[0] == '\0') {
        read_own_meta(reader, str_or(id, id_in_name(reader->file->path)));
        return;
    }
    if (id.len == 0 || str_is(id, thread->id) || thread->copy_ended)
        return;
    if (thread->copied_from[0] == '\0')
        set_id(thread->copied_from, id);
    set_id(thread->eldest, id);
    thread->copied_at_ms = reader->state->last_ms;
    thread->copying = true;
}
