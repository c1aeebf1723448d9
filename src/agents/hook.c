/* A hook's payload as an event. Every agent's hooks have this shape. */
#include "decode.h"

#define PERMISSION_MODE_MAX 64
#define METADATA_MAX 8192
#define METADATA_STRING_MAX 2048
#define METADATA_SHORT_STRING_MAX 256

static bool is_nonzero(struct span value)
{
    double number;
    return span_type(value) == SPAN_NUMBER && span_double(value, &number) && number != 0;
}

static bool is_blank(struct span string)
{
    struct buf text = BUF_INIT;
    span_add_text(&text, string, TOOL_RESULT_MAX);
    bool blank = str_trim(buf_str(&text)).len == 0;
    buf_release(&text);
    return blank;
}

static bool reports_failure(struct span response)
{
    struct span is_error, is_error_snake, interrupted, success, error, code, exit_code;
    SPAN_PICK(response, {"isError", &is_error}, {"is_error", &is_error_snake},
              {"interrupted", &interrupted}, {"success", &success}, {"error", &error},
              {"code", &code}, {"exitCode", &exit_code});
    /* A fetching tool gives the HTTP status as `code`, beside the `url` it fetched. */
    bool code_is_status = span_given(code) && span_given(span_get(response, "url"));
    bool code_failed = code_is_status ? count_of(code) >= 400 : is_nonzero(code);
    return span_is_true(is_error) || span_is_true(is_error_snake) || span_is_true(interrupted) ||
           span_is_false(success) || !is_blank(error) || code_failed || is_nonzero(exit_code);
}

struct span hook_event_name(struct span payload)
{
    static const char failure[] = "\"PostToolUseFailure\"";
    struct span session_id, name;
    SPAN_PICK(payload, {"session_id", &session_id}, {"hook_event_name", &name});
    if (span_raw(session_id).len == 0 || span_raw(name).len == 0)
        return (struct span){0};
    if (span_is(name, "PostToolUse") && reports_failure(span_get(payload, "tool_response")))
        return (struct span){failure, sizeof(failure) - 1};
    return name;
}

static struct str result_text(struct span response, struct records *out)
{
    struct span content = span_get(response, "content");
    struct str text =
        content_text(out, span_type(content) == SPAN_STRING ? content : response, TOOL_RESULT_MAX);
    if (text.len > 0 || span_type(response) == SPAN_STRING || span_type(content) == SPAN_STRING)
        return text;
    return records_json(out, response, TOOL_RESULT_MAX);
}

static void add_metadata(struct buf *json, struct span payload, size_t max_string)
{
    static const char *const columns[] = {
        "session_id",
        "hook_event_name",
        "tool_name",
        "tool_input",
        "tool_response",
        "agent_id",
        "agent_type",
        "tool_use_id",
        "notification_type",
        "message",
        "title",
        "transcript_path",
        "permission_mode",
        "cwd",
        HOOK_INJECTED_MEMBER,
        NULL,
    };
    struct span name, value;
    buf_clear(json);
    for (struct span_cursor at = span_members(payload); span_next_member(&at, &name, &value);) {
        if (str_is_any(span_raw(name), columns))
            continue;
        buf_add_char(json, json->len == 0 ? '{' : ',');
        span_add_compact(json, name, SIZE_MAX);
        buf_add_char(json, ':');
        span_add_compact(json, value, max_string);
    }
    if (json->len > 0)
        buf_add_char(json, '}');
}

static struct str metadata_of(struct span payload, struct records *out)
{
    struct buf json = BUF_INIT;
    add_metadata(&json, payload, METADATA_STRING_MAX);
    if (json.len > METADATA_MAX)
        add_metadata(&json, payload, METADATA_SHORT_STRING_MAX);
    struct str kept = json.len > METADATA_MAX ? STR_EMPTY : arena_copy(&out->arena, buf_str(&json));
    buf_release(&json);
    return kept;
}

static bool is_shell_tool(struct str name)
{
    return str_is_nocase(name, "bash") || str_is_nocase(name, "exec_command") ||
           str_is_nocase(name, "shell") || str_is_nocase(str_head(name, 6), "shell.");
}

/* The first path that a `*** Begin Patch` text names. */
static struct str patched_path(struct span patch, struct records *out)
{
    struct str after;
    if (!str_after(span_raw(patch), " File: ", &after))
        return STR_EMPTY;
    struct buf text = BUF_INIT;
    span_add_text(&text, patch, span_raw(patch).len - after.len + PATH_MAX_BYTES);
    struct str path = STR_EMPTY;
    if (str_after(buf_str(&text), " File: ", &after))
        str_split(&after, '\n', &path);
    path = arena_copy(&out->arena, str_trim(path));
    buf_release(&text);
    return path;
}

