#include "copilot_cli.h"

void copilot_read_tool_start(struct copilot_event *event)
{
    struct records *out = event->dialogue.out;
    struct span id, name, input, server;
    SPAN_PICK(event->data, {"toolCallId", &id}, {"toolName", &name}, {"arguments", &input},
              {"mcpServerName", &server});
    struct tool_start start = {records_name(out, id, ID_MAX),
                               records_name(out, name, NAME_MAX_BYTES), input};
    start.kind = tool_kind_of(start.name);
    if (start.kind != TOOL_WEB && span_given(server))
        start.kind = TOOL_MCP;
    open_calls_add(&event->state->tools, start.id, start.kind + 1);
    dialogue_tool_start(&event->dialogue, &start);
}

static int64_t outcome_of(struct span success, struct span error)
{
    struct span code = span_get(error, "code");
    if (span_is(code, "denied") || span_is(code, "rejected"))
        return OUTCOME_DENIED;
    if (span_is(code, "aborted"))
        return OUTCOME_INTERRUPTED;
    return span_is_false(success) ? OUTCOME_FAILED : OUTCOME_OK;
}

void copilot_read_tool_end(struct copilot_event *event)
{
    struct records *out = event->dialogue.out;
    struct span id, success, result, error, shell, edits, edit, other_edit;
    SPAN_PICK(event->data, {"toolCallId", &id}, {"success", &success}, {"result", &result},
              {"error", &error}, {"shellExecution", &shell}, {"fileEdits", &edits});
    struct buf output = BUF_INIT;
    add_content_text(&output, span_get(result, "content"), SIZE_MAX);
    if (output.len == 0)
        span_add_text(&output, span_get(error, "message"), SIZE_MAX);
    struct tool_end end = {
        .id = records_name(out, id, ID_MAX),
        .outcome = outcome_of(success, error),
        .output = buf_str(&output),
        .exit_code = maybe_of(span_get(shell, "exitCode")),
        .diff = span_get(result, "detailedContent"),
    };
    end.kind = open_calls_take(&event->state->tools, end.id) - 1;
    /* Older releases give the code only in a last line, "<exited with exit code 1>" or the like. */
    if (end.kind == TOOL_SHELL && str_ends(str_trim(end.output), ">")) {
        end.printed = end.output;
        struct maybe printed_code = take_exit_code(&end.printed, " with exit code ");
        end.exit_code = end.exit_code.known ? end.exit_code : printed_code;
    }
    struct span_cursor cursor = span_elements(edits);
    if (span_next_element(&cursor, &edit) && !span_next_element(&cursor, &other_edit))
        end.edited_path = records_name(out, span_get(edit, "path"), PATH_MAX_BYTES);
    dialogue_tool_end(&event->dialogue, &end);
    buf_release(&output);
}
