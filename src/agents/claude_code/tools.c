/* Claude Code's tools, as its transcripts and hooks both describe them. */
#include "claude_code.h"

#include <string.h>

#define EXIT_CODE_PREFIX "Exit code "

int64_t claude_tool_kind(struct str name)
{
    static const struct {
        const char *name;
        enum tool_kind kind;
    } tools[] = {
        {"Bash", TOOL_SHELL},        {"PowerShell", TOOL_SHELL},  {"Read", TOOL_READ},
        {"NotebookRead", TOOL_READ}, {"Edit", TOOL_EDIT},         {"MultiEdit", TOOL_EDIT},
        {"Write", TOOL_EDIT},        {"NotebookEdit", TOOL_EDIT}, {"Grep", TOOL_SEARCH},
        {"Glob", TOOL_SEARCH},       {"LS", TOOL_SEARCH},         {"WebFetch", TOOL_WEB},
        {"WebSearch", TOOL_WEB},     {"Agent", TOOL_AGENT},       {"Task", TOOL_AGENT},
    };
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        if (str_is(name, tools[i].name))
            return tools[i].kind;
    }
    return str_starts(name, "mcp_") ? TOOL_MCP : TOOL_OTHER;
}

/* `change` is an edit tool's input, or one of MultiEdit's edits. */
static void add_change(struct edits *edits, struct span change)
{
    struct span before, after, content, source;
    SPAN_PICK(change, {"old_string", &before}, {"new_string", &after}, {"content", &content},
              {"new_source", &source});
    if (!span_given(after))
        after = span_given(content) ? content : source;
    struct buf old_text = BUF_INIT;
    struct buf new_text = BUF_INIT;
    span_add_text(&old_text, before, SIZE_MAX);
    span_add_text(&new_text, after, SIZE_MAX);
    if (old_text.len > 0 || new_text.len > 0)
        edits_add_replacement(edits, buf_str(&old_text), buf_str(&new_text));
    buf_release(&old_text);
    buf_release(&new_text);
}

void claude_start_tool(struct record *record, struct span input, struct records *out)
{
    struct tool *tool = &record->tool;
    tool->kind = claude_tool_kind(tool->name);
    if (tool->kind == TOOL_SHELL)
        tool->command = command_text(out, span_get(input, "command"));
    if (tool->kind != TOOL_READ && tool->kind != TOOL_EDIT)
        return;
    struct span path = span_get(input, "file_path");
    if (!span_given(path))
        path = span_get(input, "notebook_path");
    if (span_raw(path).len == 0)
        return;
    struct edits edits = {0};
    edits_add_file(&edits, records_name(out, path, PATH_MAX_BYTES), record->origin.cwd);
    if (tool->kind == TOOL_EDIT) {
        add_change(&edits, input);
        struct span change;
        struct span_cursor changes = span_elements(span_get(input, "edits"));
        while (span_next_element(&changes, &change))
            add_change(&edits, change);
    }
    tool_set_edits(tool, &edits, detail_rank(&record->origin, false), out);
}

static void add_hunk(struct buf *hunks, struct span hunk)
{
    struct span old_start, old_lines, new_start, new_lines, lines, line;
    SPAN_PICK(hunk, {"oldStart", &old_start}, {"oldLines", &old_lines}, {"newStart", &new_start},
              {"newLines", &new_lines}, {"lines", &lines});
    buf_printf(hunks, "@@ -%lld,%lld +%lld,%lld @@\n", (long long)count_of(old_start),
               (long long)count_of(old_lines), (long long)count_of(new_start),
               (long long)count_of(new_lines));
    for (struct span_cursor at = span_elements(lines); span_next_element(&at, &line);) {
        span_add_text(hunks, line, SIZE_MAX);
        buf_add_char(hunks, '\n');
    }
}

