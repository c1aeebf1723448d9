/* Antigravity. A chat is a database of protocol buffers, for which no schema is published. Titles
 * are kept apart: in a database of summaries, or in the editor's state. */
#include "cascade.h"
#include "wire.h"

#include "tma1/base/fs.h"
#include "tma1/base/varint.h"

#include <openssl/evp.h>

#define STEP_TYPE_PROMPT 14
#define STEP_TYPE_REPLY 15
#define STEP_TYPE_MCP 38
#define STEP_SOURCE_IMPLICIT 3

enum step_status {
    STATUS_DONE = 3,
    STATUS_INVALID = 4,
    STATUS_CLEARED = 5,
    STATUS_CANCELLED = 6,
    STATUS_ERROR = 7,
    STATUS_INTERRUPTED = 12,
};

static const struct agent_root roots[] = {
    {NULL, ".gemini", "antigravity", "conversations"},
    {NULL, ".gemini", "antigravity-ide", "conversations"},
    {NULL, ".gemini", "antigravity-cli", "conversations"},
    XDG_CONFIG_ROOT("Antigravity/User/globalStorage", ""),
    MACOS_APP_ROOT("Antigravity/User/globalStorage", ""),
    {0},
};

static const char *const tables[] = {
    "gen_metadata",           "steps",     "trajectory_metadata_blob",
    "conversation_summaries", "ItemTable", NULL,
};

static bool is_in_conversations(struct str path)
{
    return str_ends(path_parent(path), "/conversations");
}

static bool is_database(struct str path)
{
    return (is_in_conversations(path) && str_ends(path, ".db")) ||
           str_ends(path, "/conversation_summaries.db") || str_ends(path, "/state.vscdb");
}

static bool is_document(struct str path)
{
    return is_in_conversations(path) && cascade_is_wanted(path);
}

static struct str name_at(struct records *out, struct str message, const char *path)
{
    return records_name(out, chat_quote(out, wire_bytes(message, path)), NAME_MAX_BYTES);
}

static int64_t count_at(struct records *out, struct str message, const char *path)
{
    struct str digits =
        arena_printf(&out->arena, "%lld", (long long)wire_number(message, path).value);
    return count_of((struct span){digits.ptr, digits.len});
}

static struct dialogue chat_of(const struct transcript *file, const struct feed_row *at,
                               struct records *out)
{
    struct row_cursor *row = database_query(at->database, "sources/antigravity#about", NULL, 0);
    row_next(row);
    struct str about = row_bytes(row, "data");
    struct dialogue chat = dialogue_in(&antigravity_agent, file, out);
    chat_enter(&chat, cascade_id(file, out), name_at(out, about, "5"), wire_ms(about, "2").value);
    chat.origin.cwd = chat_uri_path(out, str_or(wire_bytes(about, "1.1"), wire_bytes(about, "7")));
    chat.origin.branch = name_at(out, about, "1.4");
    return chat;
}

/* A call that has no time of its own names the steps that it made. */
static int64_t time_of_call(const struct feed_row *at, struct str data, struct records *out)
{
    struct maybe own = wire_ms(data, "1.9.4");
    struct str packed = wire_bytes(data, "2");
    uint64_t index = (uint64_t)wire_number(data, "2").value;
    if (own.known || !(wire_number(data, "2").known || varint_take(&packed, &index)))
        return own.value;
    struct str key = arena_printf(&out->arena, "%llu", (unsigned long long)index);
    return wire_ms(row_bytes(feed_find(at, "sources/antigravity#step", key), "metadata"), "1")
        .value;
}

static void read_call(struct transcript *file, const struct feed_row *at, struct records *out)
{
    struct str data =
        row_bytes(feed_find(at, "sources/antigravity#call", row_bytes(at->row, "key")), "data");
    struct str usage = wire_bytes(data, "1.4");
    file->skipped += !wire_is_whole(data);
    if (wire_bytes(data, "1").len == 0)
        return;
    struct tokens tokens = {count_at(out, usage, "2"), count_at(out, usage, "3"),
                            count_at(out, usage, "9"), count_at(out, usage, "5"),
                            count_at(out, usage, "4")};
    if (tokens.output == 0)
        tokens.output = tokens.reasoning + count_at(out, usage, "10");
    const struct dialogue chat = chat_of(file, at, out);
    struct dialogue dialogue =
        cascade_call_at(&chat, row_int(at->row, "key"), time_of_call(at, data, out));
    struct call call = chat_call(&dialogue, tokens);
    call.model = str_or(name_at(out, data, "1.19"), name_at(out, data, "1.21"));
    call.ttft_ms = wire_ms(data, "1.11");
    call.duration_ms = wire_ms(data, "1.12");
    call.duration_ms.value += call.duration_ms.known ? call.ttft_ms.value : 0;
    dialogue_call(&dialogue, call);
}

static int64_t outcome_of(int64_t status)
{
    switch (status) {
    case STATUS_DONE:
    case STATUS_CLEARED:
        return OUTCOME_OK;
    case STATUS_INVALID:
    case STATUS_ERROR:
        return OUTCOME_FAILED;
    case STATUS_CANCELLED:
    case STATUS_INTERRUPTED:
        return OUTCOME_INTERRUPTED;
    default:
        return OUTCOME_RUNNING;
    }
}

