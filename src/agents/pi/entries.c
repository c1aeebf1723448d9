/* A session's entries: whose they are, and the calls and conversation in them. */
#include "pi.h"

#include "tma1/base/fs.h"

#include <string.h>

bool pi_may_hold_numbers(const struct transcript *file, struct str line)
{
    (void)file;
    return str_contains(line, "\"usage\"") || !str_contains(line, "\"toolCallId\"");
}

/* A file is named "[<time>_]<id>.jsonl". */
static struct str id_in_path(struct str path)
{
    struct str name = path_base(path);
    if (str_ends(name, ".jsonl"))
        name.len -= strlen(".jsonl");
    str_after(name, "Z_", &name);
    return name;
}

void pi_read_header(struct pi_state *state, struct span header, struct records *out)
{
    struct span id, cwd, stamp, model, parent, branched_from;
    SPAN_PICK(header, {"id", &id}, {"cwd", &cwd}, {"timestamp", &stamp}, {"modelId", &model},
              {"parentSession", &parent}, {"branchedFrom", &branched_from});
    if (state->session_id[0] == '\0')
        remember_name(state->session_id, sizeof(state->session_id), id, out);
    remember_name(state->cwd, sizeof(state->cwd), cwd, out);
    remember_name(state->model, sizeof(state->model), model, out);
    time_of(stamp, &state->started_ms);
    struct str from =
        records_name(out, span_given(parent) ? parent : branched_from, PATH_MAX_BYTES);
    if (state->parent_id[0] == '\0' && from.len > 0)
        str_copy(state->parent_id, sizeof(state->parent_id), id_in_path(from));
}

/* OpenClaw writes what it delivered or injected as replies too. */
static bool is_from_a_model(struct span message)
{
    struct span model, provider;
    SPAN_PICK(message, {"model", &model}, {"provider", &provider});
    return !span_is(provider, "openclaw") && !span_is(model, "gateway-injected") &&
           !span_is(model, "delivery-mirror");
}

bool pi_note_model(struct pi_state *state, struct span entry, struct records *out)
{
    struct span type, message, model;
    SPAN_PICK(entry, {"type", &type}, {"message", &message}, {"modelId", &model});
    if (span_is(span_get(message, "role"), "assistant") && is_from_a_model(message))
        model = span_get(message, "model");
    else if (!span_is(type, "model_change"))
        return false;
    remember_name(state->model, sizeof(state->model), model, out);
    return span_raw(model).len > 0;
}

static struct str stored_id(const struct agent *agent, const struct transcript *file, struct str id,
                            struct records *out)
{
    if (agent != &openclaw_agent)
        return arena_copy(&out->arena, id);
    return openclaw_session_id(path_base(path_parent(path_parent(file->path))), id, out);
}

struct dialogue pi_dialogue(const struct agent *agent, const struct transcript *file,
                            struct records *out)
{
    const struct pi_state *state = file->state;
    struct dialogue dialogue = dialogue_in(agent, file, out);
    struct origin *origin = &dialogue.origin;
    struct str id = str_or(str_of(state->session_id), id_in_path(file->path));
    origin->session_id = stored_id(agent, file, str_or(str_of(state->root_id), id), out);
    if (state->root_id[0] != '\0')
        origin->agent_id = arena_copy(&out->arena, id);
    origin->cwd = arena_copy(&out->arena, str_of(state->cwd));
    time_of_number(state->last_ms, &origin->time_ms);
    time_of_number(state->started_ms, &origin->file_created_ms);
    /* A fork starts with its parent's entries, times and all. */
    if (state->parent_id[0] != '\0' && origin->time_ms < state->started_ms)
        origin->rank = RANK_COPY;
    dialogue.model = arena_copy(&out->arena, str_of(state->model));
    dialogue.may_be_copied = true;
    return dialogue;
}

/* Returns false when it counts nothing. */
static bool read_usage(struct call *call, struct span usage)
{
    struct span input, output, reasoning, cache_read, cache_write, long_write, cost;
    SPAN_PICK(usage, {"input", &input}, {"output", &output}, {"reasoningTokens", &reasoning},
              {"cacheRead", &cache_read}, {"cacheWrite", &cache_write},
              {"cacheWrite1h", &long_write}, {"cost", &cost});
    if (!span_given(reasoning))
        reasoning = span_get(usage, "reasoning");
    call->tokens = (struct tokens){count_of(input), count_of(output), count_of(reasoning),
                                   count_of(cache_read), count_of(cache_write)};
    call->cache_write_long = count_of(long_write);
    call->reported_cost =
        own_cost_of(span_type(cost) == SPAN_OBJECT ? span_get(cost, "total") : cost);
    const struct tokens *tokens = &call->tokens;
    return tokens->input + tokens->output + tokens->cache_read + tokens->cache_write > 0;
}

static struct call call_of(const struct dialogue *dialogue)
{
    bool is_openclaw = str_is(dialogue->origin.agent_source, openclaw_agent.name);
    return (struct call){
        .id = records_hash(dialogue->out, dialogue->entry),
        .status = CALL_OK,
        .standing = is_openclaw ? STANDING_FILE : 0,
    };
}

/* A summary, or a tool that asks a model itself. */
static void read_side_call(struct dialogue *dialogue, struct span holder, const char *purpose)
{
    struct call call = call_of(dialogue);
    call.purpose = str_of(purpose);
    if (read_usage(&call, span_get(holder, "usage")))
        dialogue_call(dialogue, call);
}

