#include "gemini_cli.h"

#include "tma1/base/fs.h"

static const struct agent_root roots[] = {
    {"GEMINI_CLI_HOME", "", ".gemini/tmp", "*/chats/*"},
    {0},
};

static bool is_in_chats(struct str path)
{
    struct str folder = path_parent(path);
    return str_ends(folder, "/chats") || str_ends(path_parent(folder), "/chats");
}

static bool is_transcript(struct str path)
{
    return str_ends(path, ".jsonl") && is_in_chats(path);
}

static bool is_document(struct str path)
{
    return str_ends(path, ".json") && is_in_chats(path);
}

static bool may_hold_numbers(const struct transcript *file, struct str line)
{
    (void)file;
    return str_contains(line, "\"tokens\"") || !str_contains(line, "\"functionResponse\"");
}

static bool sent_otlp(const struct otlp_item *item)
{
    return otlp_service_is(item, "gemini-cli") || str_is(item->scope, "gemini-cli");
}

/* Some roles are "utility_router" and the like. */
static struct str purpose_of(struct str role)
{
    if (str_is(role, "utility_compressor"))
        return STR("compaction");
    return str_is(role, "main") || str_is(role, "subagent") ? STR_EMPTY : role;
}

static void read_request(const struct otlp_item *item, bool failed, struct records *out)
{
    struct otlp_attributes attributes = item->attributes;
    struct str session = str_or(otlp_name(out, attributes, "session.id"),
                                otlp_name(out, item->resource, "session.id"));
    struct dialogue dialogue = {out, otlp_origin(&gemini_cli_agent, item, session)};
    struct str role = otlp_name(out, attributes, "role");
    struct str prompt_id = otlp_name(out, attributes, "prompt_id");
    if (str_is(role, "subagent"))
        str_split(&prompt_id, '#', &dialogue.origin.agent_id);
    struct hash id = {0};
    otlp_hash(attributes, &id);
    hash_add_int(&id, item->time_ns);
    struct call call = {
        .id = records_hash(out, id),
        .model = otlp_name(out, attributes, "model"),
        .purpose = purpose_of(role),
        .status = failed ? CALL_ERROR : CALL_OK,
        .duration_ms = otlp_maybe(attributes, "duration_ms"),
    };
    if (failed) {
        call.http_status = otlp_count(attributes, "status_code");
        call.error = records_copy(out, otlp_text(attributes, "error"), ERROR_SUMMARY_MAX);
    } else {
        call.tokens = gemini_tokens(otlp_count(attributes, "input_token_count"),
                                    otlp_count(attributes, "tool_token_count"),
                                    otlp_count(attributes, "cached_content_token_count"),
                                    otlp_count(attributes, "output_token_count"),
                                    otlp_count(attributes, "thoughts_token_count"));
        call_allow_match(&call, session, MATCH_OTLP);
    }
    dialogue_call(&dialogue, call);
}

/* Another event and two metrics repeat the tokens. The event of a tool call has no id. */
static void read_otlp(const struct otlp_item *item, struct records *out)
{
    struct otlp_attributes attributes = item->attributes;
    struct str event = str_or(otlp_text(attributes, "event.name"), item->name);
    bool failed = str_is(event, "gemini_cli.api_error");
    if (item->signal == OTLP_LOGS && (failed || str_is(event, "gemini_cli.api_response"))) {
        read_request(item, failed, out);
    } else if (item->signal == OTLP_TRACES && str_is(item->name, "tool_call")) {
        struct str session = otlp_name(out, attributes, "gen_ai.conversation.id");
        struct dialogue dialogue = genai_dialogue(&gemini_cli_agent, item, session, out);
        const struct tool_start start = {otlp_name(out, attributes, "gen_ai.tool.call_id"),
                                         otlp_name(out, attributes, "gen_ai.tool.name")};
        genai_add_tool(&dialogue, item, &start, (struct maybe){0});
    }
}

const struct agent gemini_cli_agent = {
    .name = "gemini_cli",
    .roots = roots,
    .is_transcript = is_transcript,
    .transcript_mark = "\"sessionId\"",
    .state_size = sizeof(struct gemini_state),
    .reader_version = 1,
    .may_hold_numbers = may_hold_numbers,
    .read_line = gemini_read_line,
    .is_document = is_document,
    .read_document = gemini_read_document,
    .sent_otlp = sent_otlp,
    .read_otlp = read_otlp,
};
