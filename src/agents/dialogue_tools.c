/* A tool call's start and end, from the names that agents commonly use. */
#include "dialogue.h"

#include <string.h>

/* An agent's own lines after a command's output fit in this many bytes. */
#define TRAILER_MAX 1024

int64_t tool_kind_of(struct str name)
{
    static const char *const names[] = {
        [TOOL_READ] = "read view read_file read_many_files",
        [TOOL_EDIT] = "edit multiedit write create replace write_file edit_file patch apply_patch "
                      "str_replace str_replace_editor insert",
        [TOOL_SHELL] = "bash shell exec powershell run_shell_command",
        [TOOL_SEARCH] = "grep glob rg ls list find grep_search search_file_content list_directory "
                        "codesearch",
        [TOOL_WEB] = "webfetch websearch web_fetch web_search google_web_search browser",
        [TOOL_AGENT] = "task subagent invoke_agent delegate_to_agent sessions_spawn",
    };
    for (int64_t kind = TOOL_READ; kind < (int64_t)COUNT_OF(names); kind++) {
        struct str word;
        for (struct str rest = str_of(names[kind]); str_split(&rest, ' ', &word);) {
            if (str_equal(word, name))
                return kind;
        }
    }
    return str_starts(name, "mcp_") ? TOOL_MCP : TOOL_OTHER;
}

struct str dialogue_tool_id(const struct dialogue *dialogue, struct str id)
{
    if (!tool_id_is_numbered(id))
        return id;
    struct hash unique = {0};
    hash_add(&unique, str_or(dialogue->origin.agent_id, dialogue->origin.session_id));
    hash_add(&unique, id);
    return records_hash(dialogue->out, unique);
}

/* `names` ends with NULL. */
static struct span first_given(struct span object, const char *const names[])
{
    for (size_t i = 0; names[i]; i++) {
        struct span value = span_get(object, names[i]);
        if (span_given(value))
            return value;
    }
    return (struct span){0};
}

static void add_change(struct edits *edits, struct span change)
{
    static const char *const before[] = {"old_string", "oldString", "old_str", "oldText", NULL};
    static const char *const after[] = {"new_string", "newString", "new_str", "newText",
                                        "content",    "file_text", NULL};
    struct buf old_text = BUF_INIT, new_text = BUF_INIT;
    span_add_text(&old_text, first_given(change, before), SIZE_MAX);
    span_add_text(&new_text, first_given(change, after), SIZE_MAX);
    edits_add_replacement(edits, buf_str(&old_text), buf_str(&new_text));
    buf_release(&old_text);
    buf_release(&new_text);
}

static void add_patch(struct edits *edits, struct span input, struct str cwd)
{
    static const char *const names[] = {"patchText", "patch", "input", NULL};
    struct buf patch = BUF_INIT;
    span_add_text(&patch, span_type(input) == SPAN_STRING ? input : first_given(input, names),
                  SIZE_MAX);
    edits_add_apply_patch(edits, buf_str(&patch), cwd);
    buf_release(&patch);
}

static void read_files(struct record *record, struct span input, struct records *out)
{
    static const char *const names[] = {"path", "file_path", "filePath", "absolute_path", NULL};
    struct str path = records_name(out, first_given(input, names), PATH_MAX_BYTES);
    struct edits edits = {0};
    edits_add_file(&edits, path, record->origin.cwd);
    if (record->tool.kind == TOOL_EDIT && path.len == 0) {
        add_patch(&edits, input, record->origin.cwd);
    } else if (record->tool.kind == TOOL_EDIT) {
        add_change(&edits, input);
        struct span change;
        struct span_cursor changes = span_elements(span_get(input, "edits"));
        while (span_next_element(&changes, &change))
            add_change(&edits, change);
    }
    tool_set_edits(&record->tool, &edits, detail_rank(&record->origin, false), out);
}

static bool has_text(const struct dialogue *dialogue)
{
    return dialogue->origin.rank != RANK_OTLP || dialogue->is_retold;
}

