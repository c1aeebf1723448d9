/* An encrypted chat, as its editor tells it. The file only shows when there is something to ask. */
#include "cascade.h"
#include "language_server.h"

#include "tma1/base/clock.h"
#include "tma1/base/json_writer.h"

#include <errno.h>
#include <stdlib.h>

#define PAGES_MAX 1000
/* Every chat would otherwise wait for the same silent server, or search for the same absent one. */
#define AFTER_SILENCE_MS (5 * MS_PER_MINUTE)
#define AFTER_ABSENCE_MS (MS_PER_SECOND / 4)

struct asking {
    struct language_server *server;
    struct dialogue chat;
    struct str id;
    struct arena replies;
    struct span_cursor planned; /* the tool calls of the last reply that have had no step yet */
    struct span models;
};

bool cascade_is_wanted(struct str path)
{
    struct str setting = str_of(getenv("TMA1_EDITOR_RPC"));
    return str_ends(path, ".pb") && (str_is(setting, "1") || str_is_nocase(setting, "true"));
}

static int64_t outcome_of(struct str status)
{
    if (status.len == 0 || str_ends(status, "_DONE") || str_ends(status, "_CLEARED"))
        return OUTCOME_OK;
    if (str_ends(status, "_ERROR") || str_ends(status, "_INVALID"))
        return OUTCOME_FAILED;
    bool was_stopped = str_ends(status, "_CANCELED") || str_ends(status, "_INTERRUPTED");
    return was_stopped ? OUTCOME_INTERRUPTED : OUTCOME_RUNNING;
}

static void read_tool(struct asking *asking, struct span json, struct cascade_step *step)
{
    struct records *out = asking->chat.out;
    struct span call = chat_get(json, "metadata.toolCall");
    bool is_known_tool = span_given(chat_first(json, "runCommand viewFile codeAction grepSearch "
                                                     "listDirectory find mcpTool"));
    struct span planned;
    if ((span_given(call) || is_known_tool) && span_next_element(&asking->planned, &planned))
        call = span_given(call) ? call : planned;
    if (!span_given(call))
        return;
    step->role = STEP_TOOL;
    step->start = (struct tool_start){records_name(out, span_get(call, "id"), ID_MAX),
                                      records_name(out, span_get(call, "name"), NAME_MAX_BYTES),
                                      span_get(call, "argumentsJson")};
    step->end.output = chat_text(
        out, chat_first(json, "runCommand.combinedOutput.full runCommand.stdout "
                              "viewFile.content error.userErrorMessage error.shortError"));
    step->end.exit_code = maybe_of(chat_get(json, "runCommand.exitCode"));
    if (span_is_true(chat_get(json, "runCommand.userRejected")))
        step->end.outcome = OUTCOME_DENIED;
}

static void read_step(struct asking *asking, struct span json, int64_t index)
{
    struct records *out = asking->chat.out;
    struct span about, status, prompt, reply;
    SPAN_PICK(json, {"metadata", &about}, {"status", &status}, {"userInput", &prompt},
              {"plannerResponse", &reply});
    struct cascade_step step = {.index = index, .end.outcome = outcome_of(span_raw(status))};
    time_of(span_get(about, "createdAt"), &step.created_ms);
    time_of(span_get(about, "completedAt"), &step.completed_ms);
    if (span_given(prompt)) {
        step.role = STEP_PROMPT;
        step.is_implicit = str_ends(span_raw(span_get(about, "source")), "_USER_IMPLICIT");
        step.text = chat_text(out, chat_first(prompt, "userResponse query items"));
    } else if (span_given(reply)) {
        step.role = STEP_REPLY;
        step.text = chat_text(out, chat_first(reply, "modifiedResponse response"));
        step.thinking = chat_text(out, span_get(reply, "thinking"));
        step.calls_tools = span_count(span_get(reply, "toolCalls")) > 0;
        asking->planned = span_elements(span_get(reply, "toolCalls"));
    } else {
        read_tool(asking, json, &step);
    }
    cascade_add_step(&asking->chat, step);
}

/* An id such as MODEL_PLACEHOLDER_M50 says nothing, but the editor has a label for it. */
static struct span label_of(struct asking *asking, struct span id)
{
    if (!str_starts(span_raw(id), "MODEL_"))
        return id;
    if (!span_given(asking->models) &&
        language_server_ask(asking->server, "GetUserStatus", STR("{}"), &asking->replies,
                            &asking->models, NULL) < 0)
        asking->models = (struct span){"{}", 2};
    struct span model;
    struct span_cursor at = span_elements(
        chat_get(asking->models, "userStatus.cascadeModelConfigData.clientModelConfigs"));
    while (span_next_element(&at, &model)) {
        if (str_equal(span_raw(chat_first(model, "modelOrAlias.model modelUid")), span_raw(id)))
            return span_get(model, "label");
    }
    return id;
}

