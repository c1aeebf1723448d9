/* Any other sender of spans in OpenTelemetry's GenAI conventions. */
#include "genai.h"

/* Spans of these operations enclose model calls, and repeat their sums. */
static const char *const enclosing_operations[] = {
    "invoke_agent", "create_agent", "invoke_workflow", "execute_tool",
    "agent_call",   "tool_call",    "retrieval",       NULL,
};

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

static void read_span(const struct otlp_item *span, struct records *out)
{
    struct otlp_attributes attributes = span->attributes;
    if (span->signal != OTLP_TRACES ||
        str_is_any(otlp_text(attributes, "gen_ai.operation.name"), enclosing_operations))
        return;
    struct call call;
    if (!genai_read_call(span, &call, out))
        return;
    struct dialogue dialogue = genai_dialogue(&otel_agent, span, session_of(span, out), out);
    struct activity *activity = dialogue_activity(&dialogue);
    activity->title = title_of(out, otlp_text(span->resource, "service.name"));
    activity->title_rank = TITLE_FIRST_PROMPT;
    dialogue_call(&dialogue, call);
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
