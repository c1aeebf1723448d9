/* A call's rows in the store: its own, and the one message row that carries its tokens. */
#include "parts.h"

#include "tma1/base/fs.h"

const char *const call_status_names[] = {
    [CALL_ERROR] = "error",           [CALL_CANCELLED] = "cancelled", [CALL_OK] = "ok",
    [CALL_INCOMPLETE] = "incomplete", [CALL_ADJUSTMENT] = "ok",
};

const char *const rank_names[] = {
    [RANK_COPY] = "copy",
    [RANK_OTLP] = "otlp",
    [RANK_HOOK] = "hook",
    [RANK_FILE] = "file",
};

static struct maybe first_known(struct maybe a, struct maybe b)
{
    return a.known ? a : b;
}

static struct str purpose_of(const struct call_entry *entry)
{
    return str_or(entry->call.purpose, entry->place.agent_id.len ? STR("subagent") : STR("main"));
}

static struct str cost_source_of(const struct call_entry *entry)
{
    if (entry->call.reported_cost.known || entry->matched_cost.known)
        return STR("reported");
    return entry->cost.known ? STR("priced") : STR("unknown");
}

int64_t call_context_size(const struct call *call)
{
    if (call->status == CALL_ADJUSTMENT)
        return 0;
    int64_t prompt = call->tokens.input + call->tokens.cache_read + call->tokens.cache_write;
    return call->context_tokens ? call->context_tokens : prompt;
}

static struct sql_arg count_arg(const char *name, bool is_known, int64_t count)
{
    return maybe_arg(name, SQL_INT, (struct maybe){is_known, count});
}

void call_publish(struct merger *merger, const struct call_entry *entry)
{
    const struct call *call = &entry->call;
    const struct placement *place = &entry->place;
    struct tokens tokens = call_tokens(entry);
    bool has_prompt = call_knows_prompt(entry), has_output = call_knows_output(entry);
    bool is_answered = call->status == CALL_OK || call->status == CALL_INCOMPLETE;
    ROWS_PUT(
        &merger->rows, TABLE_CALLS, SQL_ARG_INT("ts", entry->origin.time_ms),
        SQL_ARG_TEXT("agent_source", entry->origin.agent_source), SQL_ARG_TEXT("call_id", call->id),
        text_or_null("request_id", call->request_id), SQL_ARG_TEXT("session_id", place->session_id),
        SQL_ARG_TEXT("agent_id", place->agent_id), text_or_null("model", call->model),
        text_or_null("project", path_base(place->project_root)),
        text_or_null("project_root", place->project_root), text_or_null("branch", place->branch),
        SQL_ARG_TEXT("purpose", purpose_of(entry)),
        SQL_ARG_TEXT("status", str_of(call_status_names[call->status])),
        int_or_null("http_status", call->http_status), text_or_null("error", call->error),
        SQL_ARG_INT("calls", is_answered), count_arg("input_tokens", has_prompt, tokens.input),
        count_arg("output_tokens", has_output, tokens.output),
        count_arg("reasoning_tokens", has_output, tokens.reasoning),
        count_arg("cache_read_tokens", has_prompt, tokens.cache_read),
        count_arg("cache_write_tokens", has_prompt, tokens.cache_write),
        SQL_ARG_INT("cache_write_1h_tokens", call->cache_write_long),
        SQL_ARG_INT("web_searches", call->web_searches), text_or_null("speed", call->speed),
        maybe_arg("us_only", SQL_BOOL, KNOWN(call->us_only)),
        int_or_null("context_tokens", call_context_size(call)),
        int_or_null("context_window", call->context_window),
        maybe_arg("cost_usd", SQL_MONEY, entry->cost),
        SQL_ARG_TEXT("cost_source", cost_source_of(entry)),
        maybe_arg("duration_ms", SQL_INT,
                  first_known(call->duration_ms, entry->matched_duration_ms)),
        maybe_arg("ttft_ms", SQL_INT, first_known(call->ttft_ms, entry->matched_ttft_ms)),
        SQL_ARG_TEXT("source", str_of(rank_names[entry->origin.rank])),
        int_or_null("match_key", call->match_key), int_or_null("match_class", call->match_class),
        SQL_ARG_TEXT("host", merger->host), SQL_ARG_TEXT("user", merger->user));
}

static bool has_message(const struct call_entry *entry)
{
    return entry->is_in_messages && entry->call.status >= CALL_OK;
}

void call_publish_message(struct merger *merger, const struct call_entry *entry)
{
    if (!has_message(entry) || entry->origin.time_ms < merger->text_since_ms)
        return;
    const struct call *call = &entry->call;
    struct tokens tokens = call_tokens(entry);
    bool has_prompt = call_knows_prompt(entry), has_output = call_knows_output(entry);
    ROWS_PUT(&merger->rows, TABLE_MESSAGES, SQL_ARG_INT("ts", entry->origin.time_ms),
             SQL_ARG_TEXT("role", STR("assistant")), SQL_ARG_TEXT("message_type", STR("usage")),
             SQL_ARG_TEXT("source_record_id", call->id),
             SQL_ARG_TEXT("session_id", entry->place.session_id),
             SQL_ARG_TEXT("content", STR_EMPTY), SQL_ARG_TEXT("model", call->model),
             SQL_ARG_TEXT("tool_name", STR_EMPTY), SQL_ARG_TEXT("tool_use_id", STR_EMPTY),
             count_arg("input_tokens", has_prompt, tokens.input),
             count_arg("output_tokens", has_output, tokens.output),
             count_arg("cache_read_tokens", has_prompt, tokens.cache_read),
             count_arg("cache_creation_tokens", has_prompt, tokens.cache_write),
             count_arg("reasoning_tokens", has_output, tokens.reasoning),
             maybe_arg("duration_ms", SQL_INT,
                       first_known(call->duration_ms, entry->matched_duration_ms)),
             SQL_ARG_TEXT("agent_source", entry->origin.agent_source),
             SQL_ARG_TEXT("agent_id", entry->place.agent_id), text_or_null("origin", STR_EMPTY),
             SQL_ARG_TEXT("host", merger->host), SQL_ARG_TEXT("user", merger->user));
}

void call_withdraw(struct merger *merger, const struct call_entry *entry,
                   const struct call_entry *successor)
{
    if (successor && successor->origin.time_ms == entry->origin.time_ms)
        return;
    ROWS_DELETE(&merger->rows, TABLE_CALLS, SQL_ARG_INT("ts", entry->origin.time_ms),
                SQL_ARG_TEXT("agent_source", entry->origin.agent_source),
                SQL_ARG_TEXT("call_id", entry->call.id));
    if (has_message(entry))
        ROWS_DELETE(&merger->rows, TABLE_MESSAGES, SQL_ARG_INT("ts", entry->origin.time_ms),
                    SQL_ARG_TEXT("role", STR("assistant")),
                    SQL_ARG_TEXT("message_type", STR("usage")),
                    SQL_ARG_TEXT("source_record_id", entry->call.id));
}