/* The hunks that an edit really made, which its input only implies. */
static void read_applied_patch(struct record *record, struct span path, struct span patch,
                               struct records *out)
{
    struct buf hunks = BUF_INIT;
    struct span hunk;
    for (struct span_cursor at = span_elements(patch); span_next_element(&at, &hunk);)
        add_hunk(&hunks, hunk);
    if (hunks.len > 0) {
        struct edits edits = {0};
        edits_add_file(&edits, records_name(out, path, PATH_MAX_BYTES), record->origin.cwd);
        edits_add_hunks(&edits, buf_str(&hunks));
        tool_set_edits(&record->tool, &edits, detail_rank(&record->origin, true), out);
    }
    buf_release(&hunks);
}

void claude_end_tool(struct record *record, const struct claude_result *result, struct records *out)
{
    struct tool *tool = &record->tool;
    struct span interrupted, background, reinterpreted, path, patch;
    SPAN_PICK(result->detail, {"interrupted", &interrupted}, {"backgroundTaskId", &background},
              {"returnCodeInterpretation", &reinterpreted}, {"filePath", &path},
              {"structuredPatch", &patch});
    tool->end_rank = detail_rank(&record->origin, false);
    tool->end_ms = record->origin.time_ms;
    tool->outcome = span_is_true(interrupted) ? OUTCOME_INTERRUPTED : result->outcome;

    struct str output = result->output;
    if (tool->outcome == OUTCOME_FAILED && str_starts(output, EXIT_CODE_PREFIX)) {
        struct str first_line;
        str_split(&output, '\n', &first_line);
        tool->exit_code = leading_number(str_skip(first_line, strlen(EXIT_CODE_PREFIX)));
    } else if (tool->outcome == OUTCOME_OK && result->is_shell && !span_given(background) &&
               !span_given(reinterpreted)) {
        tool->exit_code = KNOWN(0);
    }
    tool_set_output(tool, output, result->is_shell, out);
    tool->result_bytes = KNOWN((int64_t)result->output.len);
    if (span_given(background))
        tool->verdict = VERDICT_UNFINISHED;
    read_applied_patch(record, path, patch, out);
}

static void add_hook_output(struct buf *output, struct span response, struct span error)
{
    struct span stdout_text, stderr_text;
    SPAN_PICK(response, {"stdout", &stdout_text}, {"stderr", &stderr_text});
    add_content_text(output, span_given(error) ? error : response, SIZE_MAX);
    span_add_text(output, stdout_text, SIZE_MAX);
    if (output->len > 0 && span_raw(stderr_text).len > 0)
        buf_add_char(output, '\n');
    span_add_text(output, stderr_text, SIZE_MAX);
}

static int64_t outcome_of_hook(struct str type, bool interrupted)
{
    if (str_is(type, "PostToolUse"))
        return OUTCOME_OK;
    if (str_is(type, "PostToolUseFailure"))
        return interrupted ? OUTCOME_INTERRUPTED : OUTCOME_FAILED;
    return str_is(type, "PermissionDenied") ? OUTCOME_DENIED : OUTCOME_RUNNING;
}

void claude_read_hook(struct span payload, const struct origin *origin, struct event *event,
                      struct records *out)
{
    /* A call without an id gets no row, but the rules still see it. */
    bool is_of_call = event->tool_use_id.len > 0 || str_contains(event->type, "ToolUse");
    if (!is_of_call || event->tool_name.len == 0)
        return;
    struct span input, response, error, interrupted, duration;
    SPAN_PICK(payload, {"tool_input", &input}, {"tool_response", &response}, {"error", &error},
              {"is_interrupt", &interrupted}, {"duration_ms", &duration});
    struct record *record = records_add(out, RECORD_TOOL, origin);
    struct tool *tool = &record->tool;
    tool->id = event->tool_use_id;
    tool->name = event->tool_name;
    claude_start_tool(record, input, out);
    int64_t outcome = outcome_of_hook(event->type, span_is_true(interrupted));
    if (outcome == OUTCOME_RUNNING)
        return;

    struct buf output = BUF_INIT;
    add_hook_output(&output, response, error);
    struct claude_result result = {buf_str(&output), response, outcome, tool->kind == TOOL_SHELL};
    claude_end_tool(record, &result, out);
    tool->duration_ms = maybe_of(duration);
    /* A structured response does not say how much text the model was given. */
    if (output.len == 0)
        tool->result_bytes = (struct maybe){0};
    buf_release(&output);
}