static void read_reply_call(struct dialogue *dialogue, struct span message)
{
    struct span usage, stop, error, duration;
    SPAN_PICK(message, {"usage", &usage}, {"stopReason", &stop}, {"errorMessage", &error},
              {"durationMs", &duration});
    struct call call = call_of(dialogue);
    call.error = records_text(dialogue->out, error, ERROR_SUMMARY_MAX);
    call.duration_ms = maybe_of(duration);
    bool has_tokens = read_usage(&call, usage);
    if (span_is(stop, "aborted"))
        call.status = has_tokens ? CALL_INCOMPLETE : CALL_CANCELLED;
    else if (span_is(stop, "error"))
        call.status = has_tokens ? CALL_INCOMPLETE : CALL_ERROR;
    else
        call.lacks_counts = !has_tokens;
    dialogue_call(dialogue, call);
    dialogue_state(dialogue, span_is(stop, "toolUse") ? SESSION_RUNNING : SESSION_IDLE);
}

static void read_reply(struct dialogue *dialogue, struct span message)
{
    static const char *const tool_types[] = {"toolCall", "tool_call", "tool_use", NULL};
    struct span model, content, stop, block;
    SPAN_PICK(message, {"model", &model}, {"content", &content}, {"stopReason", &stop});
    if (span_is(model, "delivery-mirror"))
        return;
    if (is_from_a_model(message))
        read_reply_call(dialogue, message);
    if (span_type(content) == SPAN_STRING)
        dialogue_say(dialogue, MESSAGE_ASSISTANT, content);
    for (struct span_cursor at = span_elements(content); span_next_element(&at, &block);) {
        struct span type = span_get(block, "type");
        if (span_is(type, "text"))
            dialogue_say(dialogue, MESSAGE_ASSISTANT, span_get(block, "text"));
        else if (span_is(type, "thinking"))
            dialogue_say(dialogue, MESSAGE_THINKING, span_get(block, "thinking"));
        else if (str_is_any(span_raw(type), tool_types))
            pi_read_tool_call(dialogue, block, span_is(stop, "aborted") || span_is(stop, "error"));
    }
}

static void read_prompt(struct dialogue *dialogue, struct span message)
{
    struct span content, provenance;
    SPAN_PICK(message, {"content", &content}, {"provenance", &provenance});
    struct span kind = span_get(provenance, "kind");
    struct str opening = content_text(dialogue->out, content, NAME_MAX_BYTES);
    bool from_person = !str_contains(opening, "[Subagent Context]") &&
                       !span_is(kind, "inter_session") && !span_is(kind, "internal_system");
    dialogue_prompt(dialogue, content, from_person);
}

static void read_message(struct dialogue *dialogue, struct span entry)
{
    struct span message = span_get(entry, "message");
    struct span role = span_get(message, "role");
    if (span_is(role, "user")) {
        read_prompt(dialogue, message);
    } else if (span_is(role, "assistant")) {
        read_reply(dialogue, message);
    } else if (span_is(role, "toolResult")) {
        read_side_call(dialogue, message, "tool");
        pi_read_tool_result(dialogue, message);
    } else if (span_is(role, "bashExecution")) {
        pi_read_own_command(dialogue, message, span_get(entry, "id"));
    }
}

/* Old entries have no id, and get one when their file is converted, so it goes by the rest. */
static struct hash identity_of(struct span entry)
{
    struct span stamp, type, message, role, sent, response_id, tool_id, usage;
    SPAN_PICK(entry, {"timestamp", &stamp}, {"type", &type}, {"message", &message});
    SPAN_PICK(message, {"role", &role}, {"timestamp", &sent}, {"responseId", &response_id},
              {"toolCallId", &tool_id}, {"usage", &usage});
    const struct span parts[] = {
        stamp,
        type,
        role,
        sent,
        response_id,
        tool_id,
        span_get(usage, "input"),
        span_get(usage, "output"),
        span_given(sent) || !span_given(message) ? sent : span_get(entry, "id"),
    };
    struct hash identity = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash_add(&identity, span_source(parts[i]));
    if (span_is(role, "user")) {
        struct buf text = BUF_INIT;
        add_content_text(&text, span_get(message, "content"), MESSAGE_MAX);
        hash_add(&identity, buf_str(&text));
        buf_release(&text);
    }
    return identity;
}

void pi_read_entry(const struct agent *agent, struct transcript *file, struct span entry,
                   struct records *out)
{
    struct pi_state *state = file->state;
    struct span type, stamp;
    SPAN_PICK(entry, {"type", &type}, {"timestamp", &stamp});
    if (!time_of(stamp, &state->last_ms))
        time_of_number(span_int_or(stamp, 0), &state->last_ms);
    if (span_is(type, "session"))
        pi_read_header(state, entry, out);
    else
        pi_note_model(state, entry, out);

    struct dialogue dialogue = pi_dialogue(agent, file, out);
    dialogue.entry = identity_of(entry);
    if (span_is(type, "session")) {
        dialogue_session_start(&dialogue, file->path, STR_EMPTY);
        if (state->parent_id[0] != '\0' && state->root_id[0] == '\0')
            dialogue_activity(&dialogue)->parent_id =
                stored_id(agent, file, str_of(state->parent_id), out);
    } else if (span_is(type, "message")) {
        read_message(&dialogue, entry);
    } else if (span_is(type, "compaction")) {
        read_side_call(&dialogue, entry, "compaction");
        dialogue_event(&dialogue, "ContextCompaction", records_hash(out, dialogue.entry));
    } else if (span_is(type, "branch_summary")) {
        read_side_call(&dialogue, entry, "compaction");
    } else if (span_is(type, "session_info")) {
        dialogue_title(&dialogue, span_get(entry, "name"), TITLE_CHOSEN);
    }
}
