/* What a session, a message and a part say, wherever they are kept. */
#include "opencode.h"

static struct dialogue dialogue_of(const struct opencode_reader *reader, struct span message)
{
    const struct opencode_session *session = &reader->session;
    struct records *out = reader->out;
    struct span time, model, path;
    SPAN_PICK(message, {"time", &time}, {"modelID", &model}, {"path", &path});
    struct dialogue dialogue = dialogue_in(&opencode_agent, reader->file, out);
    struct origin *origin = &dialogue.origin;
    origin->session_id = session->root_id;
    origin->agent_id = str_equal(session->id, session->root_id) ? STR_EMPTY : session->id;
    origin->cwd =
        str_or(records_name(out, span_get(path, "cwd"), PATH_MAX_BYTES), session->directory);
    time_of_number(session->created_ms, &origin->file_created_ms);
    time_of_number(session->created_ms, &origin->time_ms);
    time_of_number(span_int_or(span_get(time, "created"), 0), &origin->time_ms);
    /* A fork copies messages under new ids, and keeps their times. */
    if (origin->time_ms < session->created_ms)
        origin->rank = RANK_COPY;
    dialogue.model = records_name(out, model, NAME_MAX_BYTES);
    return dialogue;
}

void opencode_read_session(const struct opencode_reader *reader)
{
    const struct opencode_session *session = &reader->session;
    struct dialogue dialogue = dialogue_of(reader, (struct span){0});
    dialogue_session_start(&dialogue, reader->file->path, STR_EMPTY);
    struct activity *activity = dialogue_activity(&dialogue);
    if (dialogue.origin.agent_id.len > 0) {
        activity->thread_id = session->id;
    } else if (!str_starts(session->title, "New session - ")) {
        activity->title = title_of(reader->out, session->title);
        activity->title_rank = TITLE_GENERATED;
    }
}

static bool is_before_1_3_16(struct str version)
{
    const int64_t limit[] = {1, 3, 16};
    struct str part;
    for (size_t i = 0; i < COUNT_OF(limit) && str_split(&version, '.', &part); i++) {
        struct maybe number = leading_number(part);
        if (!number.known || number.value != limit[i])
            return number.known && number.value < limit[i];
    }
    return false;
}

static struct tokens tokens_of(struct span usage, struct str version)
{
    struct span input, output, reasoning, cache, total;
    SPAN_PICK(usage, {"input", &input}, {"output", &output}, {"reasoning", &reasoning},
              {"cache", &cache}, {"total", &total});
    struct tokens tokens = {count_of(input), count_of(output), count_of(reasoning),
                            count_of(span_get(cache, "read")), count_of(span_get(cache, "write"))};
    /* Output used to include reasoning, for most providers. The total shows whether it does. */
    int64_t sum = tokens.input + tokens.output + tokens.cache_read + tokens.cache_write;
    bool is_included = count_of(total) > 0 ? count_of(total) == sum : is_before_1_3_16(version);
    if (!is_included || tokens.reasoning > tokens.output)
        tokens.output += tokens.reasoning;
    return tokens;
}

/* What a fork's copy of a finished call has in common with it. */
static struct str likeness_of(const struct dialogue *dialogue, const struct tokens *tokens)
{
    struct hash likeness = {0};
    hash_add(&likeness, dialogue->model);
    hash_add_int(&likeness, dialogue->origin.time_ms);
    hash_add_int(&likeness, tokens->input);
    hash_add_int(&likeness, tokens->output);
    return records_hash(dialogue->out, likeness);
}

static void read_failure(struct call *call, struct span error, struct records *out)
{
    struct span data = span_get(error, "data");
    bool was_aborted = span_is(span_get(error, "name"), "MessageAbortedError");
    call->status = was_aborted ? CALL_CANCELLED : CALL_ERROR;
    call->http_status = count_of(span_get(data, "statusCode"));
    call->error = records_text(out, span_get(data, "message"), ERROR_SUMMARY_MAX);
}

