/* The tool calls of a rollout. The model's own call and its output are response items. Codex's
 * report of the action is an event, and in code mode it is the only trace of that action. */
#include "codex.h"

/* What open_calls notes of a call: these, or a tool_kind plus NOTE_ACTION, or for a poll the
 * process id plus NOTE_POLL. */
#define NOTE_NO_ACTION 1
#define NOTE_ACTION 2
#define NOTE_POLL 1000

/* Code mode's actions have ids of their own, which no response item carries. */
#define SCRIPTED_ID_PREFIX "exec-"

static void add_start_event(struct codex_reader *reader, const struct record *start,
                            struct str input)
{
    struct str subject = codex_subject(STR("PreToolUse"), start->tool.id, reader->out);
    struct event *event = codex_add_event(reader, "PreToolUse", subject);
    event->tool_use_id = start->tool.id;
    event->tool_input = input;
    reader->out->last->origin.time_ms = start->origin.time_ms;
}

static void add_end_event(struct codex_reader *reader, const struct tool *tool, struct str result)
{
    const char *type = tool->outcome == OUTCOME_OK ? "PostToolUse" : "PostToolUseFailure";
    struct event *event =
        codex_add_event(reader, type, codex_subject(str_of(type), tool->id, reader->out));
    event->tool_use_id = tool->id;
    event->tool_result = result;
}

static void add_tool_message(struct codex_reader *reader, enum message_type type,
                             const struct tool *tool, struct str content)
{
    struct message *message = codex_add_message(reader, type, content);
    message->tool_name = tool->name;
    message->tool_use_id = tool->id;
    message->failed = type == MESSAGE_TOOL_RESULT && tool->outcome > OUTCOME_OK;
}

static int64_t note_of_poll(struct str arguments)
{
    struct span json;
    (void)span_parse(arguments, &json, NULL);
    return NOTE_POLL + count_of(span_get(json, "session_id"));
}

void codex_read_tool_call(struct codex_reader *reader)
{
    struct records *out = reader->out;
    struct span name, space, call_id, arguments, input;
    SPAN_PICK(reader->payload, {"name", &name}, {"namespace", &space}, {"call_id", &call_id},
              {"arguments", &arguments}, {"input", &input});
    struct tool tool = {
        .id = records_name(out, call_id, ID_MAX),
        .name = codex_tool_name(records_name(out, space, NAME_MAX_BYTES),
                                records_name(out, name, NAME_MAX_BYTES), out),
    };
    struct buf text = BUF_INIT;
    if (span_type(arguments) == SPAN_OBJECT)
        buf_add_str(&text, span_source(arguments));
    span_add_text(&text, span_given(arguments) ? arguments : input, SIZE_MAX);
    struct span json;
    struct str kept = span_parse(buf_str(&text), &json, NULL) == 0
                          ? records_json(out, json, TOOL_INPUT_MAX)
                          : records_copy(out, buf_str(&text), TOOL_INPUT_MAX);

    int64_t note = str_is(tool.name, "write_stdin") ? note_of_poll(buf_str(&text)) : NOTE_NO_ACTION;
    if (codex_is_action(tool.name)) {
        struct record *record = records_add(out, RECORD_TOOL, &reader->origin);
        record->tool = tool;
        codex_start_tool(record, buf_str(&text), out);
        add_start_event(reader, record, kept);
        note = NOTE_ACTION + record->tool.kind;
    }
    open_calls_add(&reader->state->calls, tool.id, note);
    add_tool_message(reader, MESSAGE_TOOL_USE, &tool, kept);
    buf_release(&text);
}

/* The call that started a polled process, or "". */
static struct str call_of_process(struct codex_reader *reader, int64_t id)
{
    for (size_t i = 0; i < RUNNING_COMMANDS; i++) {
        if (reader->state->processes[i].id == id)
            return arena_copy(&reader->out->arena, str_of(reader->state->processes[i].call_id));
    }
    return STR_EMPTY;
}

static void remember_process(struct codex_state *state, int64_t id, struct str call_id)
{
    struct codex_process *process = &state->processes[state->next_process++ % RUNNING_COMMANDS];
    process->id = id;
    str_copy(process->call_id, sizeof(process->call_id), call_id);
}

