/* A chat of Cursor's CLI: a database of blobs under their hashes, one of which lists the messages.
 * The chat's header also holds a key, so only named members of it are used. */
#include "cursor.h"
#include "wire.h"

#include "tma1/base/hex.h"

#include <openssl/crypto.h>
#include <string.h>

#define ROOT_MESSAGE_FIELD 1
#define BLOB_ID_BYTES 32

/* JSON, written out in hex. */
static struct span header_of(struct records *out, struct str hex)
{
    struct span header = {0};
    unsigned char *bytes = arena_alloc(&out->arena, hex.len / 2 + 1);
    size_t len;
    if (OPENSSL_hexstr2buf_ex(bytes, hex.len / 2, &len, arena_copy(&out->arena, hex).ptr, '\0'))
        hex = (struct str){(const char *)bytes, len};
    (void)span_parse(hex, &header, NULL);
    return header;
}

static struct str hex_of(struct records *out, struct str id)
{
    return hex_text(&out->arena, str_head(id, BLOB_ID_BYTES));
}

/* What the person typed stands between tags, among what the CLI adds. */
static void read_prompt(struct dialogue *dialogue, struct span content)
{
    struct str text = chat_text(dialogue->out, content);
    bool is_typed = str_after(text, "<user_query>", &text);
    struct str after;
    if (is_typed && str_after(text, "</user_query>", &after))
        text.len -= after.len + strlen("</user_query>");
    text = str_trim(text);
    dialogue_prompt(dialogue, chat_quote(dialogue->out, text), is_typed || !str_starts(text, "<"));
}

static void read_tool_call(struct dialogue *dialogue, struct span call)
{
    const struct tool_start start = {
        records_name(dialogue->out, chat_first(call, "toolCallId id"), ID_MAX),
        records_name(dialogue->out, chat_first(call, "toolName function.name"), NAME_MAX_BYTES),
        chat_first(call, "args input function.arguments"),
    };
    chat_tool_start(dialogue, start, STR_EMPTY);
    dialogue_state(dialogue, SESSION_RUNNING);
}

static void read_result(struct dialogue *dialogue, struct span message, struct span part)
{
    struct records *out = dialogue->out;
    const char *const detail_path = "providerOptions.cursor.highLevelToolCallResult";
    struct span detail = chat_get(part, detail_path);
    detail = span_given(detail) ? detail : chat_get(message, detail_path);
    struct span result = chat_first(part, "result content");
    struct tool_end end = {
        .id = records_name(out, chat_first(part, "toolCallId tool_call_id"), ID_MAX),
        .kind = chat_tool_kind(span_raw(span_get(part, "toolName"))),
        .outcome = span_is_true(span_get(detail, "isError")) ? OUTCOME_FAILED : OUTCOME_OK,
        .output = span_type(result) == SPAN_OBJECT ? span_source(result) : chat_text(out, result),
    };
    if (span_given(chat_get(detail, "output.rejected")))
        end.outcome = OUTCOME_DENIED;
    if (end.kind == TOOL_SHELL && str_starts(end.output, "Exit code: "))
        end.exit_code = chat_exit_code(end.output, "Exit code: ");
    chat_tool_end(dialogue, end, false);
}

static void read_model(struct dialogue *dialogue, struct span holder)
{
    struct span name = chat_get(holder, "providerOptions.cursor.modelName");
    dialogue->model = str_or(cursor_model(dialogue->out, name), dialogue->model);
}

