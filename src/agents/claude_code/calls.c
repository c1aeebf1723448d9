/* The model calls in a transcript. */
#include "claude_code.h"

struct str claude_purpose(struct str source)
{
    if (str_is(source, "sdk") || str_starts(source, "repl_main_thread") ||
        str_starts(source, "agent:"))
        return STR_EMPTY;
    if (str_is(source, "compact"))
        return STR("compaction");
    return str_is(source, "generate_session_title") ? STR("title") : source;
}

static int64_t prompt_size(const struct tokens *tokens)
{
    return tokens->input + tokens->cache_read + tokens->cache_write;
}

void claude_allow_match(struct call *call, const struct origin *origin)
{
    /* Output is left out: a transcript may hold only a placeholder for it. */
    struct hash key = {0};
    hash_add(&key, origin->session_id);
    hash_add_int(&key, call->tokens.input);
    hash_add_int(&key, call->tokens.cache_read);
    hash_add_int(&key, call->tokens.cache_write);
    call->match_key = (int64_t)key.low;
    if (call->request_id.len > 0)
        call->match_class = MATCH_IDENTIFIED;
    else
        call->match_class = origin->rank == RANK_OTLP ? MATCH_OTLP : MATCH_UNJOINED;
}

/* Returns the usage's `iterations`. */
static struct span read_usage(struct call *call, struct span usage)
{
    struct span input, output, cache_read, cache_write, split, details, server_tools;
    struct span speed, region, iterations;
    SPAN_PICK(usage, {"input_tokens", &input}, {"output_tokens", &output},
              {"cache_read_input_tokens", &cache_read},
              {"cache_creation_input_tokens", &cache_write}, {"cache_creation", &split},
              {"output_tokens_details", &details}, {"server_tool_use", &server_tools},
              {"speed", &speed}, {"inference_geo", &region}, {"iterations", &iterations});
    call->status = CALL_OK;
    call->tokens = (struct tokens){
        .input = count_of(input),
        .output = count_of(output),
        .reasoning = count_of(span_get(details, "thinking_tokens")),
        .cache_read = count_of(cache_read),
        .cache_write = count_of(cache_write),
    };
    call->cache_write_long = count_of(span_get(split, "ephemeral_1h_input_tokens"));
    if (!span_given(cache_write)) {
        int64_t short_lived = count_of(span_get(split, "ephemeral_5m_input_tokens"));
        call->tokens.cache_write = short_lived + call->cache_write_long;
    }
    call->web_searches = count_of(span_get(server_tools, "web_search_requests"));
    call->speed = span_is(speed, "fast") ? STR("fast") : STR_EMPTY;
    call->us_only = span_is(region, "us");
    return iterations;
}

/* An advisor's turns are calls of their own. The other iterations are already in the reply's
 * sums, and the last of them gives the size of the context. */
static void read_iterations(const struct origin *origin, struct call *reply, struct span iterations,
                            struct records *out)
{
    struct span iteration;
    int advisors = 0;
    for (struct span_cursor at = span_elements(iterations); span_next_element(&at, &iteration);) {
        struct span type = span_get(iteration, "type");
        struct call part = {0};
        read_usage(&part, iteration);
        if (span_is(type, "message"))
            reply->context_tokens = prompt_size(&part.tokens);
        if (!span_is(type, "advisor_message"))
            continue;
        struct str reply_id = str_or(reply->id, reply->request_id);
        part.id = arena_printf(&out->arena, "%.*s:advisor:%d", STR_ARG(reply_id), ++advisors);
        part.model = records_name(out, span_get(iteration, "model"), NAME_MAX_BYTES);
        part.purpose = STR("advisor");
        records_add(out, RECORD_CALL, origin)->call = part;
    }
}