void codex_read_tool_output(struct codex_reader *reader)
{
    struct records *out = reader->out;
    struct span call_id, output;
    SPAN_PICK(reader->payload, {"call_id", &call_id}, {"output", &output});
    struct buf text = BUF_INIT;
    add_content_text(&text, span_type(output) == SPAN_OBJECT ? span_get(output, "content") : output,
                     SIZE_MAX);
    struct str kept = records_copy(out, buf_str(&text), TOOL_RESULT_MAX);

    struct tool answered = {.id = records_name(out, call_id, ID_MAX)};
    int64_t note = open_calls_take(&reader->state->calls, answered.id);
    bool is_poll = note >= NOTE_POLL;
    struct record end = {.origin = reader->origin};
    end.tool.id = is_poll ? call_of_process(reader, note - NOTE_POLL) : answered.id;
    end.tool.kind = is_poll ? TOOL_SHELL : note >= NOTE_ACTION ? note - NOTE_ACTION : TOOL_OTHER;
    if (note != NOTE_NO_ACTION && end.tool.id.len > 0) {
        struct maybe process = codex_end_tool(&end, buf_str(&text), out);
        if (!process.known) {
            records_add(out, RECORD_TOOL, &end.origin)->tool = end.tool;
            add_end_event(reader, &end.tool, kept);
        } else if (!is_poll) {
            remember_process(reader->state, process.value, answered.id);
        }
    }
    answered.outcome = end.tool.outcome;
    add_tool_message(reader, MESSAGE_TOOL_RESULT, &answered, kept);
    buf_release(&text);
}

/* An action, as its report describes it. */
struct action {
    struct tool tool;
    struct span input;
    struct buf output;
};

static void read_command(struct codex_reader *reader, struct span report, struct action *action)
{
    struct records *out = reader->out;
    struct span command, parsed, exit_code, output, step;
    SPAN_PICK(report, {"command", &command}, {"parsed_cmd", &parsed}, {"exit_code", &exit_code},
              {"aggregated_output", &output});
    action->tool.name = STR("exec_command");
    action->tool.kind = TOOL_SHELL;
    action->tool.command = command_text(out, command);
    action->tool.exit_code = maybe_of(exit_code);
    action->input = command;
    span_add_text(&action->output, output, SIZE_MAX);

    struct edits read = {0};
    for (struct span_cursor at = span_elements(parsed); span_next_element(&at, &step);) {
        struct str path = records_name(out, span_get(step, "path"), PATH_MAX_BYTES);
        if (span_is(span_get(step, "type"), "read") && path.len > 0)
            edits_add_file(&read, path, reader->origin.cwd);
    }
    tool_set_edits(&action->tool, &read, 0, out);
}

static void add_change(struct edits *edits, struct span change)
{
    struct span type, diff, content;
    SPAN_PICK(change, {"type", &type}, {"unified_diff", &diff}, {"content", &content});
    struct buf text = BUF_INIT;
    span_add_text(&text, span_given(diff) ? diff : content, SIZE_MAX);
    if (span_given(diff))
        edits_add_hunks(edits, buf_str(&text));
    else if (span_is(type, "delete"))
        edits_add_replacement(edits, buf_str(&text), STR_EMPTY);
    else
        edits_add_replacement(edits, STR_EMPTY, buf_str(&text));
    buf_release(&text);
}

static void read_file_change(struct codex_reader *reader, struct span report, struct action *action)
{
    struct span stdout_text, stderr_text, path, change;
    SPAN_PICK(report, {"changes", &action->input}, {"stdout", &stdout_text},
              {"stderr", &stderr_text});
    action->tool.name = STR("apply_patch");
    action->tool.kind = TOOL_EDIT;
    span_add_text(&action->output, stderr_text, SIZE_MAX);
    span_add_text(&action->output, stdout_text, SIZE_MAX);

    struct edits edits = {0};
    struct span_cursor changes = span_members(action->input);
    while (span_next_member(&changes, &path, &change)) {
        edits_add_file(&edits, records_name(reader->out, path, PATH_MAX_BYTES), reader->origin.cwd);
        add_change(&edits, change);
    }
    tool_set_edits(&action->tool, &edits, detail_rank(&reader->origin, true), reader->out);
}

