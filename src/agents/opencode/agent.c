#include "opencode.h"

#include "tma1/base/fs.h"

static const struct agent_root roots[] = {
    XDG_DATA_ROOT("opencode", "storage/session/*|storage/message/*|storage/part/*"),
    {"OPENCODE_DB", NULL, "", .names_file = true},
    {0},
};

static const char *const tables[] = {"session", "message", "part", NULL};

/* Builds from other channels have "opencode-<channel>.db", and a variable may give any name. */
static bool is_database(struct str path)
{
    if (str_ends(path_parent(path), "/opencode") && !str_starts(path_base(path), "opencode"))
        return false;
    return str_ends(path, ".db") || str_ends(path, ".sqlite");
}

static bool is_document(struct str path)
{
    return str_ends(path, ".json") &&
           str_ends(path_parent(path_parent(path_parent(path))), "/storage");
}

static bool sent_otlp(const struct otlp_item *item)
{
    return otlp_service_is(item, "opencode");
}

static void read_request(struct dialogue *dialogue, const struct otlp_item *span)
{
    struct call call;
    if (!genai_read_call(span, &call, dialogue->out))
        return;
    call.ttft_ms = otlp_maybe(span->attributes, "ai.response.msToFirstChunk");
    /* The span of a stream lasts until its tools have run. */
    struct maybe duration_ms = otlp_maybe(span->attributes, "ai.response.msToFinish");
    call.duration_ms = duration_ms.known ? duration_ms : call.duration_ms;
    if (str_contains(otlp_text(span->attributes, "ai.prompt.messages"),
                     "\"Generate a title for this conversation"))
        call.purpose = STR("title");
    /* A turn may quote those words too. A title's failure is in no message. */
    if (call.purpose.len == 0 || call.status >= CALL_OK)
        call_allow_match(&call, dialogue->origin.session_id, MATCH_OTLP);
    dialogue_call(dialogue, call);
}

/* The span around a request repeats its usage, and the rest are OpenCode's internals. */
static void read_otlp(const struct otlp_item *span, struct records *out)
{
    struct otlp_attributes attributes = span->attributes;
    if (span->signal != OTLP_TRACES || !str_starts(span->name, "ai."))
        return;
    struct str session = str_or(otlp_name(out, attributes, "session.id"),
                                otlp_name(out, attributes, "ai.telemetry.metadata.sessionId"));
    struct dialogue dialogue = genai_dialogue(&opencode_agent, span, session, out);
    if (str_ends(span->name, ".doStream") || str_ends(span->name, ".doGenerate")) {
        read_request(&dialogue, span);
    } else if (str_is(span->name, "ai.toolCall")) {
        struct str id = otlp_name(out, attributes, "ai.toolCall.id");
        struct tool_start start = {dialogue_tool_id(&dialogue, id),
                                   otlp_name(out, attributes, "ai.toolCall.name")};
        struct span result;
        (void)span_parse(otlp_text(attributes, "ai.toolCall.args"), &start.input, NULL);
        (void)span_parse(otlp_text(attributes, "ai.toolCall.result"), &result, NULL);
        genai_add_tool(&dialogue, span, &start,
                       maybe_of(span_get(span_get(result, "metadata"), "exit")));
    }
}

const struct agent opencode_agent = {
    .name = "opencode",
    .roots = roots,
    .reader_version = 1,
    .is_document = is_document,
    .read_document = opencode_read_document,
    .is_database = is_database,
    .tables = tables,
    .feeds = opencode_feeds,
    .sent_otlp = sent_otlp,
    .read_otlp = read_otlp,
};
