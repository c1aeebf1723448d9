/* Any other sender of spans in OpenTelemetry's GenAI conventions. */
#include "genai.h"

#include "tma1/base/hex.h"

#define ID_BYTES_MAX 32

/* Spans of these operations enclose model calls, and repeat their sums. */
static const char *const enclosing_operations[] = {
    "invoke_agent", "create_agent", "invoke_workflow", "agent_call", "tool_call", "retrieval", NULL,
};

static struct str hex_of(struct str id, struct records *out)
{
    return hex_text(&out->arena, str_head(id, ID_BYTES_MAX));
}

static struct str session_of(const struct otlp_item *span, struct records *out)
{
    struct str id = otlp_name(out, span->attributes, "gen_ai.conversation.id");
    id = str_or(id, otlp_name(out, span->attributes, "session.id"));
    id = str_or(id, otlp_name(out, span->resource, "session.id"));
    return str_or(id, hex_of(span->trace_id, out));
}

static void read_call(struct dialogue *dialogue, const struct otlp_item *span)
{
    struct call call;
    if (!genai_read_call(span, &call, dialogue->out))
        return;
    struct activity *activity = dialogue_activity(dialogue);
    activity->title = title_of(dialogue->out, otlp_text(span->resource, "service.name"));
    activity->title_rank = TITLE_STAND_IN;
    dialogue->model = call.model;
    dialogue_call(dialogue, call);
    genai_read_conversation(dialogue, span);
}

static void read_item(const struct otlp_item *item, struct records *out)
{
    if (item->signal == OTLP_METRICS)
        return;
    struct str operation = otlp_text(item->attributes, "gen_ai.operation.name");
    struct dialogue dialogue = genai_dialogue(&otel_agent, item, session_of(item, out), out);
    if (item->signal == OTLP_LOGS && item->span_id.len > 0)
        genai_read_conversation(&dialogue, item);
    else if (item->signal == OTLP_TRACES && str_is(operation, "execute_tool"))
        genai_read_tool(&dialogue, item);
    else if (item->signal == OTLP_TRACES && !str_is_any(operation, enclosing_operations))
        read_call(&dialogue, item);
}

static bool from_anyone(const struct otlp_item *item)
{
    (void)item;
    return true;
}

const struct agent otel_agent = {
    .name = "otel",
    .sent_otlp = from_anyone,
    .read_otlp = read_item,
};
