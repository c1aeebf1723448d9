#include "gemini_cli.h"

void gemini_start_tool(struct dialogue *dialogue, struct span call)
{
    struct span id, name, input, shown_name;
    SPAN_PICK(call, {"id", &id}, {"name", &name}, {"args", &input}, {"displayName", &shown_name});
    const struct tool_start start = {
        .id = records_name(dialogue->out, id, ID_MAX),
        .name = records_name(dialogue->out, name, NAME_MAX_BYTES),
        .input = input,
        .kind = str_ends(span_raw(shown_name), " MCP Server)") ? TOOL_MCP : 0,
    };
    dialogue_tool_start(dialogue, &start);
}

bool gemini_tool_has_ended(struct span call)
{
    static const char *const endings[] = {"success", "error", "cancelled", NULL};
    return str_is_any(span_raw(span_get(call, "status")), endings);
}

static void add_output(struct buf *output, struct span part)
{
    struct span response = span_get(span_get(part, "functionResponse"), "response");
    struct span error = span_get(response, "error");
    span_add_text(output, span_given(error) ? error : span_get(response, "output"), SIZE_MAX);
    span_add_text(output, span_get(part, "text"), SIZE_MAX);
}

/* "Output: ...", then lines about the process. There is an exit code among them only when it is
 * not 0, or in older releases. */
static void read_command_output(struct tool_end *end, struct span input)
{
    end->printed = end->output;
    str_after(end->output, "Output: ", &end->printed);
    end->exit_code = take_exit_code(&end->printed, "\nExit Code: ");
    if (str_ends(end->printed, "\nError: (none)\n"))
        end->printed.len -= STR("Error: (none)\n").len;
    bool may_be_running = span_is_true(span_get(input, "is_background")) ||
                          !str_contains(end->output, "Output: ") ||
                          str_contains(end->output, "\nSignal: ");
    if (!end->exit_code.known && end->outcome == OUTCOME_OK && !may_be_running)
        end->exit_code = KNOWN(0);
}

static int64_t outcome_of(struct span status, struct str output)
{
    if (!span_is(status, "cancelled"))
        return span_is(status, "error") ? OUTCOME_FAILED : OUTCOME_OK;
    bool was_denied = str_contains(output, "User did not allow") || str_contains(output, "denied");
    return was_denied ? OUTCOME_DENIED : OUTCOME_INTERRUPTED;
}

void gemini_end_tool(struct dialogue *dialogue, struct span call)
{
    struct records *out = dialogue->out;
    struct span id, name, input, status, result, shown, part;
    SPAN_PICK(call, {"id", &id}, {"name", &name}, {"args", &input}, {"status", &status},
              {"result", &result}, {"resultDisplay", &shown});
    struct buf output = BUF_INIT;
    for (struct span_cursor at = span_elements(result); span_next_element(&at, &part);)
        add_output(&output, part);
    if (output.len == 0)
        span_add_text(&output, span_type(result) == SPAN_STRING ? result : shown, SIZE_MAX);
    struct tool_end end = {
        .id = records_name(out, id, ID_MAX),
        .kind = tool_kind_of(span_raw(name)),
        .outcome = outcome_of(status, buf_str(&output)),
        .output = buf_str(&output),
        .edited_path = records_name(out, span_get(input, "file_path"), PATH_MAX_BYTES),
        .diff = span_get(shown, "fileDiff"),
    };
    if (end.kind == TOOL_SHELL)
        read_command_output(&end, input);
    dialogue_tool_end(dialogue, &end);
    buf_release(&output);
}
