/* Codex's OTLP. Its log events name a thread but no call; its spans and metrics add nothing. */
#include "codex.h"

bool codex_sent_otlp(const struct otlp_item *item)
{
    static const char *const services[] = {"codex",     "codex_exec",       "codex_cli_rs",
                                           "codex-tui", "codex-app-server", NULL};
    return str_is_any(otlp_text(item->resource, "service.name"), services) ||
           str_starts(item->scope, "codex_") ||
           (item->signal == OTLP_LOGS &&
            str_starts(otlp_text(item->attributes, "event.name"), "codex."));
}

static struct call *add_call(const struct otlp_item *item, const struct origin *origin,
                             struct tokens tokens, struct records *out)
{
    struct hash id = {0};
    otlp_hash(item->attributes, &id);
    hash_add_int(&id, item->time_ns);
    struct call *call = &records_add(out, RECORD_CALL, origin)->call;
    call->id = records_hash(out, id);
    call->model = otlp_name(out, item->attributes, "model");
    codex_set_usage(call, origin->session_id, tokens, MATCH_OTLP);
    return call;
}

static void read_usage(const struct otlp_item *item, const struct origin *origin,
                       struct records *out)
{
    struct otlp_attributes attributes = item->attributes;
    struct tokens tokens = {
        .input = otlp_count(attributes, "input_token_count"),
        .output = otlp_count(attributes, "output_token_count"),
        .reasoning = otlp_count(attributes, "reasoning_token_count"),
        .cache_read = otlp_count(attributes, "cached_token_count"),
        .cache_write = otlp_count(attributes, "cache_write_token_count"),
    };
    if (tokens.input + tokens.output == 0)
        return;
    struct call *call = add_call(item, origin, tokens, out);
    call->status = CALL_OK;
    call->ttft_ms = otlp_maybe(attributes, "ttft_ms");
}

static void read_error(const struct otlp_item *item, const struct origin *origin,
                       struct records *out)
{
    struct otlp_attributes attributes = item->attributes;
    struct call *call = add_call(item, origin, (struct tokens){0}, out);
    call->status = CALL_ERROR;
    call->http_status = otlp_count(attributes, "http.response.status_code");
    call->error = records_copy(out, otlp_text(attributes, "error.message"), ERROR_SUMMARY_MAX);
}

static void read_tool_result(const struct otlp_item *item, const struct origin *origin,
                             struct records *out)
{
    struct otlp_attributes attributes = item->attributes;
    struct str name = codex_tool_name(otlp_text(attributes, "tool_namespace"),
                                      otlp_name(out, attributes, "tool_name"), out);
    if (!codex_is_action(name))
        return;
    struct record *record = records_add(out, RECORD_TOOL, origin);
    struct tool *tool = &record->tool;
    tool->id = otlp_name(out, attributes, "call_id");
    tool->name = name;
    codex_start_tool(record, otlp_text(attributes, "arguments"), out);
    if (!codex_end_tool(record, otlp_text(attributes, "output"), out).known) {
        bool success = true;
        otlp_bool(attributes, "success", &success);
        if (!success && tool->outcome == OUTCOME_OK)
            tool->outcome = OUTCOME_FAILED;
        tool->duration_ms = otlp_maybe(attributes, "duration_ms");
    }
    record->origin.time_ms -= otlp_count(attributes, "duration_ms");
}

void codex_read_otlp(const struct otlp_item *item, struct records *out)
{
    if (item->signal != OTLP_LOGS)
        return;
    struct otlp_attributes attributes = item->attributes;
    struct str event = otlp_text(attributes, "event.name");
    struct origin origin =
        otlp_origin(&codex_agent, item, otlp_name(out, attributes, "conversation.id"));
    bool is_stream_event =
        str_is(event, "codex.sse_event") || str_is(event, "codex.websocket_event");
    bool ends_response =
        is_stream_event && str_is(otlp_text(attributes, "event.kind"), "response.completed");
    bool has_error = otlp_text(attributes, "error.message").len > 0;
    if (has_error && (ends_response || str_is(event, "codex.api_request")))
        read_error(item, &origin, out);
    else if (ends_response)
        read_usage(item, &origin, out);
    else if (str_is(event, "codex.tool_result"))
        read_tool_result(item, &origin, out);
}