static void read_call(struct asking *asking, struct span json, int64_t index)
{
    struct span model = span_get(json, "chatModel");
    struct span usage = span_get(model, "usage");
    if (!span_given(model))
        return;
    int64_t time_ms = 0;
    time_of(chat_get(model, "chatStartMetadata.createdAt"), &time_ms);
    struct dialogue dialogue = cascade_call_at(&asking->chat, index, time_ms);
    const struct tokens tokens = {
        count_of(span_get(usage, "inputTokens")),
        count_of(span_get(usage, "outputTokens")),
        count_of(span_get(usage, "thinkingOutputTokens")),
        count_of(span_get(usage, "cacheReadTokens")),
        count_of(span_get(usage, "cacheWriteTokens")),
    };
    struct call call = chat_call(&dialogue, tokens);
    struct span id = chat_first(model, "responseModel modelUid usage.modelUid model usage.model");
    call.model = records_name(dialogue.out, label_of(asking, id), NAME_MAX_BYTES);
    dialogue_call(&dialogue, call);
}

struct listing {
    const char *method;
    const char *offset;
    const char *items;
    void (*read)(struct asking *asking, struct span item, int64_t index);
};

/* Ends at an empty page, or at one that starts as the last did, since the offset was ignored. */
static int read_pages(struct asking *asking, struct listing listing, struct error *err)
{
    int64_t index = 0;
    size_t bytes = 0;
    struct span last_first = {0};
    for (int page = 0; page < PAGES_MAX && bytes <= DOCUMENT_MAX; page++) {
        struct writer request = {0};
        write_open(&request, NULL, '{');
        write_text(&request, "cascadeId", asking->id);
        write_int(&request, listing.offset, index);
        write_close(&request, '}');
        struct span reply, item;
        int rc = language_server_ask(asking->server, listing.method, buf_str(&request.text),
                                     &asking->replies, &reply, err);
        buf_release(&request.text);
        if (rc < 0)
            return -1;
        bytes += reply.len;
        struct span_cursor at = span_elements(span_get(reply, listing.items));
        if (!span_next_element(&at, &item) || str_equal(span_source(item), span_source(last_first)))
            return 0;
        last_first = item;
        do
            listing.read(asking, item, index++);
        while (span_next_element(&at, &item));
    }
    return error_set(err, "its editor's answer is longer than 128 MiB or %d pages", PAGES_MAX);
}

static int read_chat(struct asking *asking, const struct transcript *file, struct error *err)
{
    static const struct listing calls = {"GetCascadeTrajectoryGeneratorMetadata",
                                         "generatorMetadataOffset", "generatorMetadata", read_call};
    static const struct listing steps = {"GetCascadeTrajectorySteps", "stepOffset", "steps",
                                         read_step};
    struct dialogue *chat = &asking->chat;
    struct records *out = chat->out;
    struct span all, workspace = {0};
    if (language_server_ask(asking->server, "GetAllCascadeTrajectories", STR("{}"),
                            &asking->replies, &all, err) < 0)
        return -1;
    struct span summary = span_get(span_get(all, "trajectorySummaries"), asking->id.ptr);
    struct span_cursor workspaces = span_elements(span_get(summary, "workspaces"));
    span_next_element(&workspaces, &workspace);
    int64_t created_ms = 0;
    time_of(span_get(summary, "createdTime"), &created_ms);
    chat_enter(chat, asking->id, STR_EMPTY, created_ms);
    chat->origin.cwd = chat_path(out, span_get(workspace, "workspaceFolderAbsoluteUri"));
    chat->model = records_name(out, label_of(asking, span_get(summary, "lastGeneratorModelUid")),
                               NAME_MAX_BYTES);
    if (span_given(summary))
        chat_announce(chat, file->path, chat_text(out, span_get(summary, "summary")),
                      TITLE_GENERATED);
    if (read_pages(asking, calls, err) < 0)
        return -1;
    return file->numbers_only ? 0 : read_pages(asking, steps, err);
}

int cascade_ask_editor(const struct agent *agent, struct transcript *file, struct records *out,
                       struct error *err)
{
    static struct rest {
        int64_t until_ms;
        struct error reason;
    } rests[2];
    struct rest *rest = &rests[agent == &devin_agent];
    if (clock_steady_ms() < rest->until_ms) {
        *err = rest->reason;
        return -1;
    }
    struct language_servers servers = {0};
    int rc = language_servers_find(agent->name, &servers, err);
    /* Each window has a server, and not each knows every chat. */
    for (size_t i = 0; i < servers.count; i++) {
        struct record *before = out->last;
        struct asking asking = {&servers.items[i], dialogue_in(agent, file, out),
                                cascade_id(file, out)};
        rc = read_chat(&asking, file, err);
        arena_release(&asking.replies);
        if (rc < 0)
            records_cut_after(out, before);
        if (rc == 0 || err->code == ETIMEDOUT)
            break;
    }
    if (rc < 0 && (servers.count == 0 || err->code == ETIMEDOUT)) {
        int64_t rest_ms = servers.count == 0 ? AFTER_ABSENCE_MS : AFTER_SILENCE_MS;
        /* ENOENT would say that the chat's file is gone. */
        err->code = ECONNREFUSED;
        *rest = (struct rest){clock_steady_ms() + rest_ms, *err};
    }
    language_servers_release(&servers);
    return rc;
}
