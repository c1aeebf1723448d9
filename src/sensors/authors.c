/* An edit accounts for the files that it names, and a command for its whole working tree, while it
 * runs. An agent waits for its hook's answer, so a hook's arrival and the system's notice of a
 * write reach the loop in their true order, and a command needs no grace after its end. */
#include "authors.h"

#include "moment.h"
#include "tma1/base/clock.h"
#include "tma1/base/fs.h"

#include <stdlib.h>
#include <string.h>

#define US_PER_SECOND (MS_PER_SECOND * US_PER_MS)
#define RUNNING_US_MAX (30 * MS_PER_MINUTE * US_PER_MS)
#define EDIT_US (5 * US_PER_SECOND)
/* For a formatter that the agent runs after each edit. */
#define AFTER_EDIT_US (2 * US_PER_SECOND)
#define BACKGROUND_US (60 * US_PER_SECOND)
/* A hook that took longer to arrive was not waited for. */
#define HOOK_PATIENCE_US (400 * US_PER_MS)

struct author_call {
    struct hash key; /* of its session and id */
    uint64_t session;
    uint64_t subagent;
    char *cwd;
    char *command;
    struct buf files; /* each ends with a NUL; with none, it may write anywhere in its tree */
    int64_t start_us;
    int64_t end_us; /* 0 while it runs */
    bool is_from_hook;
    bool has_failed;
    bool leaves_work; /* in the background */
};

static void free_call(struct author_call *call)
{
    free(call->cwd);
    free(call->command);
    buf_release(&call->files);
    free(call);
}

void authors_release(struct authors *authors)
{
    while (authors->count > 0)
        free_call(authors->calls[--authors->count]);
}

static bool may_write(const struct tool *tool)
{
    static const char *const verbs[] = {"write",  "edit",   "create", "replace",
                                        "insert", "patch",  "delete", "remove",
                                        "move",   "rename", "format", "screenshot"};
    struct str action = tool->name;
    while (str_after(action, "__", &action)) {
    }
    for (size_t i = 0; tool->kind == TOOL_MCP && i < COUNT_OF(verbs); i++) {
        if (str_contains(action, verbs[i]))
            return true;
    }
    return tool->kind == TOOL_EDIT || tool->kind == TOOL_SHELL;
}

/* True for an ampersand of its own, as opposed to `&&`, `2>&1`, `|&` or one in an address. */
static bool sends_to_background(struct str command)
{
    for (size_t i = 1; i < command.len; i++) {
        bool ends_word = i + 1 == command.len || strchr(" \n)", command.ptr[i + 1]);
        if (command.ptr[i] == '&' && ends_word && !strchr("&|>", command.ptr[i - 1]))
            return true;
    }
    return false;
}

/* Appends the path as the watcher spells it: absolute, without "." and "..". */
static void add_file(struct buf *files, struct str path, struct str cwd)
{
    char *whole =
        xasprintf("%.*s/%.*s", STR_ARG(str_starts(path, "/") ? STR_EMPTY : cwd), STR_ARG(path));
    size_t start = files->len;
    for (struct str rest = str_of(whole), part; str_split(&rest, '/', &part);) {
        struct str so_far = str_skip(buf_str(files), start);
        if (str_is(part, "..") && so_far.len > 0)
            buf_set_len(files, files->len - path_base(so_far).len - 1);
        else if (part.len > 0 && !str_is(part, ".") && !str_is(part, ".."))
            buf_printf(files, "/%.*s", STR_ARG(part));
    }
    buf_add_char(files, '\0');
    free(whole);
}

static void read_files(struct author_call *call, const struct tool *tool, const struct event *event)
{
    struct span list, file;
    struct buf path = BUF_INIT;
    (void)span_parse(tool->files, &list, NULL);
    for (struct span_cursor at = span_elements(list); span_next_element(&at, &file);) {
        buf_clear(&path);
        span_add_text(&path, file, PATH_MAX_BYTES);
        add_file(&call->files, buf_str(&path), str_of(call->cwd));
    }
    buf_release(&path);
    if (call->files.len == 0 && event && event->file_path.len > 0)
        add_file(&call->files, event->file_path, str_of(call->cwd));
}