void opencode_read_message(const struct opencode_reader *reader, struct str id, struct span message)
{
    struct span role, time, usage, cost, error, finish, summary;
    SPAN_PICK(message, {"role", &role}, {"time", &time}, {"tokens", &usage}, {"cost", &cost},
              {"error", &error}, {"finish", &finish}, {"summary", &summary});
    if (!span_is(role, "assistant"))
        return;
    struct dialogue dialogue = dialogue_of(reader, message);
    int64_t completed_ms = span_int_or(span_get(time, "completed"), 0);
    struct call call = {
        .id = dialogue.origin.rank == RANK_COPY ? STR_EMPTY : id,
        .purpose = span_is_true(summary) ? STR("compaction") : STR_EMPTY,
        .tokens = tokens_of(usage, reader->session.version),
        .reported_cost = own_cost_of(cost),
    };
    const struct tokens *tokens = &call.tokens;
    if (span_given(error))
        read_failure(&call, error, reader->out);
    if (tokens->input + tokens->output + tokens->cache_read + tokens->cache_write > 0) {
        call.status = span_given(error) ? CALL_INCOMPLETE : CALL_OK;
    } else if (!span_given(error) && completed_ms > 0 && span_given(finish) &&
               !opencode_is_own_message(reader, id)) {
        call.status = CALL_OK;
        call.lacks_counts = true;
    }
    if (call.status != CALL_CANCELLED)
        call_allow_match(&call, reader->session.id, MATCH_FILE);
    if (completed_ms > 0 || call.id.len == 0)
        call.request_id = likeness_of(&dialogue, tokens);
    /* A message starts with no tokens. One for a command that the user ran never gets any. */
    if (call.status != 0)
        dialogue_call(&dialogue, call);
    bool ends_turn =
        time_of_number(completed_ms, &dialogue.origin.time_ms) && !span_is(finish, "tool-calls");
    dialogue_state(&dialogue, ends_turn ? SESSION_IDLE : SESSION_RUNNING);
}

static int64_t outcome_of_error(struct str error)
{
    if (str_starts(error, "Tool execution aborted"))
        return OUTCOME_INTERRUPTED;
    return str_contains(str_head(error, 100), "The user rejected permission") ? OUTCOME_DENIED
                                                                              : OUTCOME_FAILED;
}

static void read_tool(struct dialogue *dialogue, struct span part)
{
    struct records *out = dialogue->out;
    struct span state = span_get(part, "state");
    struct span status, input, output, error, metadata, time;
    SPAN_PICK(state, {"status", &status}, {"input", &input}, {"output", &output}, {"error", &error},
              {"metadata", &metadata}, {"time", &time});
    if (span_is(status, "pending"))
        return;
    struct str id = records_name(out, span_get(part, "callID"), ID_MAX);
    const struct tool_start start = {dialogue_tool_id(dialogue, id),
                                     records_name(out, span_get(part, "tool"), NAME_MAX_BYTES),
                                     input};
    time_of_number(span_int_or(span_get(time, "start"), 0), &dialogue->origin.time_ms);
    dialogue_tool_start(dialogue, &start);
    bool failed = span_is(status, "error");
    if (!failed && !span_is(status, "completed"))
        return;
    struct buf text = BUF_INIT;
    span_add_text(&text, failed ? error : output, SIZE_MAX);
    struct tool_end end = {
        .id = start.id,
        .kind = tool_kind_of(start.name),
        .outcome = failed ? outcome_of_error(buf_str(&text)) : OUTCOME_OK,
        .output = buf_str(&text),
        .exit_code = maybe_of(span_get(metadata, "exit")),
        .edited_path = records_name(out, span_get(input, "filePath"), PATH_MAX_BYTES),
        .diff = span_get(metadata, "diff"),
    };
    time_of_number(span_int_or(span_get(time, "end"), 0), &dialogue->origin.time_ms);
    dialogue_tool_end(dialogue, &end);
    buf_release(&text);
}

void opencode_read_part(const struct opencode_reader *reader, struct str id, struct span part,
                        struct span message)
{
    struct dialogue dialogue = dialogue_of(reader, message);
    if (dialogue.origin.rank == RANK_COPY || reader->session.id.len == 0)
        return;
    hash_add(&dialogue.entry, id);
    struct span type, text, time, synthetic;
    SPAN_PICK(part, {"type", &type}, {"text", &text}, {"time", &time}, {"synthetic", &synthetic});
    /* A part's own start is overwritten when it ends, so text that is still coming waits. */
    bool is_whole = !span_given(time) || span_given(span_get(time, "end"));
    if (span_is(type, "tool")) {
        read_tool(&dialogue, part);
    } else if (span_is(type, "compaction")) {
        dialogue_event(&dialogue, "ContextCompaction", id);
    } else if (span_is(type, "text") && span_is(span_get(message, "role"), "user")) {
        dialogue_prompt(&dialogue, text, !span_is_true(synthetic));
    } else if (is_whole && (span_is(type, "text") || span_is(type, "reasoning"))) {
        time_of_number(span_int_or(span_get(time, "start"), 0), &dialogue.origin.time_ms);
        dialogue_say(&dialogue, span_is(type, "text") ? MESSAGE_ASSISTANT : MESSAGE_THINKING, text);
    }
}
