/* Any other sender of spans in OpenTelemetry's GenAI conventions. */
#include "decode.h"

#include "tma1/base/clock.h"

/* The conventions have renamed these over time; each list ends with NULL. */
static const char *const input_keys[] = {"gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens",
                                         NULL};
static const char *const output_keys[] = {"gen_ai.usage.output_tokens",
                                          "gen_ai.usage.completion_tokens", NULL};
static const char *const reasoning_keys[] = {"gen_ai.usage.reasoning.output_tokens",
                                             "gen_ai.usage.reasoning_tokens", NULL};
static const char *const cache_read_keys[] = {"gen_ai.usage.cache_read.input_tokens",
                                              "gen_ai.usage.cache_read_input_tokens",
                                              "gen_ai.usage.input_tokens.cached", NULL};
static const char *const cache_write_keys[] = {"gen_ai.usage.cache_write.input_tokens",
                                               "gen_ai.usage.cache_creation.input_tokens",
                                               "gen_ai.usage.cache_creation_input_tokens", NULL};

/* Spans of these operations enclose model calls, and repeat their sums. */
static const char *const enclosing_operations[] = {
    "invoke_agent", "create_agent", "invoke_workflow", "execute_tool",
    "agent_call",   "tool_call",    "retrieval",       NULL,
};

/* Sets `*count` from the first key that is present. */
static bool read_count(struct otlp_attributes attributes, const char *const keys[], int64_t *count)
{
    for (size_t i = 0; keys[i]; i++) {
        if (otlp_maybe(attributes, keys[i]).known) {
            *count = otlp_count(attributes, keys[i]);
            return true;
        }
    }
    return false;
}

static bool read_tokens(struct otlp_attributes attributes, struct tokens *tokens)
{
    bool has_input = read_count(attributes, input_keys, &tokens->input);
    bool has_output = read_count(attributes, output_keys, &tokens->output);
    read_count(attributes, reasoning_keys, &tokens->reasoning);
    read_count(attributes, cache_read_keys, &tokens->cache_read);
    read_count(attributes, cache_write_keys, &tokens->cache_write);
    tokens_exclude_cache(tokens);
    return has_input || has_output;
}

static struct str hex_of(struct str bytes, struct records *out)
{
    for (size_t i = 0; i < bytes.len && i < 32; i++)
        buf_printf(&out->scratch, "%02x", (unsigned char)bytes.ptr[i]);
    struct str hex = arena_copy(&out->arena, buf_str(&out->scratch));
    buf_clear(&out->scratch);
    return hex;
}

static struct str session_of(const struct otlp_item *span, struct records *out)
{
    struct str id = otlp_name(out, span->attributes, "gen_ai.conversation.id");
    id = str_or(id, otlp_name(out, span->attributes, "session.id"));
    id = str_or(id, otlp_name(out, span->resource, "session.id"));
    return str_or(id, hex_of(span->trace_id, out));
}

static struct str id_of(const struct otlp_item *span, struct records *out)
{
    struct hash id = {0};
    hash_add(&id, span->trace_id);
    hash_add(&id, span->span_id);
    hash_add_int(&id, span->start_ns);
    return records_hash(out, id);
}

static void read_span(const struct otlp_item *span, struct records *out)
{
    struct otlp_attributes attributes = span->attributes;
    if (span->signal != OTLP_TRACES ||
        str_is_any(otlp_text(attributes, "gen_ai.operation.name"), enclosing_operations))
        return;
    struct call call = {0};
    call.model = str_or(otlp_name(out, attributes, "gen_ai.response.model"),
                        otlp_name(out, attributes, "gen_ai.request.model"));
    bool has_usage = read_tokens(attributes, &call.tokens);
    if (!has_usage && !(span->failed && call.model.len > 0))
        return;

    call.id = id_of(span, out);
    call.status = CALL_OK;
    if (span->failed) {
        call.status = call.tokens.input + call.tokens.output > 0 ? CALL_INCOMPLETE : CALL_ERROR;
        struct str reason = str_or(span->status_message, otlp_text(attributes, "error.type"));
        call.error = records_copy(out, reason, ERROR_SUMMARY_MAX);
    }
    if (span->start_ns > 0 && span->time_ns >= span->start_ns)
        call.duration_ms = KNOWN((span->time_ns - span->start_ns) / NS_PER_MS);
    double dollars;
    if (otlp_double(attributes, "gen_ai.usage.cost", &dollars))
        call.reported_cost = cost_of(dollars);

    struct origin origin = otlp_origin(&otel_agent, span, session_of(span, out));
    if (span->start_ns >= NS_PER_MS)
        origin.time_ms = span->start_ns / NS_PER_MS;
    struct activity *activity = &records_add(out, RECORD_ACTIVITY, &origin)->activity;
    activity->title = title_of(out, otlp_text(span->resource, "service.name"));
    activity->title_rank = TITLE_FIRST_PROMPT;
    records_add(out, RECORD_CALL, &origin)->call = call;
}

static bool from_anyone(const struct otlp_item *item)
{
    (void)item;
    return true;
}

const struct agent otel_agent = {
    .name = "otel",
    .sent_otlp = from_anyone,
    .read_otlp = read_span,
};
