/* The model calls in a rollout. A token_usage_record is one call. A token_count is one only when
 * the running total moved and no record has just reported it. */
#include "codex.h"

#include "tma1/base/clock.h"

struct tokens codex_tokens(struct span usage)
{
    struct span input, cached, cache_read, cache_write, output, reasoning;
    SPAN_PICK(usage, {"input_tokens", &input}, {"cached_input_tokens", &cached},
              {"cache_read_input_tokens", &cache_read}, {"cache_write_input_tokens", &cache_write},
              {"output_tokens", &output}, {"reasoning_output_tokens", &reasoning});
    return (struct tokens){
        .input = count_of(input),
        .output = count_of(output),
        .reasoning = count_of(reasoning),
        .cache_read = count_of(span_given(cached) ? cached : cache_read),
        .cache_write = count_of(cache_write),
    };
}

/* Only the counts that every source and release reports. */
static void hash_tokens(struct hash *hash, const struct tokens *tokens)
{
    hash_add_int(hash, tokens->input);
    hash_add_int(hash, tokens->cache_read);
    hash_add_int(hash, tokens->output);
}

static bool same_tokens(const struct tokens *a, const struct tokens *b)
{
    return a->input == b->input && a->cache_read == b->cache_read && a->output == b->output;
}

void codex_set_usage(struct call *call, struct str thread, struct tokens tokens, int64_t class)
{
    struct hash key = {0};
    hash_add(&key, thread);
    hash_tokens(&key, &tokens);
    call->match_key = (int64_t)key.low;
    call->match_class = class;
    call->tokens = tokens;
    tokens_exclude_cache(&call->tokens);
}

static struct record *add_call(struct codex_reader *reader, struct span model)
{
    const struct codex_state *state = reader->state;
    struct records *out = reader->out;
    struct record *record = records_add(out, RECORD_CALL, &reader->origin);
    record->call.model = records_name(out, model, NAME_MAX_BYTES);
    if (record->call.model.len == 0)
        record->call.model = arena_copy(&out->arena, str_of(state->model));
    record->call.speed = arena_copy(&out->arena, str_of(state->speed));
    record->call.context_window = state->usage.context_window;
    record->call.status = CALL_OK;
    return record;
}

void codex_read_record(struct codex_reader *reader)
{
    struct records *out = reader->out;
    struct span thread_id, session_id, response_id, model, usage;
    SPAN_PICK(reader->payload, {"thread_id", &thread_id}, {"session_id", &session_id},
              {"response_id", &response_id}, {"model", &model}, {"usage", &usage});
    if (span_type(usage) != SPAN_OBJECT || span_raw(response_id).len == 0)
        return;
    struct codex_state *state = reader->state;
    state->usage.recorded = codex_tokens(usage);
    state->usage.has_recorded = true;
    state->thread.inherits_totals = false;

    /* A record names its own thread, which settles whether it is a copy. */
    struct str thread = str_or(records_name(out, thread_id, ID_MAX), codex_maker(reader));
    struct record *record = add_call(reader, model);
    struct origin *origin = &record->origin;
    if (str_is(thread, state->thread.id)) {
        origin->rank = RANK_FILE;
        origin->session_id = arena_copy(&out->arena, str_of(state->thread.session_id));
        origin->agent_id = state->thread.is_subagent ? arena_copy(&out->arena, thread) : STR_EMPTY;
    } else {
        origin->rank = RANK_COPY;
        origin->session_id =
            arena_copy(&out->arena, str_or(records_name(out, session_id, ID_MAX), thread));
        origin->agent_id =
            str_equal(origin->session_id, thread) ? STR_EMPTY : arena_copy(&out->arena, thread);
    }
    record->call.id = records_name(out, response_id, ID_MAX);
    codex_set_usage(&record->call, thread, state->usage.recorded, MATCH_IDENTIFIED);
}

/* The content is copied with a fork's history, and so joins a copy to its original. Only a call
 * that is surely the thread's own gets an id, since a sibling's may have the same content. */
static void identify_count(struct codex_reader *reader, const struct tokens *last,
                           struct call *call)
{
    struct codex_state *state = reader->state;
    struct hash hash = {0};
    hash_add(&hash, str_of(state->thread.eldest));
    hash_add(&hash, str_of(state->thread.turn_id));
    hash_add_int(&hash, state->usage.restarts);
    hash_tokens(&hash, &state->usage.total);
    hash_tokens(&hash, last);
    if (!state->usage.has_total)
        hash_add_int(&hash, reader->file->offset);
    call->request_id = records_hash(reader->out, hash);
    hash_add(&hash, str_of(state->thread.id));
    if (codex_is_surely_own(&state->thread))
        call->id = records_hash(reader->out, hash);
    state->thread.has_copied_call |= state->thread.copying;
}

