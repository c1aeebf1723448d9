/* A transcript's lines: whose they are, and the conversation in them. */
#include "claude_code.h"

#include "tma1/base/fs.h"

#include <string.h>

/* No line that only names a session is longer. */
#define TITLE_LINE_MAX 512

struct reader {
    struct transcript *file;
    struct claude_state *state;
    struct records *out;
    struct claude_line line;
    struct activity *activity;
    struct str model;
    int block_index;
};

bool claude_may_hold_numbers(const struct transcript *file, struct str line)
{
    const struct claude_state *state = file->state;
    return !state->has_prompt || (line.len <= TITLE_LINE_MAX && str_contains(line, "itle\"")) ||
           str_ends(file->path, ".record") || str_contains(line, "\"usage\"");
}

/* The session whose folder holds a subagent's file, or else "". */
static struct str session_above(struct str path)
{
    struct str folder = path_parent(path);
    for (; folder.len > 1; folder = path_parent(folder)) {
        if (str_is(path_base(folder), "subagents"))
            return path_base(path_parent(folder));
        if (str_is(path_base(folder), "projects"))
            break;
    }
    return STR_EMPTY;
}

static struct str session_of(const struct reader *reader, struct span named)
{
    struct str path = reader->file->path;
    struct str id = str_or(session_above(path), records_name(reader->out, named, ID_MAX));
    if (id.len == 0) {
        struct str name = path_base(path);
        str_split(&name, '.', &id);
    }
    return id;
}

/* Reads the members of a line, and returns the session of the file it stands in. */
static struct str read_members(struct reader *reader, struct span json)
{
    struct claude_line *line = &reader->line;
    struct records *out = reader->out;
    struct span session_id, agent_id, cwd, branch, stamp, made_by, forked_from;
    SPAN_PICK(json, {"type", &line->type}, {"message", &line->message}, {"uuid", &line->uuid},
              {"timestamp", &stamp}, {"cwd", &cwd}, {"sessionId", &session_id},
              {"gitBranch", &branch}, {"requestId", &line->request_id}, {"agentId", &agent_id},
              {"toolUseResult", &line->tool_detail}, {"requestSessionId", &made_by},
              {"forkedFrom", &forked_from}, {"subtype", &line->subtype},
              {"attachment", &line->attachment}, {"data", &line->data}, {"error", &line->error},
              {"toolDenialKind", &line->denial}, {"promptSource", &line->prompt_source},
              {"isMeta", &line->is_meta}, {"isCompactSummary", &line->is_summary},
              {"costUSD", &line->cost}, {"apiErrorStatus", &line->error_status});
    struct claude_state *state = reader->state;
    if (time_of(stamp, &state->last_ms) && state->first_ms == 0)
        state->first_ms = state->last_ms;

    struct str own_session = session_of(reader, session_id);
    struct span maker = span_given(made_by) ? made_by : span_get(forked_from, "sessionId");
    struct str owner = str_or(records_name(out, maker, ID_MAX), own_session);
    /* A line from before the file was opened is inherited, even when nothing marks it. */
    bool is_copy = !str_equal(owner, own_session) || state->last_ms < state->first_ms;
    line->origin = (struct origin){
        .agent_source = str_of(claude_code_agent.name),
        .session_id = owner,
        .agent_id = records_name(out, agent_id, ID_MAX),
        .cwd = records_name(out, cwd, PATH_MAX_BYTES),
        .branch = records_name(out, branch, NAME_MAX_BYTES),
        .time_ms = state->last_ms ? state->last_ms : reader->file->created_ms,
        .rank = is_copy ? RANK_COPY : RANK_FILE,
        .file_created_ms = reader->file->created_ms,
    };
    return own_session;
}

static struct message *add_message(struct reader *reader, enum message_type type,
                                   struct str content)
{
    struct records *out = reader->out;
    struct hash id = {0};
    hash_add(&id, span_raw(reader->line.uuid));
    if (span_raw(reader->line.uuid).len == 0) {
        hash_add(&id, path_base(reader->file->path));
        hash_add_int(&id, reader->file->offset);
    }
    hash_add_int(&id, reader->block_index);
    struct message *message = &records_add(out, RECORD_MESSAGE, &reader->line.origin)->message;
    message->id = records_hash(out, id);
    message->type = type;
    message->may_be_copied = true;
    message->content = content;
    message->model = reader->model;
    return message;
}

static bool is_from_person(const struct claude_line *line, struct str text)
{
    static const char *const agents_openings[] = {
        "<command-",  "<local-command-",     "<bash-",
        "<ide_",      "<task-notification",  "<system-reminder>",
        "<teammate-", "<user-prompt-submit", "[Request interrupted",
        NULL,
    };
    if (line->origin.agent_id.len > 0 || span_is_true(line->is_meta) ||
        span_is_true(line->is_summary))
        return false;
    if (str_starts_any(text, agents_openings))
        return false;
    return !span_given(line->prompt_source) || !span_is(line->prompt_source, "system");
}

