/* The turns of a chat, and their calls. Tokens are recorded by the turn, so a turn is one call. */
#include "vscode.h"

#include "tma1/base/fs.h"

#include <string.h>

#define FOLDERS "workspaceStorage/*/chatSessions|globalStorage/emptyWindowChatSessions"
#define LATEST_VERSION 3

enum reply_state {
    REPLY_PENDING,
    REPLY_COMPLETE,
    REPLY_CANCELLED,
    REPLY_FAILED,
    REPLY_NEEDS_INPUT,
};

static const struct agent_root roots[] = {
    XDG_CONFIG_ROOT("Code/User", FOLDERS),
    XDG_CONFIG_ROOT("Code - Insiders/User", FOLDERS),
    MACOS_APP_ROOT("Code/User", FOLDERS),
    MACOS_APP_ROOT("Code - Insiders/User", FOLDERS),
    {0},
};

static bool is_document(struct str path)
{
    struct str folder = path_base(path_parent(path));
    return (str_is(folder, "chatSessions") || str_is(folder, "emptyWindowChatSessions")) &&
           (str_ends(path, ".json") || str_ends(path, ".jsonl"));
}

static struct str model_of(struct records *out, struct span name)
{
    struct str model = records_name(out, name, NAME_MAX_BYTES);
    return str_starts(model, "copilot/") ? str_skip(model, strlen("copilot/")) : model;
}

/* Returns false when the turn has no totals. */
static bool read_totals(const struct dialogue *turn, struct span totals, struct call call)
{
    struct span total;
    int64_t place = 0;
    for (struct span_cursor at = span_elements(totals); span_next_element(&at, &total); place++) {
        struct dialogue part = place == 0 ? *turn : chat_part(turn, place);
        struct tokens tokens = {
            .input = count_of(span_get(total, "inputTokens")),
            .output = count_of(span_get(total, "outputTokens")),
            .cache_read = count_of(span_get(total, "cachedTokens")),
        };
        tokens_exclude_cache(&tokens);
        struct call counted = chat_call(&part, tokens);
        counted.status = call.status < CALL_OK ? CALL_INCOMPLETE : call.status;
        counted.model = model_of(turn->out, span_get(total, "model"));
        counted.context_tokens = call.context_tokens;
        counted.duration_ms = call.duration_ms;
        dialogue_call(&part, counted);
    }
    return place > 0;
}

static void read_call(struct dialogue *turn, struct span request, bool has_reply)
{
    struct span result = span_get(request, "result");
    struct span error = span_get(result, "errorDetails");
    int64_t prompt = count_of(chat_first(request, "promptTokens result.metadata.promptTokens"));
    int64_t output = count_of(chat_first(request, "completionTokens result.metadata.outputTokens"));
    /* The prompt is the last call's, which is the turn's input only when there was no other. */
    bool is_whole = span_count(chat_get(result, "metadata.toolCallRounds")) <= 1;
    struct call call = chat_call(turn, (struct tokens){is_whole ? prompt : 0, output});
    call.lacks_counts = call.tokens.input == 0 || output == 0;
    call.context_tokens = prompt;
    call.duration_ms = maybe_of(chat_first(request, "elapsedMs result.timings.totalElapsed"));
    call.ttft_ms = maybe_of(chat_get(result, "timings.firstProgress"));
    call.error = records_text(turn->out, span_get(error, "message"), ERROR_SUMMARY_MAX);

    int64_t state = span_int_or(chat_get(request, "modelState.value"), REPLY_COMPLETE);
    bool failed = span_given(error) || state == REPLY_FAILED;
    bool was_cut = state != REPLY_COMPLETE || span_is_true(span_get(request, "isCanceled"));
    if ((failed || was_cut) && (has_reply || output > 0)) {
        call.status = CALL_INCOMPLETE;
    } else if (failed || was_cut) {
        call.status = failed && state != REPLY_CANCELLED ? CALL_ERROR : CALL_CANCELLED;
        call.tokens = (struct tokens){0};
        call.lacks_counts = false;
    }
    if (!read_totals(turn, span_get(request, "modelTotals"), call))
        dialogue_call(turn, call);
}

/* A reply is told anew, under other ids, when its turn ends. So it is read only then. */
static bool has_ended(struct span request, int64_t state)
{
    if (span_given(span_get(request, "modelState")))
        return state != REPLY_PENDING && state != REPLY_NEEDS_INPUT;
    return span_given(span_get(request, "result")) || span_is_true(span_get(request, "isCanceled"));
}