static void read_reply(struct dialogue *reply, struct span message)
{
    struct span part, content = span_get(message, "content");
    read_model(reply, message);
    for (struct span_cursor at = span_elements(content); span_next_element(&at, &part);)
        read_model(reply, part);
    dialogue_call(reply, chat_call(reply, (struct tokens){0}));
    dialogue_state(reply, SESSION_IDLE);
    if (span_type(content) == SPAN_STRING)
        dialogue_say(reply, MESSAGE_ASSISTANT, content);
    int64_t place = 1;
    for (struct span_cursor at = span_elements(content); span_next_element(&at, &part);) {
        struct dialogue dialogue = chat_part(reply, place++);
        struct span type = span_get(part, "type");
        if (span_is(type, "tool-call"))
            read_tool_call(&dialogue, part);
        else if (span_is(type, "text") || span_is(type, "reasoning"))
            dialogue_say(&dialogue, span_is(type, "text") ? MESSAGE_ASSISTANT : MESSAGE_THINKING,
                         span_get(part, "text"));
    }
    struct span calls = span_get(message, "tool_calls");
    for (struct span_cursor at = span_elements(calls); span_next_element(&at, &part);) {
        struct dialogue dialogue = chat_part(reply, place++);
        read_tool_call(&dialogue, part);
    }
}

static void read_message(struct dialogue *dialogue, struct span message)
{
    struct span part, role = span_get(message, "role"), content = span_get(message, "content");
    if (span_is(role, "user")) {
        read_prompt(dialogue, content);
    } else if (span_is(role, "assistant")) {
        read_reply(dialogue, message);
    } else if (span_is(role, "tool") && !dialogue->numbers_only) {
        read_result(dialogue, message, message);
        for (struct span_cursor at = span_elements(content); span_next_element(&at, &part);)
            read_result(dialogue, message, part);
    }
}

static size_t count_messages(struct str root)
{
    size_t count = 0;
    for (struct str id; wire_next(&root, ROOT_MESSAGE_FIELD, &id);)
        count++;
    return count;
}

void cursor_read_cli_chat(struct transcript *file, const struct feed_row *at, struct records *out)
{
    struct span header = header_of(out, row_bytes(at->row, "version"));
    struct str id = records_name(out, span_get(header, "agentId"), ID_MAX);
    struct row_cursor *row =
        feed_find(at, "sources/cursor#cli_blob", span_raw(span_get(header, "latestRootBlobId")));
    struct str root = arena_copy(&out->arena, row_bytes(row, "data"));
    file->skipped += id.len == 0 || !wire_is_whole(root);
    size_t count = count_messages(root);
    if (id.len == 0 || count == 0)
        return;

    struct span about = {0};
    (void)span_parse(read_beside(file, "meta.json", out), &about, NULL);
    struct dialogue chat = dialogue_in(&cursor_agent, file, out);
    chat_enter(&chat, id, records_name(out, chat_get(header, "subagentInfo.parentAgentId"), ID_MAX),
               span_int_or(span_get(header, "createdAt"), 0));
    chat.origin.cwd = records_name(out, span_get(about, "cwd"), PATH_MAX_BYTES);
    chat.model = cursor_model(out, span_get(header, "lastUsedModel"));
    chat.is_retold = true;
    struct str title = chat_text(out, span_get(header, "name"));
    chat_announce(&chat, file->path, title,
                  str_is(title, "New Agent") ? TITLE_STAND_IN : TITLE_GENERATED);

    int64_t saved_ms = chat.origin.time_ms + (int64_t)count * CHAT_STEP_MS, updated_ms = 0;
    time_of_number(span_int_or(span_get(about, "updatedAtMs"), 0), &updated_ms);
    saved_ms = updated_ms > saved_ms ? updated_ms : saved_ms;
    struct str blob_id, previous_id = STR_EMPTY;
    for (size_t place = 0; wire_next(&root, ROOT_MESSAGE_FIELD, &blob_id); place++) {
        struct dialogue dialogue = chat;
        dialogue.origin.time_ms = chat_saved_time(saved_ms, place, count);
        /* The same words said twice are one blob, and a summary shifts every place. */
        hash_add(&dialogue.entry, previous_id);
        hash_add(&dialogue.entry, blob_id);
        previous_id = blob_id;
        row = feed_find(at, "sources/cursor#cli_blob", hex_of(out, blob_id));
        read_message(&dialogue, row_json(row, "data"));
    }
}