static struct str tagged(struct str text, const char *opening, const char *closing)
{
    struct str inside, after;
    if (!str_after(text, opening, &inside) || !str_after(inside, closing, &after))
        return STR_EMPTY;
    return str_trim(str_head(inside, inside.len - after.len - strlen(closing)));
}

/* A slash command followed by a sentence is a prompt: this gives it as it was typed. */
static struct str untagged(struct records *out, struct str text)
{
    static const char *const chores[] = {"/compact", "/rename", "/add-dir",
                                         "/plugin",  "/mcp",    NULL};
    if (!str_starts(text, "<command-"))
        return text;
    struct str name = tagged(text, "<command-name>", "</command-name>");
    struct str words = tagged(text, "<command-args>", "</command-args>");
    if (!str_starts(name, "/") || str_is_any(name, chores) || !str_contains(words, " "))
        return text;
    return arena_printf(&out->arena, "%.*s %.*s", STR_ARG(name), STR_ARG(words));
}

static void read_user_text(struct reader *reader, struct span string)
{
    struct str text = untagged(reader->out, records_text(reader->out, string, MESSAGE_MAX));
    if (text.len == 0)
        return;
    bool from_person = is_from_person(&reader->line, text);
    if (from_person && !reader->state->has_prompt) {
        reader->activity->title = title_of(reader->out, text);
        reader->activity->title_rank = TITLE_FIRST_PROMPT;
    }
    if (from_person || reader->line.origin.agent_id.len > 0)
        reader->state->has_prompt |= reader->line.origin.rank == RANK_FILE;
    if (from_person)
        reader->activity->state = SESSION_RUNNING;
    else if (str_starts(text, "[Request interrupted"))
        reader->activity->state = SESSION_IDLE;
    if (!reader->file->numbers_only)
        add_message(reader, MESSAGE_USER, text)->from_person = from_person;
}

static void read_reply_text(struct reader *reader, enum message_type type, struct span string)
{
    if (span_raw(string).len > 0)
        add_message(reader, type, records_text(reader->out, string, MESSAGE_MAX));
}

static void read_tool_use(struct reader *reader, struct span block)
{
    struct records *out = reader->out;
    struct span id, name, input;
    SPAN_PICK(block, {"id", &id}, {"name", &name}, {"input", &input});
    struct record *record = records_add(out, RECORD_TOOL, &reader->line.origin);
    struct tool *tool = &record->tool;
    tool->id = records_name(out, id, ID_MAX);
    tool->name = records_name(out, name, NAME_MAX_BYTES);
    claude_start_tool(record, input, out);
    if (tool->kind == TOOL_SHELL)
        open_calls_add(&reader->state->shells, tool->id, TOOL_SHELL);

    struct message *message =
        add_message(reader, MESSAGE_TOOL_USE, records_json(out, input, TOOL_INPUT_MAX));
    message->tool_name = tool->name;
    message->tool_use_id = tool->id;
}

static int64_t outcome_of(const struct claude_line *line, struct str output, bool is_error)
{
    if (!is_error)
        return OUTCOME_OK;
    if (span_given(line->denial) || str_starts(output, "The user doesn't want to proceed"))
        return OUTCOME_DENIED;
    return str_starts(output, "[Request interrupted") ? OUTCOME_INTERRUPTED : OUTCOME_FAILED;
}

static void read_tool_result(struct reader *reader, struct span block)
{
    struct records *out = reader->out;
    struct span id, content, is_error;
    SPAN_PICK(block, {"tool_use_id", &id}, {"content", &content}, {"is_error", &is_error});
    struct buf output = BUF_INIT;
    add_content_text(&output, content, SIZE_MAX);

    struct record *record = records_add(out, RECORD_TOOL, &reader->line.origin);
    record->tool.id = records_name(out, id, ID_MAX);
    struct claude_result result = {
        .output = buf_str(&output),
        .detail = reader->line.tool_detail,
        .outcome = outcome_of(&reader->line, buf_str(&output), span_is_true(is_error)),
        .is_shell = open_calls_take(&reader->state->shells, record->tool.id) != 0,
    };
    claude_end_tool(record, &result, out);

    struct message *message =
        add_message(reader, MESSAGE_TOOL_RESULT, records_copy(out, result.output, TOOL_RESULT_MAX));
    message->tool_use_id = record->tool.id;
    message->failed = record->tool.outcome != OUTCOME_OK;
    buf_release(&output);
}

