#include "genai.h"

#include "tma1/base/clock.h"

/* The conventions have renamed these over time; each list ends with NULL. */
static const char *const input_keys[] = {"gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens",
                                         NULL};
static const char *const output_keys[] = {"gen_ai.usage.output_tokens",
                                          "gen_ai.usage.completion_tokens", NULL};
static const char *const reasoning_keys[] = {"gen_ai.usage.reasoning.output_tokens",
                                             "gen_ai.usage.reasoning_tokens",
                                             "ai.usage.reasoningTokens", NULL};
static const char *const cache_read_keys[] = {
    "gen_ai.usage.cache_read.input_tokens",       "gen_ai.usage.cache_read_input_tokens",
    "gen_ai.usage.input_tokens.cached",           "ai.usage.cachedInputTokens",
    "ai.usage.inputTokenDetails.cacheReadTokens", NULL};
static const char *const cache_write_keys[] = {"gen_ai.usage.cache_write.input_tokens",
                                               "gen_ai.usage.cache_creation.input_tokens",
                                               "gen_ai.usage.cache_creation_input_tokens",
                                               "ai.usage.inputTokenDetails.cacheWriteTokens", NULL};

static const char *const generating[] = {"chat", "text_completion", "generate_content", NULL};

bool otlp_service_is(const struct otlp_item *item, const char *name)
{
    return str_is(otlp_text(item->resource, "service.name"), name);
}

struct dialogue genai_dialogue(const struct agent *agent, const struct otlp_item *span,
                               struct str session_id, struct records *out)
{
    struct dialogue dialogue = {.out = out, .origin = otlp_origin(agent, span, session_id)};
    if (span->start_ns >= NS_PER_MS)
        dialogue.origin.time_ms = span->start_ns / NS_PER_MS;
    return dialogue;
}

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

/* Returns false when there is no usage at all. */
static bool read_tokens(struct otlp_attributes attributes, bool generates, struct call *call)
{
    struct tokens *tokens = &call->tokens;
    bool has_input = read_count(attributes, input_keys, &tokens->input);
    bool has_output = read_count(attributes, output_keys, &tokens->output);
    read_count(attributes, reasoning_keys, &tokens->reasoning);
    read_count(attributes, cache_read_keys, &tokens->cache_read);
    read_count(attributes, cache_write_keys, &tokens->cache_write);
    tokens_exclude_cache(tokens);
    /* A stream gives no usage unless the client asked for it. An embedding has no output. */
    call->lacks_counts = !has_input || (generates && !has_output);
    return has_input || has_output;
}

static struct str id_of(const struct otlp_item *span, struct records *out)
{
    struct hash id = {0};
    hash_add(&id, span->trace_id);
    hash_add(&id, span->span_id);
    hash_add_int(&id, span->start_ns);
    return records_hash(out, id);
}

static struct maybe duration_of(const struct otlp_item *span)
{
    if (span->start_ns <= 0 || span->time_ns < span->start_ns)
        return (struct maybe){0};
    return KNOWN((span->time_ns - span->start_ns) / NS_PER_MS);
}

static struct str failure_of(const struct otlp_item *span)
{
    return str_or(span->status_message, otlp_text(span->attributes, "error.type"));
}

bool genai_read_call(const struct otlp_item *span, struct call *call, struct records *out)
{
    struct otlp_attributes attributes = span->attributes;
    *call = (struct call){
        .id = id_of(span, out),
        .model = str_or(otlp_name(out, attributes, "gen_ai.response.model"),
                        otlp_name(out, attributes, "gen_ai.request.model")),
        .status = CALL_OK,
        .duration_ms = duration_of(span),
    };
    bool generates = str_is_any(otlp_text(attributes, "gen_ai.operation.name"), generating);
    bool has_usage = read_tokens(attributes, generates, call);
    if (span->failed) {
        call->status = call->tokens.input + call->tokens.output > 0 ? CALL_INCOMPLETE : CALL_ERROR;
        call->error = records_copy(out, failure_of(span), ERROR_SUMMARY_MAX);
        call->lacks_counts = call->lacks_counts && call->status == CALL_INCOMPLETE;
    }
    double number;
    if (otlp_double(attributes, "gen_ai.usage.cost", &number))
        call->reported_cost = cost_of(number);
    if (otlp_double(attributes, "gen_ai.response.time_to_first_chunk", &number) && number >= 0 &&
        number * MS_PER_SECOND < MS_PER_DAY)
        call->ttft_ms = KNOWN((int64_t)(number * MS_PER_SECOND));
    bool was_answered = generates && otlp_text(attributes, "gen_ai.response.id").len > 0;
    return has_usage || was_answered || (span->failed && call->model.len > 0);
}

void genai_add_tool(struct dialogue *dialogue, const struct otlp_item *span,
                    const struct tool_start *start, struct maybe exit_code)
{
    dialogue_tool_start(dialogue, start);
    const struct tool_end end = {
        .id = start->id,
        .outcome = span->failed ? OUTCOME_FAILED : OUTCOME_OK,
        .output = span->failed ? failure_of(span) : STR_EMPTY,
        .exit_code = exit_code,
        .duration_ms = duration_of(span),
    };
    dialogue_tool_end(dialogue, &end);
}

void genai_read_tool(struct dialogue *dialogue, const struct otlp_item *span)
{
    struct otlp_attributes attributes = span->attributes;
    struct tool_start start = {
        .id = otlp_name(dialogue->out, attributes, "gen_ai.tool.call.id"),
        .name = otlp_name(dialogue->out, attributes, "gen_ai.tool.name"),
    };
    (void)span_parse(otlp_text(attributes, "gen_ai.tool.call.arguments"), &start.input, NULL);
    genai_add_tool(dialogue, span, &start, otlp_maybe(attributes, "process.exit.code"));
}
