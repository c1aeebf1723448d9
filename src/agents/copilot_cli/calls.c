/* The model calls in events and in spans, which share the provider's id for a response. */
#include "copilot_cli.h"

#include <math.h>
#include <string.h>

/* Ollama draws its ids from this many numbers. */
#define REUSED_IDS 1000

static bool is_unique(struct str id)
{
    int64_t number;
    return id.len > 0 &&
           !(str_starts(id, "chatcmpl-") &&
             str_to_int(str_skip(id, strlen("chatcmpl-")), &number) && number < REUSED_IDS);
}

/* `call` has an id of its source's own, which stays when the provider's is of no use. */
static void add_call(struct dialogue *dialogue, struct call call, struct str response_id)
{
    /* Output is the one count that every release gives. */
    struct hash key = {0};
    hash_add(&key, dialogue->origin.session_id);
    hash_add_int(&key, call.tokens.output);
    hash_add_int(&key, call.status >= CALL_OK);
    call.match_key = (int64_t)key.low;
    call.match_class = dialogue->origin.rank == RANK_OTLP ? MATCH_OTLP : MATCH_UNJOINED;
    if (is_unique(response_id)) {
        call.id = response_id;
        call.match_class = MATCH_IDENTIFIED;
    }
    dialogue_call(dialogue, call);
}

static struct tokens tokens_of(struct span usage)
{
    struct span input, output, reasoning, cache_read, cache_write;
    SPAN_PICK(usage, {"inputTokens", &input}, {"outputTokens", &output},
              {"reasoningTokens", &reasoning}, {"cacheReadTokens", &cache_read},
              {"cacheWriteTokens", &cache_write});
    struct tokens tokens = {count_of(input), count_of(output), count_of(reasoning),
                            count_of(cache_read), count_of(cache_write)};
    tokens_exclude_cache(&tokens);
    return tokens;
}

static struct maybe milliseconds_of(struct span number)
{
    double ms;
    return span_double(number, &ms) && ms >= 0 && ms < INT32_MAX ? KNOWN(llround(ms))
                                                                 : (struct maybe){0};
}

void copilot_read_usage_record(struct copilot_event *event)
{
    struct records *out = event->dialogue.out;
    struct span usage = span_get(event->data, "usage");
    struct span model, id, accounting, duration, ttft, window, type;
    SPAN_PICK(usage, {"model", &model}, {"apiCallId", &id}, {"accounting", &accounting},
              {"duration", &duration}, {"timeToFirstTokenMs", &ttft}, {"maxPromptTokens", &window},
              {"interactionType", &type});
    if (span_type(usage) != SPAN_OBJECT)
        return;
    event->state->has_usage_records = true;
    /* Its `cost` counts premium requests, not dollars. */
    const struct call call = {
        .id = event->id,
        .model = records_name(out, model, NAME_MAX_BYTES),
        .purpose = str_contains(span_raw(type), "compaction") ? STR("compaction") : STR_EMPTY,
        .status = CALL_OK,
        .tokens = tokens_of(usage),
        .context_window = count_of(window),
        .duration_ms = milliseconds_of(duration),
        .ttft_ms = milliseconds_of(ttft),
    };
    if (!span_given(id))
        id = span_get(accounting, "usageId");
    add_call(&event->dialogue, call, records_name(out, id, ID_MAX));
}

void copilot_read_reply_call(struct copilot_event *event)
{
    struct records *out = event->dialogue.out;
    if (event->state->has_usage_records)
        return;
    event->state->needs_totals = true;
    struct span output, id, request_id;
    SPAN_PICK(event->data, {"outputTokens", &output}, {"apiCallId", &id},
              {"requestId", &request_id});
    const struct call call = {
        .id = str_or(records_name(out, request_id, ID_MAX), event->id),
        .status = CALL_OK,
        .tokens.output = count_of(output),
        .lacks_counts = true,
    };
    add_call(&event->dialogue, call, records_name(out, id, ID_MAX));
}

/* Each exit gives the totals since the session began, subagents included. */
void copilot_read_totals(struct copilot_event *event)
{
    struct records *out = event->dialogue.out;
    if (event->state->has_usage_records && !event->state->needs_totals)
        return;
    struct span model, metrics;
    struct span_cursor models = span_members(span_get(event->data, "modelMetrics"));
    while (span_next_member(&models, &model, &metrics)) {
        struct counter *total = &records_add(out, RECORD_COUNTER, &event->dialogue.origin)->counter;
        total->model = records_name(out, model, NAME_MAX_BYTES);
        total->tokens = tokens_of(span_get(metrics, "usage"));
        hash_add(&total->point, total->model);
    }
}

void copilot_read_error(struct copilot_event *event)
{
    struct span status, message;
    SPAN_PICK(event->data, {"statusCode", &status}, {"message", &message});
    if (count_of(status) == 0)
        return;
    const struct call call = {
        .id = event->id,
        .status = CALL_ERROR,
        .http_status = count_of(status),
        .error = records_text(event->dialogue.out, message, ERROR_SUMMARY_MAX),
    };
    add_call(&event->dialogue, call, STR_EMPTY);
}

void copilot_read_otlp(const struct otlp_item *span, struct records *out)
{
    struct otlp_attributes attributes = span->attributes;
    struct str operation = otlp_text(attributes, "gen_ai.operation.name");
    if (span->signal != OTLP_TRACES)
        return;
    struct str session = copilot_session_id(otlp_text(attributes, "gen_ai.conversation.id"), out);
    struct dialogue dialogue = genai_dialogue(&copilot_cli_agent, span, session, out);
    struct call call;
    if (str_is(operation, "chat") && genai_read_call(span, &call, out)) {
        add_call(&dialogue, call, otlp_name(out, attributes, "gen_ai.response.id"));
    } else if (str_is(operation, "execute_tool")) {
        genai_read_tool(&dialogue, span);
    }
}
