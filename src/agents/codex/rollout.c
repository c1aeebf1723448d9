/* A rollout's lines, by type, and the settings and turns among them. */
#include "codex.h"

/* A line names its type within this many bytes, unless its members were reordered. */
#define LINE_OPENING 160

bool codex_may_hold_numbers(const struct transcript *file, struct str line)
{
    const struct codex_state *state = file->state;
    struct str opening = str_head(line, LINE_OPENING);
    bool is_conversation = str_contains(opening, "\"type\":\"response_item\"") ||
                           str_contains(opening, "\"type\":\"item_completed\"") ||
                           str_contains(opening, "\"type\":\"compacted\"") ||
                           str_contains(opening, "\"type\":\"exec_command_end\"");
    return !is_conversation || (!state->has_prompt && !state->thread.is_subagent);
}

static void set_state(struct codex_reader *reader, enum session_state state)
{
    struct record *record = records_add(reader->out, RECORD_ACTIVITY, &reader->origin);
    if (reader->origin.agent_id.len == 0)
        record->activity.state = state;
}

static void read_settings(struct codex_reader *reader, struct span settings, bool is_complete)
{
    struct codex_state *state = reader->state;
    struct span model, cwd, tier;
    SPAN_PICK(settings, {"model", &model}, {"cwd", &cwd}, {"service_tier", &tier});
    struct str directory = records_name(reader->out, cwd, PATH_MAX_BYTES);
    if (directory.len > 0)
        str_copy(state->cwd, sizeof(state->cwd), directory);
    if (is_complete || span_type(tier) != SPAN_ABSENT) {
        bool is_fast = span_is(tier, "priority") || span_is(tier, "fast");
        const char *speed = span_is(tier, "ultrafast") ? "ultrafast" : "";
        str_copy(state->speed, sizeof(state->speed), str_of(is_fast ? "fast" : speed));
    }
    struct str name = records_name(reader->out, model, NAME_MAX_BYTES);
    if (name.len == 0 || str_is(name, state->model))
        return;
    str_copy(state->model, sizeof(state->model), name);
    if (!reader->file->numbers_only && reader->origin.rank != RANK_COPY)
        codex_add_message(reader, MESSAGE_USAGE, STR_EMPTY);
}

static void add_turn_event(struct codex_reader *reader, const char *type)
{
    struct records *out = reader->out;
    struct str turn_id = records_name(out, span_get(reader->payload, "turn_id"), ID_MAX);
    struct str subject = arena_printf(&out->arena, "%s %.*s %lld", type, STR_ARG(turn_id),
                                      (long long)reader->origin.time_ms);
    codex_add_event(reader, type, subject)->tool_use_id = turn_id;
}

static void read_turn_end(struct codex_reader *reader)
{
    set_state(reader, SESSION_IDLE);
    add_turn_event(reader, "TaskCompleted");
    if (reader->state->thread.is_subagent)
        codex_add_event(reader, "SubagentStop",
                        codex_subject(STR("SubagentStop"), reader->origin.agent_id, reader->out));
    struct span error = span_get(reader->payload, "error");
    if (span_given(error))
        codex_read_turn_error(reader, error);
}

static void read_item(struct codex_reader *reader)
{
    struct span item = span_get(reader->payload, "item");
    struct span type = span_get(item, "type");
    if (span_is(type, "UserMessage"))
        codex_read_message_event(reader, MESSAGE_USER, span_get(item, "content"));
    else if (span_is(type, "AgentMessage"))
        codex_read_message_event(reader, MESSAGE_ASSISTANT, span_get(item, "content"));
    else if (!reader->file->numbers_only)
        codex_read_action(reader, item);
}

static void read_title(struct codex_reader *reader)
{
    struct records *out = reader->out;
    struct str name = records_text(out, span_get(reader->payload, "thread_name"), NAME_MAX_BYTES);
    struct activity *activity = &records_add(out, RECORD_ACTIVITY, &reader->origin)->activity;
    activity->title = title_of(out, name);
    activity->title_rank = TITLE_GENERATED;
}

static void read_event(struct codex_reader *reader, struct span type)
{
    bool starts_turn = span_is(type, "task_started") || span_is(type, "turn_started");
    if (span_is(type, "token_count"))
        codex_read_token_count(reader);
    else if (span_is(type, "thread_settings_applied"))
        read_settings(reader, span_get(reader->payload, "thread_settings"), true);
    else if (starts_turn)
        reader->state->usage.context_window =
            count_of(span_get(reader->payload, "model_context_window"));
    if (reader->origin.rank == RANK_COPY)
        return;

    if (span_is(type, "user_message"))
        codex_read_message_event(reader, MESSAGE_USER, span_get(reader->payload, "message"));
    else if (span_is(type, "item_completed"))
        read_item(reader);
    else if (span_is(type, "thread_name_updated") && !reader->state->thread.is_subagent)
        read_title(reader);
    if (reader->file->numbers_only)
        return;

    if (starts_turn) {
        set_state(reader, SESSION_RUNNING);
        add_turn_event(reader, "TaskCreated");
    } else if (span_is(type, "task_complete") || span_is(type, "turn_complete")) {
        read_turn_end(reader);
    } else if (span_is(type, "turn_aborted")) {
        set_state(reader, SESSION_IDLE);
    } else if (span_is(type, "agent_message")) {
        codex_read_message_event(reader, MESSAGE_ASSISTANT, span_get(reader->payload, "message"));
    } else if (str_ends(span_raw(type), "_end")) {
        codex_read_action(reader, reader->payload);
    }
}

static void read_response_item(struct codex_reader *reader, struct span type)
{
    if (reader->origin.rank == RANK_COPY)
        return;
    if (span_is(type, "message") || span_is(type, "agent_message"))
        codex_read_message_item(reader);
    else if (reader->file->numbers_only)
        return;
    else if (span_is(type, "reasoning"))
        codex_read_reasoning(reader);
    else if (span_is(type, "function_call") || span_is(type, "custom_tool_call"))
        codex_read_tool_call(reader);
    else if (span_is(type, "function_call_output") || span_is(type, "custom_tool_call_output"))
        codex_read_tool_output(reader);
}

void codex_read_line(struct transcript *file, struct span json, struct records *out)
{
    struct codex_reader reader = {.file = file, .state = file->state, .out = out};
    struct span stamp, ordinal, line_type;
    SPAN_PICK(json, {"timestamp", &stamp}, {"ordinal", &ordinal}, {"type", &line_type},
              {"payload", &reader.payload});
    time_of(stamp, &reader.state->last_ms);
    /* The earliest rollouts have a bare header, then bare response items. */
    bool is_bare = !span_given(reader.payload);
    if (is_bare)
        reader.payload = json;
    if (span_is(line_type, "session_meta") || (is_bare && file->offset == 0)) {
        codex_read_meta(&reader);
        return;
    }

    bool is_context = span_is(line_type, "turn_context");
    struct span type = is_context ? line_type : span_get(reader.payload, "type");
    bool opens_turn = is_context || span_is(type, "task_started") || span_is(type, "turn_started");
    struct span turn_id = opens_turn ? span_get(reader.payload, "turn_id") : (struct span){0};
    codex_place_line(&reader, ordinal, turn_id);
    if (is_context)
        read_settings(&reader, reader.payload, false);
    else if (span_is(line_type, "token_usage_record"))
        codex_read_record(&reader);
    else if (span_is(line_type, "event_msg"))
        read_event(&reader, type);
    else if (span_is(line_type, "response_item") || is_bare)
        read_response_item(&reader, type);
}
