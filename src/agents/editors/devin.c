/* Devin's CLI and its desktop's local agent. Messages are nodes of a forest in which one message is
 * copied many times, also into other sessions, so everything goes by the message's own id. */
#include "cascade.h"

#include "tma1/base/fs.h"

static const struct agent_root roots[] = {
    XDG_DATA_ROOT("devin/cli", ""),
    {NULL, ".codeium", "windsurf/cascade", ""},
    {NULL, ".codeium", "windsurf-next/cascade", ""},
    {0},
};

static const char *const tables[] = {"sessions", "message_nodes", "chain", NULL};

static bool is_database(struct str path)
{
    return str_is(path_base(path), "sessions.db");
}

static struct dialogue chat_of(const struct transcript *file, const struct feed_row *at,
                               struct records *out)
{
    struct str id = row_name(at->group, "key", ID_MAX, out);
    struct row_cursor *row = feed_find(at, "sources/devin#session", id);
    struct dialogue chat = dialogue_in(&devin_agent, file, out);
    int64_t created_ms = 0;
    chat_time(row_bytes(row, "created_at"), &created_ms);
    chat_enter(&chat, id, STR_EMPTY, created_ms);
    chat.origin.cwd = row_name(row, "working_directory", PATH_MAX_BYTES, out);
    chat.model = row_name(row, "model", NAME_MAX_BYTES, out);
    chat.is_retold = true;
    return chat;
}

static void read_session(struct transcript *file, const struct feed_row *at, struct records *out)
{
    const struct dialogue chat = chat_of(file, at, out);
    struct row_cursor *row = feed_find(at, "sources/devin#session", chat.origin.session_id);
    chat_announce(&chat, file->path, row_bytes(row, "title"), TITLE_GENERATED);
}

/* Makes the dialogue that of the node's message, and returns the message. */
static struct span enter_node(struct dialogue *dialogue, const struct feed_row *at)
{
    struct row_cursor *row =
        DATABASE_QUERY(at->database, "sources/devin#node", row_bytes(at->row, "version"));
    row_next(row);
    struct span message = row_json(row, "chat_message");
    struct span metadata = span_get(message, "metadata");
    struct origin *origin = &dialogue->origin;
    if (!chat_time(span_source(span_get(metadata, "created_at")), &origin->time_ms)) {
        chat_time(row_bytes(row, "created_at"), &origin->time_ms);
        origin->time_ms += row_int(at->row, "place") * CHAT_STEP_MS;
    }
    struct str id = span_raw(span_get(message, "message_id"));
    if (id.len > 0)
        dialogue->entry = (struct hash){0};
    hash_add(&dialogue->entry, str_or(id, row_bytes(at->row, "key")));
    /* The session's own may be a way of choosing one, such as "adaptive". */
    dialogue->model =
        str_or(records_name(dialogue->out, span_get(metadata, "generation_model"), NAME_MAX_BYTES),
               dialogue->model);
    return message;
}

static void read_call(struct transcript *file, const struct feed_row *at, struct records *out)
{
    struct dialogue dialogue = chat_of(file, at, out);
    struct span message = enter_node(&dialogue, at);
    struct span metrics = chat_get(message, "metadata.metrics");
    const struct tokens tokens = {
        .input = count_of(span_get(metrics, "input_tokens")),
        .output = count_of(span_get(metrics, "output_tokens")),
        .cache_read = count_of(span_get(metrics, "cache_read_tokens")),
        .cache_write = count_of(span_get(metrics, "cache_creation_tokens")),
    };
    struct call call = chat_call(&dialogue, tokens);
    if (call.lacks_counts && !span_is(span_get(message, "role"), "assistant"))
        return;
    call.duration_ms = maybe_of(span_get(metrics, "total_time_ms"));
    call.ttft_ms = maybe_of(span_get(metrics, "ttft_ms"));
    dialogue_call(&dialogue, call);
}

static void read_reply(const struct dialogue *reply, struct span message)
{
    struct records *out = reply->out;
    struct dialogue part = chat_part(reply, 0);
    dialogue_say(&part, MESSAGE_THINKING, chat_first(message, "thinking.thinking thinking"));
    part = chat_part(reply, 1);
    dialogue_say(&part, MESSAGE_ASSISTANT, span_get(message, "content"));
    int64_t state = SESSION_IDLE;
    part = chat_part(reply, 2);
    struct span call, calls = span_get(message, "tool_calls");
    for (struct span_cursor at = span_elements(calls); span_next_element(&at, &call);) {
        const struct tool_start start = {
            records_name(out, span_get(call, "id"), ID_MAX),
            records_name(out, chat_first(call, "name function.name"), NAME_MAX_BYTES),
            chat_first(call, "arguments function.arguments"),
        };
        chat_tool_start(&part, start, STR_EMPTY);
        state = SESSION_RUNNING;
    }
    dialogue_state(&part, state);
}

static void read_result(struct dialogue *dialogue, struct span message)
{
    struct span more = chat_get(message, "metadata.extensions");
    bool failed = span_is_false(chat_get(more, "chisel/tool_result_meta.success"));
    struct span terminal = span_get(more, "chisel/terminal_output");
    const struct tool_end end = {
        .id = records_name(dialogue->out, span_get(message, "tool_call_id"), ID_MAX),
        .kind = span_given(terminal) ? TOOL_SHELL : TOOL_OTHER,
        .outcome = failed ? OUTCOME_FAILED : OUTCOME_OK,
        .output = chat_text(dialogue->out, span_get(message, "content")),
        .exit_code = maybe_of(chat_get(terminal, "exit.exit_code")),
        .duration_ms = maybe_of(chat_get(more, "chisel/tool_call_timing.duration_ms")),
    };
    chat_tool_end(dialogue, end, false);
}

static void read_message(struct transcript *file, const struct feed_row *at, struct records *out)
{
    struct dialogue dialogue = chat_of(file, at, out);
    struct span message = enter_node(&dialogue, at);
    struct span role = span_get(message, "role");
    struct span is_typed = chat_get(message, "metadata.is_user_input");
    if (span_is(role, "user"))
        dialogue_prompt(&dialogue, span_get(message, "content"),
                        span_is_true(is_typed) || span_type(is_typed) == SPAN_ABSENT);
    else if (span_is(role, "assistant"))
        read_reply(&dialogue, message);
    else if (span_is(role, "tool"))
        read_result(&dialogue, message);
}

static int read_document(struct transcript *file, struct str content, struct records *out,
                         struct error *err)
{
    (void)content;
    return cascade_ask_editor(&devin_agent, file, out, err);
}

static const struct feed feeds[] = {
    {"sources/devin#titled_sessions", NULL, read_session, .is_extra = true},
    {"sources/devin#sessions", NULL, read_session, .is_extra = true, .is_fallback = true},
    {"sources/devin#sessions", "sources/devin#nodes", read_call},
    {"sources/devin#sessions", "sources/devin#chain", read_message, .is_text = true,
     .is_extra = true},
    {0},
};

const struct agent devin_agent = {
    .name = "devin",
    .roots = roots,
    .reader_version = 1,
    .is_document = cascade_is_wanted,
    .read_document = read_document,
    .is_database = is_database,
    .tables = tables,
    .feeds = feeds,
};
