/* What Codex's hooks say about calls, tools and subagents. */
#include "codex.h"

static void read_model_request(struct span payload, const struct origin *origin,
                               const struct event *event, struct records *out)
{
    struct span kind, request_id, attempt, thread_id, model, status, error, usage, response_id;
    SPAN_PICK(payload, {"kind", &kind}, {"request_id", &request_id}, {"attempt_number", &attempt},
              {"thread_id", &thread_id}, {"model", &model}, {"status", &status}, {"error", &error},
              {"token_usage", &usage}, {"response_id", &response_id});
    bool has_usage = span_type(usage) == SPAN_OBJECT;
    if (!has_usage && span_is(status, "completed"))
        return;
    struct call *call = &records_add(out, RECORD_CALL, origin)->call;
    call->id = records_name(out, response_id, ID_MAX);
    if (call->id.len == 0) {
        struct str request = str_or(records_name(out, request_id, ID_MAX), event->id);
        call->id =
            arena_printf(&out->arena, "%.*s:%lld", STR_ARG(request), (long long)count_of(attempt));
    }
    call->model = records_name(out, model, NAME_MAX_BYTES);
    call->error = records_text(out, error, ERROR_SUMMARY_MAX);
    if (has_usage)
        call->status = CALL_OK;
    else
        call->status = span_is(status, "cancelled") ? CALL_CANCELLED : CALL_ERROR;
    if (str_ends(span_raw(kind), "compaction"))
        call->purpose = STR("compaction");
    struct str thread = str_or(origin->agent_id, origin->session_id);
    codex_set_usage(call, str_or(records_name(out, thread_id, ID_MAX), thread), codex_tokens(usage),
                    MATCH_IDENTIFIED);
}

static void read_tool(struct span payload, const struct origin *origin, const struct event *event,
                      struct records *out)
{
    struct span input, response;
    SPAN_PICK(payload, {"tool_input", &input}, {"tool_response", &response});
    struct record *record = records_add(out, RECORD_TOOL, origin);
    struct tool *tool = &record->tool;
    tool->id = event->tool_use_id;
    tool->name = event->tool_name;
    codex_start_tool(record, span_source(input), out);
    if (str_is(event->type, "PreToolUse"))
        return;

    /* The output is bare, and says nothing of how the command ended. */
    struct buf output = BUF_INIT;
    struct span content = span_get(response, "content");
    add_content_text(&output, span_given(content) ? content : response, SIZE_MAX);
    tool->end_rank = detail_rank(origin, false);
    tool->end_ms = origin->time_ms;
    tool->outcome = str_is(event->type, "PostToolUse") ? OUTCOME_OK : OUTCOME_FAILED;
    tool_set_output(tool, buf_str(&output), tool->kind == TOOL_SHELL, out);
    buf_release(&output);
}

void codex_read_hook(struct span payload, const struct origin *origin, struct event *event,
                     struct records *out)
{
    event->conversation_id = str_or(origin->agent_id, origin->session_id);
    if (origin->agent_id.len > 0)
        records_add(out, RECORD_ACTIVITY, origin)->activity.thread_id = origin->agent_id;
    if (str_is(event->type, "PostModelRequest")) {
        read_model_request(payload, origin, event, out);
    } else if (str_starts(event->type, "Subagent")) {
        event->subject = codex_subject(event->type, origin->agent_id, out);
    } else if (str_contains(event->type, "ToolUse") && event->tool_use_id.len > 0) {
        event->subject = codex_subject(event->type, event->tool_use_id, out);
        read_tool(payload, origin, event, out);
    }
}