static void read_tool_input(struct event *event, struct span input, struct records *out)
{
    struct span file_path, path, notebook_path, command, cmd, patch;
    SPAN_PICK(input, {"file_path", &file_path}, {"path", &path}, {"notebook_path", &notebook_path},
              {"command", &command}, {"cmd", &cmd}, {"input", &patch});
    event->tool_input = records_json(out, input, TOOL_INPUT_MAX);
    if (!span_given(file_path))
        file_path = span_given(path) ? path : notebook_path;
    event->file_path = records_name(out, file_path, PATH_MAX_BYTES);
    if (is_shell_tool(event->tool_name))
        event->command = command_text(out, span_given(command) ? command : cmd);
    if (str_is(event->tool_name, "apply_patch")) {
        if (!span_given(patch))
            patch = span_given(command) ? command : input;
        event->file_path = patched_path(patch, out);
    }
}

static void read_columns(struct event *event, struct span payload, bool is_for_row,
                         struct records *out)
{
    struct span tool_name, input, response, tool_use_id, agent_type, notification_type, message;
    struct span transcript_path, permission_mode, error, injected;
    SPAN_PICK(payload, {"tool_name", &tool_name}, {"tool_input", &input},
              {"tool_response", &response}, {"tool_use_id", &tool_use_id},
              {"agent_type", &agent_type}, {"notification_type", &notification_type},
              {"message", &message}, {"transcript_path", &transcript_path},
              {"permission_mode", &permission_mode}, {"error", &error},
              {HOOK_INJECTED_MEMBER, &injected});
    event->injected = records_name(out, injected, MESSAGE_MAX);
    event->tool_name = records_name(out, tool_name, NAME_MAX_BYTES);
    event->tool_use_id = records_name(out, tool_use_id, ID_MAX);
    event->agent_type = records_name(out, agent_type, NAME_MAX_BYTES);
    event->notification_type = records_name(out, notification_type, NAME_MAX_BYTES);
    event->message = records_text(out, message, TOOL_RESULT_MAX);
    event->transcript_path = records_name(out, transcript_path, PATH_MAX_BYTES);
    event->permission_mode = records_name(out, permission_mode, PERMISSION_MODE_MAX);
    read_tool_input(event, input, out);
    if (!is_for_row)
        return;
    event->metadata = metadata_of(payload, out);
    bool error_is_result = !span_given(response) && str_is(event->type, "PostToolUseFailure");
    event->tool_result = result_text(error_is_result ? error : response, out);
}

static int64_t state_after(struct str type)
{
    static const char *const running[] = {"UserPromptSubmit",   "PreToolUse",       "PostToolUse",
                                          "PostToolUseFailure", "PermissionDenied", NULL};
    static const char *const idle[] = {"Stop", "StopFailure", "Interrupt", NULL};
    if (str_is_any(type, running))
        return SESSION_RUNNING;
    if (str_is_any(type, idle))
        return SESSION_IDLE;
    if (str_is(type, "PermissionRequest"))
        return SESSION_WAITING;
    return str_is(type, "SessionEnd") ? SESSION_ENDED : 0;
}

/* What an agent submits in its user's name starts with a tag. */
static void read_title(struct activity *activity, struct span prompt, struct records *out)
{
    if (str_starts(span_raw(prompt), "<"))
        return;
    activity->title = title_of(out, records_text(out, prompt, METADATA_STRING_MAX));
    activity->title_rank = TITLE_HOOKED_PROMPT;
}

static void read_hook(const struct envelope *hook, bool is_for_row, struct records *out)
{
    struct span payload, session_id, agent_id, cwd;
    if (span_parse(hook->body, &payload, NULL) < 0)
        return;
    struct str type = records_name(out, hook_event_name(payload), NAME_MAX_BYTES);
    if (type.len == 0)
        return;
    SPAN_PICK(payload, {"session_id", &session_id}, {"agent_id", &agent_id}, {"cwd", &cwd});
    struct origin origin = {
        .agent_source = arena_copy(&out->arena, hook->source),
        .session_id = records_name(out, session_id, ID_MAX),
        .agent_id = records_name(out, agent_id, ID_MAX),
        .cwd = records_name(out, cwd, PATH_MAX_BYTES),
        .time_ms = hook->time_ms,
        .rank = RANK_HOOK,
    };
    struct activity *activity = &records_add(out, RECORD_ACTIVITY, &origin)->activity;
    activity->state = state_after(type);
    if (str_is(type, "UserPromptSubmit") && origin.agent_id.len == 0)
        read_title(activity, span_get(payload, "prompt"), out);

    struct event event = {.id = arena_copy(&out->arena, hook->id), .type = type};
    read_columns(&event, payload, is_for_row, out);
    if (str_is(type, "SessionStart"))
        event.subject = SESSION_START_SUBJECT;
    /* An agent that tma1 does not know is taken to name its tools as Claude Code does. */
    const struct agent *agent = agent_named(hook->source);
    if (!agent)
        agent = &claude_code_agent;
    if (agent->read_hook)
        agent->read_hook(payload, &origin, &event, out);
    records_add(out, RECORD_EVENT, &origin)->event = event;
}

void agents_read_hook(const struct envelope *hook, struct records *out)
{
    read_hook(hook, true, out);
}

void agents_skim_hook(const struct envelope *hook, struct records *out)
{
    read_hook(hook, false, out);
}