/* A command is a step of one of three kinds: 28, 127, or the generic 140 with a terminal. */
static void read_end(struct tool_end *end, struct str payload, struct str error)
{
    static const char *const outputs[] = {"28.21.1", "28.4", "127.3", "140.2.1", "140.2.3.10.3.4"};
    static const char *const exit_codes[] = {"28.6", "127.2", "140.2.3.10.3.3"};
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        end->output = str_or(end->output, wire_bytes(payload, outputs[i]));
    end->output = str_or(end->output, str_or(wire_bytes(error, "1"), wire_bytes(error, "2")));
    for (size_t i = 0; i < COUNT_OF(exit_codes) && !end->exit_code.known; i++)
        end->exit_code = wire_number(payload, exit_codes[i]);
    if (wire_number(payload, "28.14").value == 1)
        end->outcome = OUTCOME_DENIED;
}

static void read_step(struct transcript *file, const struct feed_row *at, struct records *out)
{
    struct row_cursor *row = feed_find(at, "sources/antigravity#step", row_bytes(at->row, "key"));
    struct str payload = row_bytes(row, "step_payload");
    struct str about = str_or(wire_bytes(payload, "5"), row_bytes(row, "metadata"));
    int64_t type = row_int(row, "step_type");
    file->skipped += !wire_is_whole(payload);
    struct cascade_step step = {
        .index = row_int(at->row, "key") & INT32_MAX,
        .created_ms = wire_ms(about, "1").value,
        .completed_ms = wire_ms(about, "8").value,
        .end.outcome = outcome_of(row_int(row, "status")),
    };
    if (type == STEP_TYPE_PROMPT) {
        step.role = STEP_PROMPT;
        step.is_implicit = wire_number(about, "3").value == STEP_SOURCE_IMPLICIT;
        step.text = str_or(wire_bytes(payload, "19.2"),
                           str_or(wire_bytes(payload, "19.1"), wire_bytes(payload, "19.3.1")));
    } else if (type == STEP_TYPE_REPLY) {
        step.role = STEP_REPLY;
        step.text = str_or(wire_bytes(payload, "20.8"), wire_bytes(payload, "20.1"));
        step.thinking = wire_bytes(payload, "20.3");
        step.calls_tools = wire_bytes(payload, "20.7").len > 0;
    } else if (wire_bytes(about, "4.2").len > 0) {
        step.role = STEP_TOOL;
        step.start = (struct tool_start){name_at(out, about, "4.1"), name_at(out, about, "4.2"),
                                         chat_quote(out, wire_bytes(about, "4.3")),
                                         type == STEP_TYPE_MCP ? TOOL_MCP : TOOL_OTHER};
        read_end(&step.end, payload,
                 str_or(row_bytes(row, "error_details"), wire_bytes(payload, "31")));
    }
    const struct dialogue chat = chat_of(file, at, out);
    if (step.index == 0) {
        struct dialogue start = chat;
        time_of_number(step.created_ms, &start.origin.time_ms);
        chat_announce(&start, file->path, STR_EMPTY, TITLE_STAND_IN);
    }
    cascade_add_step(&chat, step);
}

static void describe(const struct transcript *file, struct str id, struct str title,
                     struct str folder, struct records *out)
{
    struct dialogue chat = dialogue_in(&antigravity_agent, file, out);
    chat_enter(&chat, records_name(out, chat_quote(out, id), ID_MAX), STR_EMPTY, 0);
    chat.origin.cwd = folder;
    chat_describe(&chat, title);
}

static void read_summary(struct transcript *file, const struct feed_row *at, struct records *out)
{
    struct span uris = {0}, first = {0};
    (void)span_parse(row_bytes(at->row, "workspace_uris"), &uris, NULL);
    struct span_cursor next = span_elements(uris);
    span_next_element(&next, &first);
    describe(file, row_bytes(at->row, "key"), row_bytes(at->row, "title"), chat_path(out, first),
             out);
}

/* Padding leaves zeros at the end, where a reader of fields stops. */
static struct str from_base64(struct records *out, struct str text)
{
    unsigned char *bytes = arena_alloc(&out->arena, text.len + 1);
    int len = EVP_DecodeBlock(bytes, (const unsigned char *)text.ptr, (int)text.len);
    return (struct str){(const char *)bytes, len > 0 ? (size_t)len : 0};
}

static void read_titles(struct transcript *file, const struct feed_row *at, struct records *out)
{
    struct str entry, entries = from_base64(out, row_bytes(at->row, "version"));
    while (wire_next(&entries, 1, &entry)) {
        struct str summary = from_base64(out, wire_bytes(entry, "2.1"));
        describe(file, wire_bytes(entry, "1"), wire_bytes(summary, "1"),
                 chat_uri_path(out, wire_bytes(summary, "9.1")), out);
    }
}

static int read_document(struct transcript *file, struct str content, struct records *out,
                         struct error *err)
{
    (void)content;
    return cascade_ask_editor(&antigravity_agent, file, out, err);
}

static const struct feed feeds[] = {
    {"sources/antigravity#calls", NULL, read_call, .within = "/conversations/"},
    {"sources/antigravity#steps", NULL, read_step, .within = "/conversations/", .is_text = true,
     .is_extra = true},
    {"sources/antigravity#summaries", NULL, read_summary, .within = "/conversation_summaries.db"},
    {"sources/antigravity#titles", NULL, read_titles, .within = "/state.vscdb"},
    {0},
};

const struct agent antigravity_agent = {
    .name = "antigravity",
    .roots = roots,
    .reader_version = 1,
    .is_document = is_document,
    .read_document = read_document,
    .is_database = is_database,
    .tables = tables,
    .feeds = feeds,
};