static void read_block(struct reader *reader, struct span block, bool from_user)
{
    bool is_bare = span_type(block) == SPAN_STRING;
    struct span type = span_get(block, "type");
    bool is_text = is_bare || span_is(type, "text");
    if (is_text && from_user)
        read_user_text(reader, is_bare ? block : span_get(block, "text"));
    else if (reader->file->numbers_only)
        return;
    else if (is_text)
        read_reply_text(reader, MESSAGE_ASSISTANT, is_bare ? block : span_get(block, "text"));
    else if (span_is(type, "thinking"))
        read_reply_text(reader, MESSAGE_THINKING, span_get(block, "thinking"));
    else if (span_is(type, "tool_use"))
        read_tool_use(reader, block);
    else if (span_is(type, "tool_result"))
        read_tool_result(reader, block);
}

static void read_message(struct reader *reader)
{
    bool from_user = !span_is(reader->line.type, "assistant");
    if (!from_user)
        claude_read_reply_call(&reader->line, reader->out);
    if (reader->file->numbers_only && (!from_user || reader->state->has_prompt))
        return;
    struct span content, model, stop_reason, block;
    SPAN_PICK(reader->line.message, {"content", &content}, {"model", &model},
              {"stop_reason", &stop_reason});
    reader->model = records_name(reader->out, model, NAME_MAX_BYTES);
    if (!from_user && reader->line.origin.agent_id.len == 0) {
        bool ends_turn = span_given(stop_reason) && !span_is(stop_reason, "tool_use");
        reader->activity->state = ends_turn ? SESSION_IDLE : SESSION_RUNNING;
    }
    if (span_type(content) == SPAN_STRING)
        read_block(reader, content, from_user);
    for (struct span_cursor at = span_elements(content); span_next_element(&at, &block);) {
        read_block(reader, block, from_user);
        reader->block_index++;
    }
}

static bool is_message(struct span type)
{
    return span_is(type, "assistant") || span_is(type, "user") || span_is(type, "human");
}

/* For a while, subagents' lines were repeated inside their parent's; some exist only there. */
static void read_progress(struct reader *reader)
{
    struct claude_line *line = &reader->line;
    struct span type, nested, agent_id, stamp;
    SPAN_PICK(line->data, {"type", &type}, {"message", &nested}, {"agentId", &agent_id});
    if (!span_is(type, "agent_progress"))
        return;
    SPAN_PICK(nested, {"type", &line->type}, {"message", &line->message}, {"uuid", &line->uuid},
              {"requestId", &line->request_id}, {"timestamp", &stamp},
              {"toolUseResult", &line->tool_detail});
    time_of(stamp, &line->origin.time_ms);
    line->origin.agent_id = str_or(records_name(reader->out, agent_id, ID_MAX), STR("subagent"));
    if (is_message(line->type))
        read_message(reader);
}

static void read_title(struct reader *reader, struct span title, int64_t rank)
{
    struct activity *activity =
        &records_add(reader->out, RECORD_ACTIVITY, &reader->line.origin)->activity;
    activity->title = title_of(reader->out, records_text(reader->out, title, TITLE_LINE_MAX));
    activity->title_rank = rank;
}

/* Notes that the line's session was active. Returns where more can be said about it. */
static struct activity *add_activity(struct reader *reader, struct str own_session)
{
    const struct origin *origin = &reader->line.origin;
    struct records *out = reader->out;
    if (!str_equal(origin->session_id, own_session)) {
        struct record *fork = records_add(out, RECORD_ACTIVITY, origin);
        fork->origin.session_id = own_session;
        fork->activity.parent_id = origin->session_id;
    }
    bool opens_session = origin->rank == RANK_FILE && origin->agent_id.len == 0;
    if (opens_session && !reader->state->has_start && !reader->file->numbers_only) {
        reader->state->has_start = true;
        struct event *start = add_implied_event(out, origin, "SessionStart", SESSION_START_SUBJECT);
        start->transcript_path = reader->file->path;
    }
    return &records_add(out, RECORD_ACTIVITY, origin)->activity;
}

void claude_read_line(struct transcript *file, struct span json, struct records *out)
{
    struct reader reader = {.file = file, .state = file->state, .out = out};
    struct str own_session = read_members(&reader, json);
    const struct claude_line *line = &reader.line;
    if (is_message(line->type)) {
        reader.activity = add_activity(&reader, own_session);
        read_message(&reader);
    } else if (span_is(line->type, "progress")) {
        reader.activity = add_activity(&reader, own_session);
        read_progress(&reader);
    } else if (span_is(line->type, "attachment")) {
        claude_read_side_call(line, reader.state, out);
    } else if (span_is(line->type, "system") && span_is(line->subtype, "api_error")) {
        claude_read_failed_call(line, out);
    } else if (span_is(line->type, "ai-title")) {
        read_title(&reader, span_get(json, "aiTitle"), TITLE_GENERATED);
    } else if (span_is(line->type, "custom-title")) {
        read_title(&reader, span_get(json, "customTitle"), TITLE_CHOSEN);
    } else if (span_is(line->type, "cost-state")) {
        records_add(out, RECORD_ACTIVITY, &line->origin)->activity.state = SESSION_ENDED;
    }
}