/* Claude Code writes a reply of its own in place of one that failed. */
static void read_synthetic(const struct claude_line *line, struct records *out)
{
    if (span_raw(line->request_id).len == 0 || !span_given(line->error))
        return;
    records_add(out, RECORD_CALL, &line->origin)->call = (struct call){
        .request_id = records_name(out, line->request_id, ID_MAX),
        .status = CALL_ERROR,
        .http_status = count_of(line->error_status),
        .error = content_text(out, span_get(line->message, "content"), ERROR_SUMMARY_MAX),
    };
}

void claude_read_reply_call(const struct claude_line *line, struct records *out)
{
    struct span id, model, usage;
    SPAN_PICK(line->message, {"id", &id}, {"model", &model}, {"usage", &usage});
    if (span_is(model, "<synthetic>")) {
        read_synthetic(line, out);
        return;
    }
    if (span_type(usage) != SPAN_OBJECT)
        return;
    struct call call = {
        .id = records_name(out, id, ID_MAX),
        .request_id = records_name(out, line->request_id, ID_MAX),
        .model = records_name(out, model, NAME_MAX_BYTES),
    };
    if (call.id.len == 0 && call.request_id.len == 0) {
        struct hash content = {0};
        hash_add(&content, span_source(span_given(line->uuid) ? line->uuid : line->message));
        hash_add_int(&content, line->origin.time_ms);
        call.id = records_hash(out, content);
    }
    struct span iterations = read_usage(&call, usage);
    /* A fork of a compacted session zeroes the usage of some copies. */
    if (line->origin.rank == RANK_COPY && prompt_size(&call.tokens) + call.tokens.output == 0)
        return;
    double dollars;
    if (span_double(line->cost, &dollars))
        call.reported_cost = cost_of(dollars);
    read_iterations(&line->origin, &call, iterations, out);
    claude_allow_match(&call, &line->origin);
    records_add(out, RECORD_CALL, &line->origin)->call = call;
}

void claude_read_side_call(const struct claude_line *line, struct claude_state *state,
                           struct records *out)
{
    if (!span_is(span_get(line->attachment, "type"), "model_call"))
        return;
    struct span source, sent, came, request_id, usage, aborted;
    SPAN_PICK(line->attachment, {"source", &source}, {"sent", &sent}, {"came", &came});
    if (span_given(sent))
        str_copy(state->side_call_model, sizeof(state->side_call_model),
                 records_name(out, span_get(sent, "model"), NAME_MAX_BYTES));
    SPAN_PICK(came, {"requestId", &request_id}, {"usage", &usage}, {"isAborted", &aborted});
    if (span_type(usage) != SPAN_OBJECT)
        return;
    struct record *record = records_add(out, RECORD_CALL, &line->origin);
    struct call *call = &record->call;
    record->origin.agent_id = STR_EMPTY; /* the record's "model-calls" is no subagent */
    call->request_id = records_name(out, request_id, ID_MAX);
    if (call->request_id.len == 0)
        call->id = records_name(out, line->uuid, ID_MAX);
    call->model = arena_copy(&out->arena, str_of(state->side_call_model));
    call->purpose = claude_purpose(records_name(out, source, NAME_MAX_BYTES));
    read_iterations(&record->origin, call, read_usage(call, usage), out);
    claude_allow_match(call, &record->origin);
    if (span_is_true(aborted))
        call->status = CALL_INCOMPLETE;
}

void claude_read_failed_call(const struct claude_line *line, struct records *out)
{
    struct span status, request_id, formatted, message;
    SPAN_PICK(line->error, {"status", &status}, {"requestId", &request_id},
              {"formatted", &formatted}, {"message", &message});
    struct call call = {
        .request_id = records_name(out, request_id, ID_MAX),
        .status = CALL_ERROR,
        .http_status = count_of(status),
        .error = records_text(out, span_given(formatted) ? formatted : message, ERROR_SUMMARY_MAX),
    };
    if (call.request_id.len == 0)
        call.id = records_name(out, line->uuid, ID_MAX);
    records_add(out, RECORD_CALL, &line->origin)->call = call;
}
