#include "pi.h"

/* OpenClaw reaches most tools through this one. */
#define WRAPPER "tool_call"

void pi_read_tool_call(struct dialogue *dialogue, struct span block, bool was_cut)
{
    struct span id, name, input;
    SPAN_PICK(block, {"id", &id}, {"name", &name}, {"arguments", &input});
    if (!span_given(input))
        input = span_get(block, "input");
    bool is_wrapped = span_is(name, WRAPPER) && span_given(span_get(input, "id"));
    struct tool_start start = {
        .id = dialogue_tool_id(dialogue, records_name(dialogue->out, id, ID_MAX)),
        .name =
            records_name(dialogue->out, is_wrapped ? span_get(input, "id") : name, NAME_MAX_BYTES),
        .input = is_wrapped ? span_get(input, "args") : input,
    };
    /* A wrapped tool may be named in full, as "openclaw:core:read". */
    if (is_wrapped && str_starts(start.name, "mcp:"))
        start.kind = TOOL_MCP;
    else if (is_wrapped)
        str_after(start.name, "openclaw:core:", &start.name);
    dialogue_tool_start(dialogue, &start);
    /* The calls of a reply that was cut are never run. */
    if (was_cut)
        dialogue_tool_end(dialogue, &(struct tool_end){start.id, .outcome = OUTCOME_INTERRUPTED});
}

static struct str path_in_diff(struct span diff, struct records *out)
{
    struct str rest, path = STR_EMPTY;
    if (str_after(records_name(out, diff, (size_t)2 * PATH_MAX_BYTES), "\n+++ ", &rest))
        str_split(&rest, '\n', &path);
    return path;
}

static void read_exit(struct tool_end *end, struct span details)
{
    struct span status = span_get(details, "status");
    end->printed = end->output;
    bool has_code = end->exit_code.known;
    if (has_code ? end->exit_code.value != 0 : end->outcome != OUTCOME_OK) {
        struct maybe printed_code = take_exit_code(&end->printed, "Command exited with code ");
        end->exit_code = has_code ? end->exit_code : printed_code;
    } else if (!has_code && !span_given(status)) {
        end->exit_code = KNOWN(0);
    }
    if (end->outcome != OUTCOME_OK && str_ends(str_trim(end->output), "Command aborted"))
        end->outcome = OUTCOME_INTERRUPTED;
    else if (span_is(status, "failed"))
        end->outcome = OUTCOME_FAILED;
}

void pi_read_tool_result(struct dialogue *dialogue, struct span message)
{
    if (dialogue->numbers_only)
        return;
    struct records *out = dialogue->out;
    struct span id, name, content, details, is_error;
    SPAN_PICK(message, {"toolCallId", &id}, {"toolName", &name}, {"content", &content},
              {"details", &details}, {"isError", &is_error});
    bool failed = span_is_true(is_error);
    struct span inner = span_get(details, "result");
    if (span_is(name, WRAPPER) && span_given(span_get(inner, "content"))) {
        name = span_get(span_get(details, "tool"), "name");
        SPAN_PICK(inner, {"content", &content}, {"details", &details}, {"isError", &is_error});
        failed = failed || span_is_true(is_error) || span_is(span_get(details, "status"), "error");
    }
    struct buf output = BUF_INIT;
    add_content_text(&output, content, SIZE_MAX);
    struct tool_end end = {
        .id = dialogue_tool_id(dialogue, records_name(out, id, ID_MAX)),
        .kind = tool_kind_of(span_raw(name)),
        .outcome = failed ? OUTCOME_FAILED : OUTCOME_OK,
        .output = buf_str(&output),
        .duration_ms = maybe_of(span_get(details, "durationMs")),
        .diff = span_get(details, "patch"),
    };
    if (end.kind == TOOL_SHELL) {
        end.exit_code = maybe_of(span_get(details, "exitCode"));
        read_exit(&end, details);
    } else if (failed) {
        end.printed = records_text(out, span_get(details, "error"), TOOL_RESULT_MAX);
    } else if (span_is(name, "edit")) {
        end.edited_path = path_in_diff(end.diff, out);
    }
    dialogue_tool_end(dialogue, &end);
    buf_release(&output);
}

void pi_read_own_command(struct dialogue *dialogue, struct span message, struct span entry_id)
{
    struct records *out = dialogue->out;
    struct span output, exit_code, cancelled;
    SPAN_PICK(message, {"output", &output}, {"exitCode", &exit_code}, {"cancelled", &cancelled});
    struct str suffix =
        str_or(records_name(out, entry_id, NAME_MAX_BYTES), records_hash(out, dialogue->entry));
    struct tool_start start = {arena_printf(&out->arena, "bash-%.*s", STR_ARG(suffix)),
                               STR("bash")};
    struct buf input = BUF_INIT;
    buf_add_cstr(&input, "{\"command\":");
    buf_add_str(&input, span_source(span_get(message, "command")));
    buf_add_char(&input, '}');
    (void)span_parse(arena_take(&out->arena, &input), &start.input, NULL);
    dialogue_tool_start(dialogue, &start);
    const struct tool_end end = {
        .id = start.id,
        .kind = TOOL_SHELL,
        .outcome = span_is_true(cancelled) ? OUTCOME_INTERRUPTED : OUTCOME_OK,
        .output = span_text(&out->arena, output),
        .exit_code = maybe_of(exit_code),
    };
    dialogue_tool_end(dialogue, &end);
}
