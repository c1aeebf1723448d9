/* A chat's header and messages. A rewind drops messages, but their tokens were spent. */
#include "gemini_cli.h"

#include "tma1/base/fs.h"

struct tokens gemini_tokens(int64_t input, int64_t tool, int64_t cached, int64_t output,
                            int64_t thoughts)
{
    struct tokens tokens = {input, output + thoughts, thoughts, cached};
    tokens_exclude_cache(&tokens);
    tokens.input += tool;
    return tokens;
}

static struct dialogue dialogue_of(const struct transcript *file, struct records *out)
{
    const struct gemini_state *state = file->state;
    struct dialogue dialogue = dialogue_in(&gemini_cli_agent, file, out);
    struct str name = path_base(file->path), stem;
    str_split(&name, '.', &stem);
    struct str id = str_or(arena_copy(&out->arena, str_of(state->session_id)), stem);
    dialogue.origin.session_id = str_or(gemini_parent_of(file), id);
    dialogue.origin.agent_id = gemini_parent_of(file).len > 0 ? id : STR_EMPTY;
    dialogue.origin.cwd = arena_copy(&out->arena, str_of(state->cwd));
    time_of_number(state->last_ms, &dialogue.origin.time_ms);
    return dialogue;
}

static bool is_news(struct gemini_state *state, struct hash entry, struct span first,
                    struct span second)
{
    hash_add(&entry, span_source(first));
    hash_add(&entry, span_source(second));
    for (size_t i = 0; i < GEMINI_SAID_MAX; i++) {
        if (state->said[i] == entry.low)
            return false;
    }
    state->said[state->next_said++ % GEMINI_SAID_MAX] = entry.low;
    return true;
}

static void read_call(struct dialogue *dialogue, struct span id, struct span usage)
{
    struct span input, tool, cached, output, thoughts;
    SPAN_PICK(usage, {"input", &input}, {"tool", &tool}, {"cached", &cached}, {"output", &output},
              {"thoughts", &thoughts});
    struct call call = {
        .id = str_or(records_name(dialogue->out, id, ID_MAX),
                     records_hash(dialogue->out, dialogue->entry)),
        .status = CALL_OK,
        .tokens = gemini_tokens(count_of(input), count_of(tool), count_of(cached), count_of(output),
                                count_of(thoughts)),
    };
    call.lacks_counts = !maybe_of(input).known || !maybe_of(output).known;
    if (maybe_of(input).known)
        call_allow_match(&call, dialogue->origin.session_id, MATCH_FILE);
    dialogue_call(dialogue, call);
}

static void read_thoughts(struct dialogue *dialogue, struct span thoughts)
{
    struct buf text = BUF_INIT;
    struct span thought;
    for (struct span_cursor at = span_elements(thoughts); span_next_element(&at, &thought);) {
        buf_add_cstr(&text, text.len > 0 ? "\n\n" : "");
        span_add_text(&text, span_get(thought, "subject"), MESSAGE_MAX);
        buf_add_char(&text, '\n');
        span_add_text(&text, span_get(thought, "description"), MESSAGE_MAX);
    }
    if (str_trim(buf_str(&text)).len > 0)
        dialogue_message(dialogue, MESSAGE_THINKING, STR_EMPTY)->content =
            records_copy(dialogue->out, str_trim(buf_str(&text)), MESSAGE_MAX);
    buf_release(&text);
}

/* Content is a string until a resume turns it into parts, thoughts among them. */
static void read_text(struct dialogue *dialogue, struct span content)
{
    struct span part;
    dialogue->message_count = 1;
    if (span_type(content) == SPAN_STRING)
        dialogue_say(dialogue, MESSAGE_ASSISTANT, content);
    for (struct span_cursor at = span_elements(content); span_next_element(&at, &part);) {
        if (!span_is_true(span_get(part, "thought")))
            dialogue_say(dialogue, MESSAGE_ASSISTANT, span_get(part, "text"));
    }
}

/* A tool call's own time is overwritten when it ends, so it starts at its message's. */
static void read_tools(struct dialogue *dialogue, struct gemini_state *state, struct span calls)
{
    int64_t start_ms = dialogue->origin.time_ms;
    struct span call, id, status, stamp;
    for (struct span_cursor at = span_elements(calls); span_next_element(&at, &call);) {
        SPAN_PICK(call, {"id", &id}, {"status", &status}, {"timestamp", &stamp});
        dialogue->origin.time_ms = start_ms;
        if (is_news(state, dialogue->entry, id, id))
            gemini_start_tool(dialogue, call);
        time_of(stamp, &dialogue->origin.time_ms);
        if (gemini_tool_has_ended(call) && is_news(state, dialogue->entry, id, status))
            gemini_end_tool(dialogue, call);
        dialogue_state(dialogue,
                       span_is(status, "awaiting_approval") ? SESSION_WAITING : SESSION_RUNNING);
    }
}

