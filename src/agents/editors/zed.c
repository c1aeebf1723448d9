/* Zed. A thread is one row of compressed JSON, rewritten at each save. It has a total of its
 * tokens, and its messages have neither a time nor a model. */
#include "chat.h"

#include "tma1/base/fs.h"

static const struct agent_root roots[] = {
    XDG_DATA_ROOT("zed/threads", ""),
    MACOS_APP_ROOT("Zed/threads", ""),
    {NULL, ".var/app/dev.zed.Zed/data", "zed/threads", ""},
    {0},
};

static const char *const tables[] = {"threads", NULL};

static bool is_database(struct str path)
{
    return str_is(path_base(path), "threads.db");
}

static struct tokens tokens_of(struct span usage)
{
    return (struct tokens){
        .input = count_of(span_get(usage, "input_tokens")),
        .output = count_of(span_get(usage, "output_tokens")),
        .cache_read = count_of(span_get(usage, "cache_read_input_tokens")),
        .cache_write = count_of(span_get(usage, "cache_creation_input_tokens")),
    };
}

/* A string, a part, or an array of parts. */
static void add_text(struct buf *text, struct span content)
{
    struct span part;
    for (struct span_cursor at = span_elements(content); span_next_element(&at, &part);)
        add_text(text, part);
    if (span_type(content) == SPAN_OBJECT)
        content = chat_first(content, "Text text Mention.uri.File.abs_path");
    if (span_type(content) == SPAN_STRING)
        span_add_text(text, content, SIZE_MAX);
}

static struct span text_of(struct records *out, struct span content)
{
    struct buf text = BUF_INIT;
    add_text(&text, content);
    struct span quoted = chat_quote(out, buf_str(&text));
    buf_release(&text);
    return quoted;
}

/* A relative path starts with the name of the project's folder. */
static struct str path_of(const struct dialogue *dialogue, struct span input)
{
    struct str path = records_name(dialogue->out, span_get(input, "path"), PATH_MAX_BYTES);
    struct str rest = path, first;
    bool is_named =
        str_split(&rest, '/', &first) && str_equal(first, path_base(dialogue->origin.cwd));
    return is_named && first.len > 0 && rest.len > 0 ? rest : path;
}

/* Results are a map by id, or an array in older threads. */
static void read_tool(struct dialogue *dialogue, struct span use, const struct map *results)
{
    struct records *out = dialogue->out;
    const struct tool_start start = {
        records_name(out, span_get(use, "id"), ID_MAX),
        records_name(out, span_get(use, "name"), NAME_MAX_BYTES),
        chat_unquote(out, chat_first(use, "raw_input input.value input")),
    };
    struct str path = path_of(dialogue, start.input);
    struct tool_end end = {.id = start.id, .kind = chat_tool_start(dialogue, start, path)};
    struct span result = chat_find(results, span_raw(span_get(use, "id")));
    if (!span_given(result))
        return;
    end.output = chat_text(out, text_of(out, span_get(result, "content")));
    end.outcome = span_is_true(span_get(result, "is_error")) ? OUTCOME_FAILED : OUTCOME_OK;
    if (end.outcome == OUTCOME_FAILED && str_starts(end.output, "Tool canceled by user"))
        end.outcome = OUTCOME_INTERRUPTED;
    if (end.outcome == OUTCOME_FAILED && str_starts(end.output, "Permission to run tool denied"))
        end.outcome = OUTCOME_DENIED;
    if (end.kind == TOOL_SHELL && str_starts(end.output, "Command "))
        end.exit_code = chat_exit_code(end.output, "failed with exit code ");
    end.edited_path = end.kind == TOOL_EDIT ? path : STR_EMPTY;
    end.diff = chat_get(result, "output.diff");
    chat_tool_end(dialogue, end, false);
}

/* Returns whether it calls a tool. */
static bool read_parts(const struct dialogue *reply, struct span parts, const struct map *results,
                       int64_t *place)
{
    bool has_tool = false;
    struct span part;
    for (struct span_cursor at = span_elements(parts); span_next_element(&at, &part);) {
        struct dialogue dialogue = chat_part(reply, (*place)++);
        struct span use = span_given(span_get(part, "name")) ? part : span_get(part, "ToolUse");
        bool is_thought =
            span_given(span_get(part, "Thinking")) || span_is(span_get(part, "type"), "thinking");
        has_tool |= span_given(use);
        if (!span_given(use))
            dialogue_say(&dialogue, is_thought ? MESSAGE_THINKING : MESSAGE_ASSISTANT,
                         chat_first(part, "Text Thinking.text text"));
        else if (!dialogue.numbers_only)
            read_tool(&dialogue, use, results);
    }
    return has_tool;
}

