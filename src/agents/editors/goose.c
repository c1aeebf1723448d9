/* Goose. Newer releases keep a ledger with a row for each call; all keep each session's total. */
#include "chat.h"

#include "tma1/base/fs.h"

static const struct agent_root roots[] = {
    XDG_DATA_ROOT("goose/sessions", ""),
    MACOS_APP_ROOT("Block/goose/sessions", ""),
    {"GOOSE_PATH_ROOT", NULL, "data/sessions", ""},
    {0},
};

static const char *const tables[] = {"sessions", "messages", "usage_ledger", NULL};

struct session {
    struct dialogue chat;
    struct row_cursor *row;
    bool counts; /* false when Goose only drives an agent that is a source itself */
};

static bool is_database(struct str path)
{
    return str_is(path_base(path), "sessions.db");
}

static struct session session_at(const struct transcript *file, const struct feed_row *at,
                                 struct records *out)
{
    static const char *const other_sources[] = {
        "claude-code", "claude-acp",  "codex",  "codex-acp",    "gemini-cli",
        "gemini-acp",  "copilot-acp", "pi-acp", "cursor-agent", NULL,
    };
    struct str id = row_name(at->group, "key", ID_MAX, out);
    struct row_cursor *row = feed_find(at, "sources/goose#session", id);
    struct session session = {dialogue_in(&goose_agent, file, out), row,
                              !str_is_any(row_bytes(row, "provider_name"), other_sources)};
    int64_t created_ms = 0;
    chat_time(row_bytes(row, "created_at"), &created_ms);
    chat_enter(&session.chat, id, row_name(row, "parent_session_id", ID_MAX, out), created_ms);
    session.chat.origin.cwd = row_name(row, "working_dir", PATH_MAX_BYTES, out);
    session.chat.model = records_name(
        out, span_get(row_json(row, "model_config_json"), "model_name"), NAME_MAX_BYTES);
    return session;
}

/* Its input includes the cache. */
static struct tokens tokens_in(struct row_cursor *row, const char *prefix, struct records *out)
{
    static const char *const names[] = {"input", "output", "cache_read", "cache_write"};
    int64_t counts[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct str column = arena_printf(&out->arena, "%s%s_tokens", prefix, names[i]);
        counts[i] = count_of(chat_quote(out, row_bytes(row, column.ptr)));
    }
    struct tokens tokens = {counts[0], counts[1], 0, counts[2], counts[3]};
    tokens_exclude_cache(&tokens);
    return tokens;
}

static void read_session(struct transcript *file, const struct feed_row *at, struct records *out)
{
    static const char *const stand_ins[] = {"CLI Session", "New Chat", "New session", NULL};
    struct session session = session_at(file, at, out);
    struct row_cursor *row = session.row;
    struct str title = str_or(row_bytes(row, "name"), row_bytes(row, "description"));
    int64_t rank = str_is_any(title, stand_ins) ? TITLE_STAND_IN : TITLE_GENERATED;
    chat_announce(&session.chat, file->path, title,
                  row_int(row, "user_set_name") ? TITLE_CHOSEN : rank);
    chat_time(row_bytes(row, "updated_at"), &session.chat.origin.time_ms);
    if (session.counts)
        chat_total(&session.chat, tokens_in(row, "accumulated_", out));
}

static void read_call(struct transcript *file, const struct feed_row *at, struct records *out)
{
    struct session session = session_at(file, at, out);
    struct row_cursor *row = at->row;
    struct str cost_source = row_bytes(row, "cost_source");
    /* Such a row restates what the session's total had before there was a ledger. */
    if (!session.counts || str_is(cost_source, "carried_forward"))
        return;
    struct dialogue *dialogue = &session.chat;
    chat_time(row_bytes(row, "created_timestamp"), &dialogue->origin.time_ms);
    hash_add(&dialogue->entry, row_bytes(row, "key"));
    hash_add_int(&dialogue->entry, dialogue->origin.time_ms);
    struct call call = chat_call(dialogue, tokens_in(row, "", out));
    call.lacks_counts |=
        row_bytes(row, "input_tokens").len == 0 || row_bytes(row, "output_tokens").len == 0;
    call.model = row_name(row, "model", NAME_MAX_BYTES, out);
    call.purpose = row_int(row, "is_compaction") ? STR("compaction") : STR_EMPTY;
    if (str_is(cost_source, "provider_reported"))
        call.reported_cost = own_cost_of(row_json(row, "cost"));
    dialogue_call(dialogue, call);
}

