/* Claude Code's OTLP. The log event api_request is the complete source of its calls. Its spans
 * repeat them and add nothing; its token counter matters only where the logs are not exported. */
#include "claude_code.h"

#include <math.h>
#include <string.h>

#define EVENT_PREFIX "claude_code."

bool claude_sent_otlp(const struct otlp_item *item)
{
    return str_starts(item->scope, "com.anthropic.claude_code") ||
           str_starts(item->name, EVENT_PREFIX) || str_starts(item->body, EVENT_PREFIX) ||
           str_is(otlp_text(item->resource, "service.name"), "claude-code");
}

/* The model's id, without the "[1m]" that asks for a larger window. */
static struct str model_of(struct otlp_attributes attributes, struct records *out)
{
    struct str name = otlp_name(out, attributes, "model");
    struct str id = name;
    str_split(&name, '[', &id);
    return id;
}

static struct call *add_call(const struct otlp_item *item, const struct origin *origin,
                             struct records *out)
{
    struct otlp_attributes attributes = item->attributes;
    struct call *call = &records_add(out, RECORD_CALL, origin)->call;
    call->request_id = otlp_name(out, attributes, "request_id");
    if (call->request_id.len == 0) {
        struct hash id = {0};
        otlp_hash(attributes, &id);
        hash_add_int(&id, item->time_ns);
        call->id = records_hash(out, id);
    }
    call->model = model_of(attributes, out);
    call->purpose = claude_purpose(otlp_name(out, attributes, "query_source"));
    call->duration_ms = otlp_maybe(attributes, "duration_ms");
    return call;
}

static void read_request(const struct otlp_item *item, const struct origin *origin,
                         struct records *out)
{
    struct otlp_attributes attributes = item->attributes;
    struct call *call = add_call(item, origin, out);
    struct str ending = otlp_text(attributes, "request_status");
    bool was_cut = str_is(ending, "failed") || str_is(ending, "cancelled");
    call->status = was_cut ? CALL_INCOMPLETE : CALL_OK;
    call->tokens = (struct tokens){
        .input = otlp_count(attributes, "input_tokens"),
        .output = otlp_count(attributes, "output_tokens"),
        .cache_read = otlp_count(attributes, "cache_read_tokens"),
        .cache_write = otlp_count(attributes, "cache_creation_tokens"),
    };
    call->cache_write_long = otlp_count(attributes, "cache_creation_1h_tokens");
    call->context_window = otlp_count(attributes, "context_window_size");
    call->ttft_ms = otlp_maybe(attributes, "ttft_ms");
    call->speed = str_is(otlp_text(attributes, "speed"), "fast") ? STR("fast") : STR_EMPTY;
    double amount;
    if (otlp_double(attributes, "cost_usd", &amount))
        call->reported_cost = cost_of(amount);
    else if (otlp_double(attributes, "cost_usd_micros", &amount))
        call->reported_cost = cost_of(amount / 1e6);
    claude_allow_match(call, origin);
}

static void read_error(const struct otlp_item *item, const struct origin *origin,
                       struct records *out)
{
    struct call *call = add_call(item, origin, out);
    call->status = CALL_ERROR;
    call->http_status = otlp_count(item->attributes, "status_code");
    call->error = records_copy(out, otlp_text(item->attributes, "error"), ERROR_SUMMARY_MAX);
}

static struct record *add_tool(const struct otlp_item *item, const struct origin *origin,
                               int64_t outcome, struct records *out)
{
    struct record *record = records_add(out, RECORD_TOOL, origin);
    struct tool *tool = &record->tool;
    tool->id = otlp_name(out, item->attributes, "tool_use_id");
    tool->name = otlp_name(out, item->attributes, "tool_name");
    tool->kind = claude_tool_kind(tool->name);
    tool->outcome = outcome;
    tool->end_rank = detail_rank(origin, false);
    tool->end_ms = origin->time_ms;
    return record;
}

static void read_tool_result(const struct otlp_item *item, const struct origin *origin,
                             struct records *out)
{
    bool success = true;
    otlp_bool(item->attributes, "success", &success);
    struct record *record = add_tool(item, origin, success ? OUTCOME_OK : OUTCOME_FAILED, out);
    record->tool.duration_ms = otlp_maybe(item->attributes, "duration_ms");
    record->tool.result_bytes = otlp_maybe(item->attributes, "tool_result_size_bytes");
    record->origin.time_ms -= otlp_count(item->attributes, "duration_ms");
}

static void read_log(const struct otlp_item *item, const struct origin *origin, struct records *out)
{
    struct str event = str_or(otlp_text(item->attributes, "event.name"), item->name);
    event = str_or(event, item->body);
    if (str_starts(event, EVENT_PREFIX))
        event = str_skip(event, strlen(EVENT_PREFIX));
    if (str_is(event, "api_request"))
        read_request(item, origin, out);
    else if (str_is(event, "api_error"))
        read_error(item, origin, out);
    else if (str_is(event, "tool_result"))
        read_tool_result(item, origin, out);
    else if (str_is(event, "tool_decision") &&
             str_is(otlp_text(item->attributes, "decision"), "reject"))
        add_tool(item, origin, OUTCOME_DENIED, out);
}

static int64_t *bucket_named(struct tokens *tokens, struct str type)
{
    if (str_is(type, "input"))
        return &tokens->input;
    if (str_is(type, "output"))
        return &tokens->output;
    if (str_is(type, "cacheRead"))
        return &tokens->cache_read;
    return str_is(type, "cacheCreation") ? &tokens->cache_write : NULL;
}

static void read_counter(const struct otlp_item *item, const struct origin *origin,
                         struct records *out)
{
    struct counter counter = {0};
    int64_t *bucket = bucket_named(&counter.tokens, otlp_text(item->attributes, "type"));
    /* Without a session, a point cannot be told apart from the calls it repeats. */
    if (!bucket || origin->session_id.len == 0 || !(item->value > 0 && item->value < 1e12))
        return;
    *bucket = llround(item->value);
    counter.model = model_of(item->attributes, out);
    otlp_hash(item->attributes, &counter.point);
    hash_add_int(&counter.point, item->start_ns);
    if (!item->cumulative)
        hash_add_int(&counter.point, item->time_ns);
    records_add(out, RECORD_COUNTER, origin)->counter = counter;
}

void claude_read_otlp(const struct otlp_item *item, struct records *out)
{
    bool is_counter = item->signal == OTLP_METRICS && str_is(item->name, "claude_code.token.usage");
    if (item->signal != OTLP_LOGS && !is_counter)
        return;
    struct str session_id = str_or(otlp_name(out, item->attributes, "session.id"),
                                   otlp_name(out, item->resource, "session.id"));
    struct origin origin = otlp_origin(&claude_code_agent, item, session_id);
    origin.agent_id = otlp_name(out, item->attributes, "agent_id");
    if (is_counter)
        read_counter(item, &origin, out);
    else
        read_log(item, &origin, out);
}
