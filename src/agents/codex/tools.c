/* Codex's tools, as its rollouts, hooks and OTLP all describe them. */
#include "codex.h"

/* The lines about a command that stand before its output fit in this many bytes. */
#define OUTPUT_HEADER_MAX 65536

struct str codex_tool_name(struct str space, struct str name, struct records *out)
{
    if (!str_starts(space, "mcp__"))
        return name;
    const char *joint = str_ends(space, "__") ? "" : "__";
    return arena_printf(&out->arena, "%.*s%s%.*s", STR_ARG(space), joint, STR_ARG(name));
}

bool codex_is_action(struct str name)
{
    return !str_is(name, "exec") && !str_is(name, "wait") && !str_is(name, "write_stdin");
}

static int64_t kind_of(struct str name)
{
    static const char *const shells[] = {"Bash",          "exec_command",   "shell", "local_shell",
                                         "shell_command", "container.exec", NULL};
    if (str_is_any(name, shells))
        return TOOL_SHELL;
    if (str_is(name, "apply_patch"))
        return TOOL_EDIT;
    if (str_is(name, "read_file") || str_is(name, "view_image"))
        return TOOL_READ;
    if (str_is(name, "grep_files") || str_is(name, "list_dir"))
        return TOOL_SEARCH;
    if (str_is(name, "web_search"))
        return TOOL_WEB;
    if (str_starts(name, "mcp__"))
        return TOOL_MCP;
    return str_ends(name, "_agent") || str_ends(name, "send_input") ? TOOL_AGENT : TOOL_OTHER;
}

static void read_patch(struct record *record, struct str input, struct span wrapped,
                       struct records *out)
{
    struct buf unwrapped = BUF_INIT;
    span_add_text(&unwrapped, wrapped, SIZE_MAX);
    struct edits edits = {0};
    edits_add_apply_patch(&edits, str_or(buf_str(&unwrapped), input), record->origin.cwd);
    tool_set_edits(&record->tool, &edits, detail_rank(&record->origin, false), out);
    buf_release(&unwrapped);
}

void codex_start_tool(struct record *record, struct str input, struct records *out)
{
    struct tool *tool = &record->tool;
    tool->kind = kind_of(tool->name);
    struct span arguments, cmd, command, patch, path;
    (void)span_parse(input, &arguments, NULL);
    SPAN_PICK(arguments, {"cmd", &cmd}, {"command", &command}, {"input", &patch}, {"path", &path});
    if (tool->kind == TOOL_SHELL) {
        tool->command = command_text(out, span_given(cmd) ? cmd : command);
    } else if (tool->kind == TOOL_EDIT) {
        read_patch(record, input, span_given(patch) ? patch : command, out);
    } else if (tool->kind == TOOL_READ && span_raw(path).len > 0) {
        struct edits read = {0};
        edits_add_file(&read, records_name(out, path, PATH_MAX_BYTES), record->origin.cwd);
        tool_set_edits(tool, &read, 0, out);
    }
}

/* The number after `label`, where that starts a line of the header. */
static struct maybe header_number(struct str header, const char *label)
{
    struct str line, number;
    while (str_split(&header, '\n', &line)) {
        if (str_starts(line, label) && str_after(line, label, &number))
            return leading_number(number);
    }
    return (struct maybe){0};
}

/* Early releases gave {"output": ..., "metadata": {"exit_code": ...}}. */
static bool read_json_output(struct str text, struct tool *tool, struct buf *output)
{
    struct span json;
    if (!str_starts(text, "{\"output\":") || span_parse(text, &json, NULL) < 0)
        return false;
    tool->exit_code = maybe_of(span_get(span_get(json, "metadata"), "exit_code"));
    span_add_text(output, span_get(json, "output"), SIZE_MAX);
    return true;
}

static int64_t outcome_of(const struct tool *tool, struct str text)
{
    if (tool->exit_code.known)
        return tool->exit_code.value == 0 ? OUTCOME_OK : OUTCOME_FAILED;
    struct str opening = str_head(text, 100);
    if (str_contains(opening, "rejected by user"))
        return OUTCOME_DENIED;
    if (str_contains(opening, "aborted by user") || str_is(text, "aborted"))
        return OUTCOME_INTERRUPTED;
    bool failed = str_starts(text, "apply_patch verification failed") ||
                  str_starts(text, "exec_command failed") || str_starts(text, "failed to ") ||
                  str_starts(text, "unsupported call") || str_starts(text, "execution error");
    return failed ? OUTCOME_FAILED : OUTCOME_OK;
}

struct maybe codex_end_tool(struct record *record, struct str output, struct records *out)
{
    struct tool *tool = &record->tool;
    struct buf unwrapped = BUF_INIT;
    struct str body = output;
    if (read_json_output(output, tool, &unwrapped)) {
        body = buf_str(&unwrapped);
    } else if (str_after(str_head(output, OUTPUT_HEADER_MAX), "\nOutput:\n", &body)) {
        struct str header = str_head(output, (size_t)(body.ptr - output.ptr));
        body = str_skip(output, header.len);
        struct maybe process = header_number(header, "Process running with session ID ");
        if (process.known)
            return process;
        tool->exit_code = header_number(header, "Process exited with code ");
        if (!tool->exit_code.known)
            tool->exit_code = header_number(header, "Exit code: ");
    }
    tool->end_rank = detail_rank(&record->origin, false);
    tool->end_ms = record->origin.time_ms;
    tool->outcome = outcome_of(tool, output);
    tool_set_output(tool, body, tool->kind == TOOL_SHELL, out);
    buf_release(&unwrapped);
    return (struct maybe){0};
}