static void read_reply(struct dialogue *dialogue, struct gemini_state *state, struct span message)
{
    struct span id, model, usage, content, thoughts, calls, call;
    SPAN_PICK(message, {"id", &id}, {"model", &model}, {"tokens", &usage}, {"content", &content},
              {"thoughts", &thoughts}, {"toolCalls", &calls});
    dialogue->model = records_name(dialogue->out, model, NAME_MAX_BYTES);
    /* One with neither tokens nor text holds only the tool calls of the one before. */
    if (span_type(usage) == SPAN_OBJECT || (span_given(model) && span_raw(content).len > 0))
        read_call(dialogue, id, usage);
    struct span_cursor cursor = span_elements(calls);
    if (!span_next_element(&cursor, &call))
        dialogue_state(dialogue, SESSION_IDLE);
    if (dialogue->numbers_only)
        return;
    if (is_news(state, dialogue->entry, content, thoughts)) {
        read_thoughts(dialogue, thoughts);
        read_text(dialogue, content);
    }
    read_tools(dialogue, state, calls);
}

/* Tool results come as the user's messages too, and have no text. */
static void read_prompt(struct dialogue *dialogue, struct span message)
{
    struct span content, typed;
    SPAN_PICK(message, {"content", &content}, {"displayContent", &typed});
    if (span_given(typed))
        content = typed;
    struct str opening = content_text(dialogue->out, content, NAME_MAX_BYTES);
    if (opening.len > 0 && !str_starts(opening, "<session_context>"))
        dialogue_prompt(dialogue, content,
                        !str_contains(span_source(content), "\"functionResponse\":") &&
                            !str_starts(opening, "System: Please continue"));
}

static void read_message(struct transcript *file, struct span message, struct records *out)
{
    struct gemini_state *state = file->state;
    struct span id, type, stamp;
    SPAN_PICK(message, {"id", &id}, {"type", &type}, {"timestamp", &stamp});
    time_of(stamp, &state->last_ms);
    if (state->cwd[0] == '\0')
        gemini_guess_project(file, span_get(message, "toolCalls"), out);
    struct dialogue dialogue = dialogue_of(file, out);
    hash_add(&dialogue.entry, span_raw(id));
    hash_add(&dialogue.entry, span_raw(stamp));
    if (span_is(type, "gemini"))
        read_reply(&dialogue, state, message);
    else if (span_is(type, "user"))
        read_prompt(&dialogue, message);
}

/* A header, a change to one, or a whole document. */
static void read_header(struct transcript *file, struct span header, struct records *out)
{
    struct gemini_state *state = file->state;
    struct span id, hash, start, summary, messages, message;
    SPAN_PICK(header, {"sessionId", &id}, {"projectHash", &hash}, {"startTime", &start},
              {"summary", &summary}, {"messages", &messages});
    remember_name(state->session_id, sizeof(state->session_id), id, out);
    if (!state->has_header) {
        state->has_header = true;
        time_of(start, &state->last_ms);
        remember_name(state->project_hash, sizeof(state->project_hash), hash, out);
        str_copy(state->cwd, sizeof(state->cwd), gemini_project_of(file, hash, out));
        struct dialogue dialogue = dialogue_of(file, out);
        dialogue_session_start(&dialogue, file->path, STR_EMPTY);
    }
    for (struct span_cursor at = span_elements(messages); span_next_element(&at, &message);)
        read_message(file, message, out);
    if (span_given(summary)) {
        struct dialogue dialogue = dialogue_of(file, out);
        dialogue_title(&dialogue, summary, TITLE_GENERATED);
    }
}

void gemini_read_line(struct transcript *file, struct span line, struct records *out)
{
    struct span change, type, session_id;
    SPAN_PICK(line, {"$set", &change}, {"type", &type}, {"sessionId", &session_id});
    if (span_given(type))
        read_message(file, line, out);
    else if (span_given(change) || span_given(session_id))
        read_header(file, span_given(change) ? change : line, out);
}

int gemini_read_document(struct transcript *file, struct str content, struct records *out,
                         struct error *err)
{
    struct span chat;
    if (span_parse(content, &chat, err) < 0)
        return -1;
    if (span_type(span_get(chat, "messages")) != SPAN_ARRAY)
        return error_set(err, "its version is unknown (it has no list of messages)");
    read_header(file, chat, out);
    return 0;
}