static void read_request(struct dialogue turn, struct span request, int64_t place, bool is_last)
{
    struct records *out = turn.out;
    if (!chat_time(span_source(span_get(request, "timestamp")), &turn.origin.time_ms))
        turn.origin.time_ms += place * CHAT_STEP_MS * CHAT_STEP_MS;
    hash_add(&turn.entry, str_or(span_raw(span_get(request, "requestId")),
                                 arena_printf(&out->arena, "%lld", (long long)place)));
    turn.model = model_of(out, chat_first(request, "result.metadata.resolvedModel modelId"));
    dialogue_prompt(&turn, chat_first(request, "message.text message"),
                    !span_is_true(span_get(request, "isSystemInitiated")));
    int64_t state = span_int_or(chat_get(request, "modelState.value"), REPLY_PENDING);
    if (is_last && !has_ended(request, state)) {
        if (state == REPLY_NEEDS_INPUT)
            dialogue_state(&turn, SESSION_WAITING);
        return;
    }
    read_call(&turn, request, vscode_read_reply(&turn, request));
    int64_t elapsed_ms = count_of(chat_first(request, "elapsedMs result.timings.totalElapsed"));
    time_of_number(turn.origin.time_ms + elapsed_ms, &turn.origin.time_ms);
    dialogue_state(&turn, SESSION_IDLE);
}

/* Without its workspace, a chat still says what its links are relative to. */
static struct str folder_of(const struct transcript *file, struct span state, struct records *out)
{
    struct str folder = str_or(chat_path(out, span_get(state, "workingDirectory")),
                               chat_workspace(file, "../workspace.json", out));
    struct span request, part;
    struct span_cursor requests = span_elements(span_get(state, "requests"));
    while (folder.len == 0 && span_next_element(&requests, &request)) {
        struct span_cursor parts = span_elements(span_get(request, "response"));
        while (folder.len == 0 && span_next_element(&parts, &part))
            folder = chat_path(out, span_get(part, "baseUri"));
    }
    return folder;
}

static int read_state(const struct transcript *file, struct str text, struct records *out,
                      struct error *err)
{
    struct span state, version, id, created, title, requests;
    if (span_parse(text, &state, err) < 0)
        return -1;
    SPAN_PICK(state, {"version", &version}, {"sessionId", &id}, {"creationDate", &created},
              {"customTitle", &title}, {"requests", &requests});
    if (span_int_or(version, 0) > LATEST_VERSION ||
        (span_type(requests) != SPAN_ARRAY && !str_is(span_source(state), "{}")))
        return error_set(err, "its version is unknown; a newer tma1 may read it");
    int64_t count = (int64_t)span_count(requests);
    if (count == 0)
        return 0;
    struct str name = path_base(file->path), stem;
    str_split(&name, '.', &stem);
    struct dialogue chat = dialogue_in(&vscode_agent, file, out);
    chat_enter(&chat, records_name(out, span_given(id) ? id : chat_quote(out, stem), ID_MAX),
               STR_EMPTY, span_int_or(created, 0));
    chat.origin.cwd = folder_of(file, state, out);
    chat_announce(&chat, file->path, chat_text(out, title), TITLE_GENERATED);
    struct span request;
    struct span_cursor at = span_elements(requests);
    for (int64_t place = 0; span_next_element(&at, &request); place++) {
        if (span_type(request) == SPAN_OBJECT)
            read_request(chat, request, place, place == count - 1);
    }
    return 0;
}

static int read_document(struct transcript *file, struct str content, struct records *out,
                         struct error *err)
{
    if (str_ends(file->path, ".json")) {
        struct str log = arena_printf(&out->arena, "%.*sl", STR_ARG(path_base(file->path)));
        return read_beside(file, log.ptr, out).len > 0 ? 0 : read_state(file, content, out, err);
    }
    struct buf state = BUF_INIT;
    int rc = vscode_replay(content, &state, &file->skipped, err);
    if (rc == 0 && state.len > 0)
        rc = read_state(file, buf_str(&state), out, err);
    buf_release(&state);
    return rc;
}

const struct agent vscode_agent = {
    .name = "vscode",
    .roots = roots,
    .reader_version = 1,
    .is_document = is_document,
    .read_document = read_document,
};