/* Goose can write the messages of a session again, under new row ids. */
static struct row_cursor *enter_message(struct dialogue *dialogue, const struct feed_row *at)
{
    struct row_cursor *row = feed_find(at, "sources/goose#message", row_bytes(at->row, "key"));
    chat_time(row_bytes(row, "created_timestamp"), &dialogue->origin.time_ms);
    dialogue->origin.time_ms += row_int(at->row, "place") * CHAT_STEP_MS;
    hash_add_int(&dialogue->entry, dialogue->origin.time_ms);
    return row;
}

static void read_reply_as_call(struct transcript *file, const struct feed_row *at,
                               struct records *out)
{
    struct session session = session_at(file, at, out);
    struct row_cursor *row = enter_message(&session.chat, at);
    if (session.counts && str_is(row_bytes(row, "role"), "assistant"))
        dialogue_call(&session.chat, chat_call(&session.chat, (struct tokens){0}));
}

static void read_result(struct dialogue *dialogue, struct span part)
{
    struct records *out = dialogue->out;
    struct span result = span_get(part, "toolResult");
    struct span content = chat_first(result, "value.content value error");
    /* The same text may follow once more, for the user's eyes. */
    struct span first, second;
    struct span_cursor blocks = span_elements(content);
    if (span_next_element(&blocks, &first) && span_next_element(&blocks, &second) &&
        span_given(chat_get(second, "annotations.audience")))
        content = span_get(first, "text");
    bool failed = span_is(span_get(result, "status"), "error") ||
                  span_is_true(chat_get(result, "value.isError"));
    struct tool_end end = {
        .id = records_name(out, span_get(part, "id"), ID_MAX),
        .outcome = failed ? OUTCOME_FAILED : OUTCOME_OK,
        .output = chat_text(out, content),
        .exit_code = maybe_of(chat_get(result, "value.structuredContent.exit_code")),
    };
    struct str printed = end.output;
    if (failed && !end.exit_code.known)
        end.exit_code = take_exit_code(&printed, "Command exited with code ");
    if (end.exit_code.known)
        end.kind = TOOL_SHELL;
    if (str_starts(end.output, "The user has declined to run this tool"))
        end.outcome = OUTCOME_DENIED;
    chat_tool_end(dialogue, end, false);
}

static void read_request(struct dialogue *dialogue, struct span part)
{
    struct span call = chat_get(part, "toolCall.value");
    const struct tool_start start = {
        records_name(dialogue->out, span_get(part, "id"), ID_MAX),
        records_name(dialogue->out, span_get(call, "name"), NAME_MAX_BYTES),
        span_get(call, "arguments"),
    };
    chat_tool_start(dialogue, start, STR_EMPTY);
    dialogue_state(dialogue, SESSION_RUNNING);
}

static void read_message(struct transcript *file, const struct feed_row *at, struct records *out)
{
    struct dialogue message = session_at(file, at, out).chat;
    struct row_cursor *row = enter_message(&message, at);
    bool is_reply = str_is(row_bytes(row, "role"), "assistant");
    bool is_shown = !span_is_false(span_get(row_json(row, "metadata_json"), "userVisible"));
    struct span part;
    struct span_cursor parts = span_elements(row_json(row, "content_json"));
    for (int64_t place = 0; span_next_element(&parts, &part); place++) {
        struct dialogue dialogue = chat_part(&message, place);
        struct span type = span_get(part, "type");
        if (span_is(type, "toolRequest")) {
            read_request(&dialogue, part);
        } else if (span_is(type, "toolResponse")) {
            read_result(&dialogue, part);
        } else if (span_is(type, "thinking") || span_is(type, "reasoning")) {
            dialogue_say(&dialogue, MESSAGE_THINKING, chat_first(part, "thinking text"));
        } else if (span_is(type, "text") && is_reply) {
            dialogue_say(&dialogue, MESSAGE_ASSISTANT, span_get(part, "text"));
            dialogue_state(&dialogue, SESSION_IDLE);
        } else if (span_is(type, "text")) {
            dialogue_prompt(&dialogue, span_get(part, "text"), is_shown);
        }
    }
}

static const struct feed feeds[] = {
    {"sources/goose#sessions", NULL, read_session},
    {"sources/goose#plain_sessions", NULL, read_session, .is_fallback = true},
    {"sources/goose#sessions_by_calls", "sources/goose#calls", read_call, .is_extra = true},
    {"sources/goose#sessions_by_replies", "sources/goose#messages", read_reply_as_call,
     .is_extra = true, .is_fallback = true},
    {"sources/goose#sessions_by_messages", "sources/goose#messages", read_message, .is_text = true,
     .is_extra = true},
    {0},
};

const struct agent goose_agent = {
    .name = "goose",
    .roots = roots,
    .reader_version = 1,
    .is_database = is_database,
    .tables = tables,
    .feeds = feeds,
};
