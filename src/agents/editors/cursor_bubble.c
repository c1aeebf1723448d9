/* One message of Cursor's editor: a prompt, or a thought, a text or a tool call of the reply. */
#include "cursor.h"

enum bubble_type {
    BUBBLE_PROMPT = 1,
    BUBBLE_REPLY = 2,
};

struct str cursor_model(struct records *out, struct span name)
{
    return span_is(name, "default") ? STR("auto") : records_name(out, name, NAME_MAX_BYTES);
}

static int64_t outcome_of(struct span tool, struct span result)
{
    struct span status = span_get(tool, "status");
    struct span detail = chat_get(tool, "additionalData.status");
    if (span_is_true(span_get(result, "rejected")) ||
        span_is(span_get(tool, "userDecision"), "rejected"))
        return OUTCOME_DENIED;
    if (span_is(status, "cancelled") || span_is(detail, "cancelled"))
        return OUTCOME_INTERRUPTED;
    if (span_is(status, "error") || span_is(detail, "error"))
        return OUTCOME_FAILED;
    return span_is(status, "completed") ? OUTCOME_OK : OUTCOME_RUNNING;
}

static struct span diff_of(struct records *out, struct span result)
{
    struct buf diff = BUF_INIT;
    struct span chunk, chunks = chat_get(result, "diff.chunks");
    for (struct span_cursor at = span_elements(chunks); span_next_element(&at, &chunk);) {
        buf_add_cstr(&diff, str_ends(buf_str(&diff), "\n") ? "@@\n" : "\n@@\n");
        span_add_text(&diff, span_get(chunk, "diffString"), SIZE_MAX);
    }
    struct span quoted = chat_quote(out, buf_str(&diff));
    buf_release(&diff);
    return quoted;
}

/* Returns whether it has ended. */
static bool read_tool(struct dialogue *dialogue, struct span bubble, struct span tool)
{
    struct records *out = dialogue->out;
    struct span input = chat_unquote(out, span_get(tool, "rawArgs"));
    struct span params = chat_unquote(out, span_get(tool, "params"));
    if (!span_given(input) || span_is(input, "") || str_is(span_source(input), "{}"))
        input = params;
    const struct tool_start start = {
        str_or(records_name(out, span_get(tool, "toolCallId"), ID_MAX),
               records_hash(out, dialogue->entry)),
        records_name(out, span_get(tool, "name"), NAME_MAX_BYTES),
        input,
    };
    struct span result = chat_unquote(out, chat_first(tool, "result error"));
    struct tool_end end = {.id = start.id, .outcome = outcome_of(tool, result)};
    /* Arguments that are still being written would be kept as they are. */
    if (end.outcome == OUTCOME_RUNNING && span_type(input) != SPAN_OBJECT)
        return false;
    struct str path = chat_path(out, span_get(params, "relativeWorkspacePath"));
    end.kind = chat_tool_start(dialogue, start, path);
    if (end.outcome == OUTCOME_RUNNING)
        return false;

    struct span text = chat_first(result, "output contents modelVisibleErrorMessage");
    text = span_type(text) == SPAN_STRING ? text : result;
    end.output = span_type(text) == SPAN_STRING ? chat_text(out, text) : span_source(text);
    end.exit_code = maybe_of(chat_first(result, "exitCodeV2 exitCode"));
    end.edited_path = str_or(path, chat_path(out, chat_first(input, "target_file file_path path")));
    end.diff = diff_of(out, result);
    int64_t started_ms, ended_ms;
    if (time_of_number(span_int_or(span_get(bubble, "startedAtMs"), 0), &started_ms) &&
        time_of_number(span_int_or(span_get(bubble, "completedAtMs"), 0), &ended_ms))
        end.duration_ms = (struct maybe){ended_ms >= started_ms, ended_ms - started_ms};
    chat_tool_end(dialogue, end, false);
    return true;
}

/* Nothing tells a turn's calls apart, and at most its last bubble has counts: it is one call. */
static void read_call(struct dialogue turn, struct span bubble, struct str turn_id)
{
    struct span counts = span_get(bubble, "tokenCount");
    hash_add(&turn.entry, turn_id);
    const struct tokens tokens = {count_of(span_get(counts, "inputTokens")),
                                  count_of(span_get(counts, "outputTokens"))};
    dialogue_call(&turn, chat_call(&turn, tokens));
}

void cursor_read_bubble(const struct dialogue *chat, struct span bubble, struct str id,
                        struct str turn_id, int64_t place)
{
    struct span type, text, thinking, created, model, tool;
    SPAN_PICK(bubble, {"type", &type}, {"text", &text}, {"thinking", &thinking},
              {"createdAt", &created}, {"modelInfo", &model}, {"toolFormerData", &tool});
    struct dialogue dialogue = *chat;
    if (!chat_time(span_source(created), &dialogue.origin.time_ms))
        dialogue.origin.time_ms += place * CHAT_STEP_MS;
    dialogue.model = str_or(cursor_model(chat->out, span_get(model, "modelName")), chat->model);
    bool is_reply = span_int_or(type, 0) == BUBBLE_REPLY;
    if (is_reply)
        read_call(dialogue, bubble, turn_id);
    hash_add(&dialogue.entry, id);
    if (span_int_or(type, 0) == BUBBLE_PROMPT)
        dialogue_prompt(&dialogue, text, !span_is_true(span_get(bubble, "isSimulatedMsg")));
    if (!is_reply || dialogue.numbers_only)
        return;
    struct dialogue part = chat_part(&dialogue, 0);
    dialogue_say(&part, MESSAGE_THINKING, span_get(thinking, "text"));
    part = chat_part(&dialogue, 1);
    dialogue_say(&part, MESSAGE_ASSISTANT, text);
    part = chat_part(&dialogue, 2);
    if (span_given(span_get(tool, "name")))
        dialogue_state(&part, read_tool(&part, bubble, tool) ? SESSION_IDLE : SESSION_RUNNING);
    else if (span_raw(text).len > 0)
        dialogue_state(&part, SESSION_IDLE);
}