/* `usage` is that of the turn's latest call, which is this one if it ends the turn. */
static void read_reply(struct dialogue *dialogue, struct span reply, struct span usage)
{
    struct map results = chat_index(dialogue->out, span_get(reply, "tool_results"), "tool_use_id");
    int64_t place = 0;
    bool has_tool = read_parts(dialogue, chat_first(reply, "content segments"), &results, &place);
    has_tool |= read_parts(dialogue, span_get(reply, "tool_uses"), &results, &place);
    map_release(&results, NULL);
    dialogue_call(dialogue, chat_call(dialogue, tokens_of(has_tool ? (struct span){0} : usage)));
    dialogue_state(dialogue, has_tool ? SESSION_RUNNING : SESSION_IDLE);
}

static void read_messages(const struct dialogue *chat, struct span thread, int64_t saved_ms)
{
    struct span message, messages = span_get(thread, "messages");
    struct map usages = chat_index(chat->out, span_get(thread, "request_token_usage"), NULL);
    size_t count = span_count(messages);
    struct span turn_id = {0};
    size_t place = 0, turn_start = 0;
    for (struct span_cursor at = span_elements(messages); span_next_element(&at, &message);
         place++) {
        struct span role = span_get(message, "role");
        struct span prompt = span_is(role, "user") ? message : span_get(message, "User");
        struct span reply = span_is(role, "assistant") ? message : span_get(message, "Agent");
        if (span_given(span_get(prompt, "id"))) {
            turn_id = span_get(prompt, "id");
            turn_start = place;
        }
        struct dialogue dialogue = *chat;
        dialogue.origin.time_ms = chat_saved_time(saved_ms, place, count);
        hash_add(&dialogue.entry, span_source(turn_id));
        hash_add_int(&dialogue.entry, (int64_t)(place - turn_start));
        if (span_given(prompt))
            dialogue_prompt(&dialogue, text_of(chat->out, chat_first(prompt, "content segments")),
                            !span_is_true(span_get(prompt, "is_hidden")));
        else if (span_given(reply))
            read_reply(&dialogue, reply, chat_find(&usages, span_raw(turn_id)));
        else if (span_given(span_get(message, "Compaction")))
            dialogue_event(&dialogue, "ContextCompaction", records_hash(chat->out, dialogue.entry));
    }
    map_release(&usages, NULL);
}

static void read_place(struct dialogue *chat, struct row_cursor *row, struct span thread)
{
    struct records *out = chat->out;
    struct span worktree = {0};
    struct span_cursor worktrees =
        span_elements(chat_get(thread, "initial_project_snapshot.worktree_snapshots"));
    span_next_element(&worktrees, &worktree);
    struct str folders = row_name(row, "folder_paths", PATH_MAX_BYTES, out);
    if (!str_split(&folders, '\n', &chat->origin.cwd))
        chat->origin.cwd = records_name(out, span_get(worktree, "worktree_path"), PATH_MAX_BYTES);
    chat->origin.branch =
        records_name(out, chat_get(worktree, "git_state.current_branch"), NAME_MAX_BYTES);
}

static void read_thread(struct transcript *file, const struct feed_row *at, struct records *out)
{
    struct str id = row_name(at->row, "key", ID_MAX, out);
    struct row_cursor *row = feed_find(at, "sources/zed#thread", id);
    struct span thread = row_json(row, "data");
    struct span messages = span_get(thread, "messages");
    file->skipped += span_given(thread) && span_type(messages) != SPAN_ARRAY;
    size_t count = span_count(messages);
    if (count == 0)
        return;
    int64_t saved_ms = file->created_ms, created_ms = INT64_MAX;
    chat_time(row_bytes(row, "updated_at"), &saved_ms);
    if (!chat_time(row_bytes(row, "created_at"), &created_ms))
        time_of(chat_get(thread, "initial_project_snapshot.timestamp"), &created_ms);
    int64_t first_ms = chat_saved_time(saved_ms, 0, count);

    struct dialogue chat = dialogue_in(&zed_agent, file, out);
    chat_enter(&chat, id, row_name(row, "parent_id", ID_MAX, out),
               created_ms < first_ms ? created_ms : first_ms);
    chat.is_retold = true;
    chat.model = records_name(out, chat_get(thread, "model.model"), NAME_MAX_BYTES);
    read_place(&chat, row, thread);
    chat_announce(&chat, file->path, STR_EMPTY, TITLE_STAND_IN);
    read_messages(&chat, thread, saved_ms);

    chat.origin.time_ms = saved_ms;
    struct str title = str_or(chat_text(out, span_get(thread, "title")), row_bytes(row, "summary"));
    if (!str_is(title, "New Thread"))
        chat_describe(&chat, title);
    chat_total(&chat, tokens_of(span_get(thread, "cumulative_token_usage")));
}

static const struct feed feeds[] = {
    {"sources/zed#threads", NULL, read_thread},
    {0},
};

const struct agent zed_agent = {
    .name = "zed",
    .roots = roots,
    .reader_version = 1,
    .is_database = is_database,
    .tables = tables,
    .feeds = feeds,
};