static void read_mcp_call(struct codex_reader *reader, struct span report, struct action *action)
{
    struct records *out = reader->out;
    struct span invocation, result, error, server, name;
    SPAN_PICK(report, {"invocation", &invocation}, {"result", &result}, {"error", &error});
    SPAN_PICK(span_given(invocation) ? invocation : report, {"server", &server}, {"tool", &name},
              {"arguments", &action->input});
    action->tool.name =
        arena_printf(&out->arena, "mcp__%.*s__%.*s", STR_ARG(records_name(out, server, 100)),
                     STR_ARG(records_name(out, name, 100)));
    action->tool.kind = TOOL_MCP;
    struct span failure = span_given(error) ? span_get(error, "message") : span_get(result, "Err");
    if (span_given(span_get(result, "Ok")))
        result = span_get(result, "Ok");
    add_content_text(&action->output, span_given(failure) ? failure : span_get(result, "content"),
                     SIZE_MAX);
    if (span_given(failure) || span_is_true(span_get(result, "isError")))
        action->tool.outcome = OUTCOME_FAILED;
}

/* Returns false for a report of anything but an action. */
static bool read_report(struct codex_reader *reader, struct span report, struct action *action)
{
    struct span type = span_get(report, "type");
    if (span_is(type, "CommandExecution") || span_is(type, "exec_command_end")) {
        read_command(reader, report, action);
    } else if (span_is(type, "FileChange") || span_is(type, "patch_apply_end")) {
        read_file_change(reader, report, action);
    } else if (span_is(type, "McpToolCall") || span_is(type, "mcp_tool_call_end")) {
        read_mcp_call(reader, report, action);
    } else if (span_is(type, "WebSearch") || span_is(type, "web_search_end")) {
        action->tool.name = STR("web_search");
        action->tool.kind = TOOL_WEB;
        action->input = span_get(report, "action");
        if (!span_given(action->input))
            action->input = span_get(report, "query");
    } else {
        return false;
    }
    return true;
}

/* A call that is open in the rollout under another id than its report has. */
static bool repeats_open_call(const struct codex_reader *reader, const struct tool *tool)
{
    const struct open_calls *open = &reader->state->calls;
    uint64_t id_hash = hash_bytes(tool->id);
    bool kind_is_open = false;
    for (size_t i = 0; i < OPEN_CALLS_MAX; i++) {
        if (open->calls[i].id_hash == id_hash)
            return false;
        kind_is_open |= open->calls[i].note == NOTE_ACTION + tool->kind;
    }
    return kind_is_open && !str_starts(tool->id, "call") &&
           !str_starts(tool->id, SCRIPTED_ID_PREFIX);
}

void codex_read_action(struct codex_reader *reader, struct span report)
{
    struct records *out = reader->out;
    struct action action = {0};
    if (!read_report(reader, report, &action))
        return;
    struct tool *tool = &action.tool;
    struct span id, call_id, status, success;
    SPAN_PICK(report, {"id", &id}, {"call_id", &call_id}, {"status", &status},
              {"success", &success});
    tool->id = records_name(out, span_given(call_id) ? call_id : id, ID_MAX);
    if (repeats_open_call(reader, tool)) {
        buf_release(&action.output);
        return;
    }
    bool failed = tool->outcome == OUTCOME_FAILED || span_is(status, "failed") ||
                  span_is_false(success) || (tool->exit_code.known && tool->exit_code.value != 0);
    tool->outcome = span_is(status, "declined") ? OUTCOME_DENIED
                    : failed                    ? OUTCOME_FAILED
                                                : OUTCOME_OK;
    tool->end_rank = detail_rank(&reader->origin, true);
    tool->end_ms = reader->origin.time_ms;
    tool_set_output(tool, buf_str(&action.output), tool->kind == TOOL_SHELL, out);

    struct record *record = records_add(out, RECORD_TOOL, &reader->origin);
    record->tool = *tool;
    struct maybe started = maybe_of(span_get(reader->payload, "started_at_ms"));
    if (started.known && started.value > 0 && started.value < record->origin.time_ms)
        record->origin.time_ms = started.value;

    struct str result = records_copy(out, buf_str(&action.output), TOOL_RESULT_MAX);
    if (tool->kind == TOOL_WEB || str_starts(tool->id, SCRIPTED_ID_PREFIX)) {
        struct str input = records_json(out, action.input, TOOL_INPUT_MAX);
        add_start_event(reader, record, input);
        add_tool_message(reader, MESSAGE_TOOL_USE, tool, input);
        if (tool->kind != TOOL_WEB)
            add_tool_message(reader, MESSAGE_TOOL_RESULT, tool, result);
    }
    add_end_event(reader, tool, result);
    buf_release(&action.output);
}