void dialogue_tool_start(struct dialogue *dialogue, const struct tool_start *start)
{
    struct records *out = dialogue->out;
    if (dialogue->numbers_only || start->id.len == 0)
        return;
    struct record *record = records_add(out, RECORD_TOOL, &dialogue->origin);
    struct tool *tool = &record->tool;
    struct span command = span_get(start->input, "command");
    tool->id = start->id;
    tool->name = start->name;
    tool->kind = start->kind ? start->kind : tool_kind_of(start->name);
    /* One tool that both shows and edits files. */
    if (tool->kind == TOOL_EDIT && span_is(command, "view"))
        tool->kind = TOOL_READ;
    if (tool->kind == TOOL_SHELL)
        tool->command = command_text(out, command);
    if (tool->kind == TOOL_READ || tool->kind == TOOL_EDIT)
        read_files(record, start->input, out);
    if (!has_text(dialogue))
        return;

    struct message *message = dialogue_message(dialogue, MESSAGE_TOOL_USE, start->id);
    message->content = records_json(out, start->input, TOOL_INPUT_MAX);
    message->tool_name = start->name;
    struct event *event = dialogue_event(dialogue, "PreToolUse", start->id);
    event->tool_use_id = start->id;
    event->tool_input = message->content;
}

static void read_diff(struct record *record, const struct tool_end *end, struct records *out)
{
    struct buf diff = BUF_INIT;
    span_add_text(&diff, end->diff, SIZE_MAX);
    /* What stands before the first hunk only names the file, in each agent's own way. */
    struct str hunks;
    if (str_after(buf_str(&diff), "\n@@", &hunks)) {
        struct edits edits = {0};
        edits_add_file(&edits, end->edited_path, record->origin.cwd);
        edits_add_hunks(&edits, str_skip(buf_str(&diff), diff.len - hunks.len - strlen("@@")));
        tool_set_edits(&record->tool, &edits, detail_rank(&record->origin, true), out);
    }
    buf_release(&diff);
}

void dialogue_tool_end(struct dialogue *dialogue, const struct tool_end *end)
{
    struct records *out = dialogue->out;
    if (dialogue->numbers_only || end->id.len == 0)
        return;
    struct record *record = records_add(out, RECORD_TOOL, &dialogue->origin);
    struct tool *tool = &record->tool;
    tool->id = end->id;
    tool->end_rank = detail_rank(&record->origin, false);
    tool->end_ms = record->origin.time_ms;
    tool->exit_code = end->exit_code;
    tool->duration_ms = end->duration_ms;
    tool->outcome = end->outcome;
    if (end->outcome == OUTCOME_OK && end->exit_code.known && end->exit_code.value != 0)
        tool->outcome = OUTCOME_FAILED;
    tool_set_output(tool, str_or(end->printed, end->output), end->kind == TOOL_SHELL, out);
    tool->result_bytes = (struct maybe){has_text(dialogue), (int64_t)end->output.len};
    if (end->edited_path.len > 0 && tool->outcome == OUTCOME_OK)
        read_diff(record, end, out);
    if (!has_text(dialogue))
        return;

    struct message *message = dialogue_message(dialogue, MESSAGE_TOOL_RESULT, end->id);
    message->content = records_copy(out, end->output, TOOL_RESULT_MAX);
    message->failed = tool->outcome != OUTCOME_OK;
    struct event *event =
        dialogue_event(dialogue, message->failed ? "PostToolUseFailure" : "PostToolUse", end->id);
    event->tool_use_id = end->id;
    event->tool_result = message->content;
}

struct maybe take_exit_code(struct str *output, const char *label)
{
    struct maybe code = {0};
    size_t line_start = output->len;
    struct str rest = str_skip(*output, output->len > TRAILER_MAX ? output->len - TRAILER_MAX : 0);
    while (str_after(rest, label, &rest)) {
        if (leading_number(rest).known) {
            code = leading_number(rest);
            line_start = output->len - rest.len;
        }
    }
    while (code.known && line_start > 0 && output->ptr[line_start - 1] != '\n')
        line_start--;
    output->len = line_start;
    return code;
}