static int64_t growth(int64_t from, int64_t to)
{
    return to > from ? to - from : 0;
}

/* Follows the running total. Returns false when it did not move; else sets what it gained. */
static bool follow_total(struct codex_usage *usage, struct tokens total, struct tokens *gained)
{
    if (usage->has_total && same_tokens(&total, &usage->total))
        return false;
    struct tokens before = usage->total;
    if (total.input + total.output < before.input + before.output) {
        usage->restarts++;
        before = (struct tokens){0};
    }
    *gained = (struct tokens){
        .input = growth(before.input, total.input),
        .output = growth(before.output, total.output),
        .reasoning = growth(before.reasoning, total.reasoning),
        .cache_read = growth(before.cache_read, total.cache_read),
        .cache_write = growth(before.cache_write, total.cache_write),
    };
    usage->total = total;
    usage->has_total = true;
    return true;
}

static void read_counts(struct codex_reader *reader, struct span info)
{
    struct codex_state *state = reader->state;
    struct codex_usage *usage = &state->usage;
    struct span total, last, window, model;
    SPAN_PICK(info, {"total_token_usage", &total}, {"last_token_usage", &last},
              {"model_context_window", &window}, {"model", &model});
    if (count_of(window) > 0)
        usage->context_window = count_of(window);
    struct tokens tokens = {0};
    if (span_given(total) && !follow_total(usage, codex_tokens(total), &tokens))
        return;
    if (span_given(last))
        tokens = codex_tokens(last);
    if (tokens.input + tokens.output == 0)
        return;

    bool is_inherited = state->thread.inherits_totals && !same_tokens(&tokens, &usage->total);
    bool is_recorded = usage->has_recorded && same_tokens(&tokens, &usage->recorded);
    state->thread.inherits_totals = false;
    usage->has_recorded = false;
    if (is_inherited || is_recorded)
        return;
    struct call *call = &add_call(reader, model)->call;
    identify_count(reader, &tokens, call);
    codex_set_usage(call, codex_maker(reader), tokens, MATCH_FILE);
}

static void add_limit(struct codex_reader *reader, struct span limits, const char *name)
{
    struct records *out = reader->out;
    struct span used, minutes, resets_at, resets_in;
    SPAN_PICK(span_get(limits, name), {"used_percent", &used}, {"window_minutes", &minutes},
              {"resets_at", &resets_at}, {"resets_in_seconds", &resets_in});
    struct limit limit = {.window_minutes = count_of(minutes)};
    if (!span_double(used, &limit.used_percent))
        return;
    struct str group = records_name(out, span_get(limits, "limit_id"), NAME_MAX_BYTES);
    limit.name = arena_printf(&out->arena, "%.*s.%s", STR_ARG(str_or(group, STR("codex"))), name);
    limit.plan = records_name(out, span_get(limits, "plan_type"), NAME_MAX_BYTES);
    if (span_given(resets_in))
        limit.resets_at_ms = reader->origin.time_ms + count_of(resets_in) * MS_PER_SECOND;
    else if (!time_of(resets_at, &limit.resets_at_ms))
        limit.resets_at_ms = count_of(resets_at) * MS_PER_SECOND;
    records_add(out, RECORD_LIMIT, &reader->origin)->limit = limit;
}

void codex_read_token_count(struct codex_reader *reader)
{
    struct span info, limits;
    SPAN_PICK(reader->payload, {"info", &info}, {"rate_limits", &limits});
    read_counts(reader, info);
    if (reader->file->numbers_only || reader->origin.rank == RANK_COPY || !span_given(limits))
        return;
    uint64_t limits_hash = hash_bytes(span_source(limits));
    if (limits_hash == reader->state->usage.limits_hash)
        return;
    reader->state->usage.limits_hash = limits_hash;
    add_limit(reader, limits, "primary");
    add_limit(reader, limits, "secondary");
}

void codex_read_turn_error(struct codex_reader *reader, struct span error)
{
    struct hash id = {0};
    hash_add(&id, codex_maker(reader));
    hash_add_int(&id, reader->origin.time_ms);
    struct call *call = &add_call(reader, (struct span){0})->call;
    call->id = records_hash(reader->out, id);
    call->status = CALL_ERROR;
    call->error = records_text(reader->out, span_get(error, "message"), ERROR_SUMMARY_MAX);
    codex_set_usage(call, codex_maker(reader), (struct tokens){0}, MATCH_FILE);
}