static struct author_call *add_call(struct authors *authors)
{
    if (authors->count == AUTHOR_CALLS_MAX) {
        size_t oldest = 0;
        while (oldest < AUTHOR_CALLS_MAX / 2 && authors->calls[oldest]->end_us == 0)
            oldest++;
        free_call(authors->calls[oldest]);
        for (authors->count--; oldest < authors->count; oldest++)
            authors->calls[oldest] = authors->calls[oldest + 1];
    }
    return authors->calls[authors->count++] = xcalloc(1, sizeof(struct author_call));
}

static struct author_call *find_call(const struct authors *authors, struct hash key)
{
    for (size_t i = authors->count; i-- > 0;) {
        if (authors->calls[i]->key.low == key.low && authors->calls[i]->key.high == key.high)
            return authors->calls[i];
    }
    return NULL;
}

static int64_t start_of(const struct origin *origin, const struct tool *tool, bool is_hook,
                        int64_t now_us)
{
    int64_t told_us = origin->time_ms * US_PER_MS;
    if (tool->outcome != OUTCOME_RUNNING && tool->duration_ms.known && tool->end_ms > 0 &&
        tool->duration_ms.value < RUNNING_US_MAX / US_PER_MS) {
        int64_t implied_us = (tool->end_ms - tool->duration_ms.value) * US_PER_MS;
        return implied_us < told_us ? implied_us : told_us;
    }
    return is_hook && now_us - told_us < HOOK_PATIENCE_US ? now_us : told_us;
}

/* `event` is the hook that told of the call, or NULL. */
static void see_tool(struct authors *authors, const struct origin *origin, const struct tool *tool,
                     const struct event *event, int64_t now_us)
{
    struct hash key = {0};
    hash_add(&key, origin->session_id);
    hash_add(&key, str_or(tool->id, tool->name));
    bool has_ended = tool->outcome != OUTCOME_RUNNING;
    struct author_call *call = tool->id.len > 0 || has_ended ? find_call(authors, key) : NULL;
    if (!call) {
        if (!may_write(tool) || now_us / US_PER_MS - origin->time_ms > RUNNING_US_MAX / US_PER_MS)
            return;
        call = add_call(authors);
        *call = (struct author_call){
            .key = key,
            .session = hash_bytes(origin->session_id),
            .subagent = hash_bytes(origin->agent_id),
            .cwd = str_dup(origin->cwd),
            .command = str_dup(tool->command),
            .start_us = start_of(origin, tool, event != NULL, now_us),
            .leaves_work = sends_to_background(tool->command),
        };
    } else if (event && !has_ended && !call->is_from_hook) {
        call->start_us = start_of(origin, tool, event != NULL, now_us);
    }
    call->is_from_hook |= event != NULL;
    if (!call->is_from_hook && tool->outcome == OUTCOME_OK)
        authors->late_until_us = now_us + RUNNING_US_MAX;
    call->leaves_work |= tool->verdict == VERDICT_UNFINISHED;
    call->leaves_work |= event && str_contains(event->tool_input, "\"run_in_background\":true");
    if (tool->kind == TOOL_EDIT && call->files.len == 0)
        read_files(call, tool, event);
    call->has_failed |= tool->outcome > OUTCOME_OK;
    if (has_ended && event)
        call->end_us = now_us;
    else if (has_ended && call->end_us == 0)
        call->end_us = ((tool->end_ms > 0 ? tool->end_ms : origin->time_ms) + 1) * US_PER_MS;
}

/* For a hook that gave no record of its call: one without an id, or from an unknown agent. */
static struct tool tool_of_hook(const struct event *event)
{
    static const char *const edits[] = {"edit",         "write",       "multiedit",
                                        "notebookedit", "apply_patch", NULL};
    struct tool tool = {
        .id = event->tool_use_id, .name = event->tool_name, .command = event->command};
    if (event->command.len > 0 || str_is_nocase(tool.name, "bash") ||
        str_is_nocase(tool.name, "exec"))
        tool.kind = TOOL_SHELL;
    if (str_is_any_nocase(tool.name, edits))
        tool.kind = TOOL_EDIT;
    if (!str_is(event->type, "PreToolUse"))
        tool.outcome = str_is(event->type, "PostToolUse") ? OUTCOME_OK : OUTCOME_FAILED;
    return tool;
}

