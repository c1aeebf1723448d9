/* OpenClaw reports the same tokens three times: on a span for each call, on a span for each run,
 * and in a counter. None can be joined with another or with a transcript. */
#include "pi.h"

bool openclaw_sent_otlp(const struct otlp_item *item)
{
    return str_starts(item->name, "openclaw.") || str_is(item->scope, "openclaw") ||
           str_starts(otlp_text(item->resource, "service.name"), "openclaw");
}

/* Only older releases name it. Its key is "agent:<owner>:...". */
static struct str session_of(struct otlp_attributes attributes, struct records *out)
{
    struct str rest, owner = STR_EMPTY;
    if (str_after(otlp_name(out, attributes, "openclaw.sessionKey"), "agent:", &rest))
        str_split(&rest, ':', &owner);
    return openclaw_session_id(owner, otlp_text(attributes, "openclaw.sessionId"), out);
}

static bool read_span(const struct otlp_item *span, struct call *call, struct records *out)
{
    struct otlp_attributes attributes = span->attributes;
    bool is_call = genai_read_call(span, call, out);
    call->tokens.reasoning =
        otlp_count(attributes, "openclaw.model_call.usage.reasoning_output_tokens");
    call->standing = str_is(span->name, "openclaw.model.usage") ? STANDING_SUM : STANDING_CALL;
    if (call->standing == STANDING_CALL)
        return is_call && (str_is(span->name, "openclaw.model.call") ||
                           otlp_text(attributes, "openclaw.model_call.observation_unit").len > 0 ||
                           str_is(otlp_text(attributes, "gen_ai.operation.name"), "chat"));
    if (!otlp_maybe(attributes, "openclaw.tokens.input").known)
        return is_call;
    call->tokens = (struct tokens){
        .input = otlp_count(attributes, "openclaw.tokens.input"),
        .output = otlp_count(attributes, "openclaw.tokens.output"),
        .cache_read = otlp_count(attributes, "openclaw.tokens.cache_read"),
        .cache_write = otlp_count(attributes, "openclaw.tokens.cache_write"),
    };
    call->lacks_counts = !otlp_maybe(attributes, "openclaw.tokens.output").known;
    return true;
}

/* The points of a cumulative run share an id, under which the greatest count stays. */
static bool read_point(const struct otlp_item *point, struct call *call, struct records *out)
{
    struct str bucket = otlp_text(point->attributes, "openclaw.token");
    if (!str_is(point->name, "openclaw.tokens") || !(point->value >= 1 && point->value <= 1e11))
        return false;
    struct hash id = {0};
    otlp_hash(point->attributes, &id);
    hash_add_int(&id, point->start_ns);
    hash_add_int(&id, point->cumulative ? 0 : point->time_ns);
    *call = (struct call){
        .id = records_hash(out, id),
        .purpose = STR("adjustment"),
        .status = CALL_ADJUSTMENT,
        .standing = STANDING_COUNTER,
    };
    int64_t count = (int64_t)point->value;
    if (str_is(bucket, "input"))
        call->tokens.input = count;
    else if (str_is(bucket, "output"))
        call->tokens.output = count;
    else if (str_is(bucket, "cache_read"))
        call->tokens.cache_read = count;
    else if (str_is(bucket, "cache_write"))
        call->tokens.cache_write = count;
    else
        return false;
    return true;
}

void openclaw_read_otlp(const struct otlp_item *item, struct records *out)
{
    struct call call;
    if (!(item->signal == OTLP_TRACES && read_span(item, &call, out)) &&
        !(item->signal == OTLP_METRICS && read_point(item, &call, out)))
        return;
    struct dialogue dialogue =
        genai_dialogue(&openclaw_agent, item, session_of(item->attributes, out), out);
    dialogue.model = otlp_name(out, item->attributes, "openclaw.model");
    dialogue_call(&dialogue, call);
}