/* A call that was denied or interrupted has no end of its own. A subagent outlives its turn. */
static void end_turn(struct authors *authors, const struct origin *origin, struct str type,
                     int64_t now_us)
{
    static const char *const endings[] = {
        "Stop", "StopFailure", "Interrupt", "SubagentStop", "SessionEnd", "UserPromptSubmit", NULL};
    if (!str_is_any(type, endings) || (str_is(type, "SubagentStop") && origin->agent_id.len == 0))
        return;
    uint64_t session = hash_bytes(origin->session_id);
    uint64_t subagent = hash_bytes(origin->agent_id);
    bool ends_session = str_is(type, "SessionEnd");
    for (size_t i = 0; i < authors->count; i++) {
        struct author_call *call = authors->calls[i];
        if (call->session != session || (call->subagent != subagent && !ends_session))
            continue;
        call->leaves_work &= !ends_session;
        if (call->end_us == 0) {
            call->end_us = now_us;
            call->has_failed = true;
        }
    }
}

void authors_see(struct authors *authors, const struct records *records, int64_t now_us)
{
    const struct record *hook = NULL;
    for (const struct record *record = records->first; record; record = record->next) {
        if (record->kind == RECORD_EVENT && record->origin.rank == RANK_HOOK)
            hook = record;
    }
    bool has_tool = false;
    for (const struct record *record = records->first; record; record = record->next) {
        if (record->kind != RECORD_TOOL)
            continue;
        has_tool = true;
        see_tool(authors, &record->origin, &record->tool, hook ? &hook->event : NULL, now_us);
    }
    if (hook && !has_tool && str_contains(hook->event.type, "ToolUse")) {
        struct tool tool = tool_of_hook(&hook->event);
        see_tool(authors, &hook->origin, &tool, &hook->event, now_us);
    } else if (hook) {
        end_turn(authors, &hook->origin, hook->event.type, now_us);
    }
}

static int64_t covered_until(const struct author_call *call)
{
    if (call->end_us == 0)
        return call->start_us + RUNNING_US_MAX;
    if (call->has_failed)
        return call->end_us;
    if (call->files.len == 0)
        return call->end_us + (call->leaves_work ? BACKGROUND_US : 0);
    int64_t by_start = call->start_us + EDIT_US;
    int64_t by_end = call->end_us + AFTER_EDIT_US;
    return by_start > by_end ? by_start : by_end;
}

/* True when the command names the tree or a path in it, and not just one that starts alike. */
static bool names_tree(struct str command, struct str tree)
{
    char *needle = str_dup(tree);
    bool is_named = false;
    while (!is_named && str_after(command, needle, &command))
        is_named = command.len == 0 || strchr("/ \n\"';&)", command.ptr[0]);
    free(needle);
    return is_named;
}

static bool reaches(const struct author_call *call, const struct author_question *question)
{
    for (struct str rest = buf_str(&call->files), file; str_split(&rest, '\0', &file);) {
        if (str_equal(file, question->path))
            return true;
    }
    if (call->files.len > 0)
        return false;
    struct str cwd = str_of(call->cwd);
    struct str command = str_of(call->command);
    struct str own_tree = question->tree_of(cwd, question->arg);
    if (own_tree.len > 0 ? str_equal(own_tree, question->tree) : path_within(cwd, question->tree))
        return true;
    /* A submodule is a tree of its own, and also part of the one around it. */
    if (own_tree.len > 0 && path_within(question->path, own_tree) &&
        path_within(own_tree, question->tree))
        return true;
    bool is_above = cwd.len > 1 && path_within(question->tree, cwd);
    return names_tree(command, is_above ? str_skip(question->tree, cwd.len + 1) : question->tree);
}

bool authors_made(const struct authors *authors, const struct author_question *question)
{
    for (size_t i = authors->count; i-- > 0;) {
        const struct author_call *call = authors->calls[i];
        if (question->when.to_us >= call->start_us &&
            question->when.from_us <= covered_until(call) && reaches(call, question))
            return true;
    }
    return false;
}
