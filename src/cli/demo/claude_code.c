/* Claude Code's transcript, hooks and telemetry. */
#include "play.h"

#include "tma1/base/clock.h"
#include "tma1/base/envelope.h"

#include <inttypes.h>
#include <stdlib.h>

#define SUBAGENT_MODEL "claude-haiku-4-5"
#define SUBAGENT_READS 3
#define CONTEXT_WINDOW 200000
#define TRACED_MS (7 * MS_PER_DAY)
#define OVERLOADED "API Error: 529 The service is overloaded. Try again in a moment."

/* The main thread, or a subagent. */
struct thread {
    struct buf *lines;
    const char *agent_id; /* "" for the main one */
    const char *model;
    int64_t ms;
};

static struct thread main_thread(struct play *play)
{
    return (struct thread){&play->lines, "", play->part.model, play->now_ms};
}

/* Opens a line, for the caller to finish. */
static struct buf *line(struct play *play, const struct thread *thread, const char *type)
{
    stage_json(thread->lines,
               "{'type':%s,'uuid':'%r-%d','timestamp':%t,'sessionId':%s,'cwd':%s,'gitBranch':%s,",
               type, play->id, ++play->serial, thread->ms, play->id, play->cwd, play->branch);
    if (thread->agent_id[0] != '\0')
        stage_json(thread->lines, "'isSidechain':true,'agentId':%s,", thread->agent_id);
    return thread->lines;
}

/* Sends a live session's hook, and empties `members`. */
static void hook(struct play *play, const char *event, struct buf *members)
{
    struct buf body = BUF_INIT;
    stage_json(&body,
               "{'hook_event_name':%s,'session_id':%s,'cwd':%s,'permission_mode':'default'%r}",
               event, play->id, play->cwd, buf_cstr(members));
    char *time = xasprintf(HOOK_TIME_HEADER ": %" PRId64, play->now_ms);
    if (play->part.is_live)
        stage_post(play->stage, "/api/hooks", time, buf_str(&body));
    free(time);
    buf_release(&body);
    buf_release(members);
}

static const char *tool_name(const struct move *move)
{
    static const char *const names[] = {
        [TOOL_READ] = "Read",   [TOOL_EDIT] = "Edit",   [TOOL_SHELL] = "Bash",
        [TOOL_SEARCH] = "Grep", [TOOL_AGENT] = "Agent",
    };
    return names[move->tool];
}

static void add_input(struct buf *out, const struct move *move)
{
    static const char *const members[] = {
        [TOOL_READ] = "file_path", [TOOL_EDIT] = "file_path",    [TOOL_SHELL] = "command",
        [TOOL_SEARCH] = "pattern", [TOOL_AGENT] = "description",
    };
    stage_json(out, "{%s:%s}", members[move->tool], move->target);
}

static struct buf *about_tool(struct buf *members, const struct move *move)
{
    stage_json(members, ",'tool_use_id':'toolu_%r','tool_name':%s,'tool_input':", move->id,
               tool_name(move));
    add_input(members, move);
    return members;
}

/* A span of the turn's trace, or its root, which ends now. Empties `attributes`. */
static void trace(struct play *play, const char *name, int duration_ms, bool is_root,
                  struct buf *attributes)
{
    uint64_t turn = hash_bytes(str_of(play->id)) + (uint64_t)play->turn_ms;
    const struct stage_span span = {
        .name = name,
        .trace = turn,
        .id = is_root ? turn : turn + (uint64_t)++play->serial,
        .parent = is_root ? 0 : turn,
        .start_ms = play->now_ms - duration_ms,
        .duration_ms = duration_ms,
    };
    stage_text(attributes, "session.id", play->id);
    stage_number(attributes, "duration_ms", duration_ms);
    if (clock_now_ms() - play->turn_ms < TRACED_MS)
        stage_span(&play->stage->spans, &span, attributes);
    buf_release(attributes);
}

static struct buf *about_request(struct buf *attributes, struct play *play, const struct move *move)
{
    stage_text(attributes, "model", play->part.model);
    stage_text(attributes, "gen_ai.request.model", play->part.model);
    stage_text(attributes, "request_id", arena_printf(&play->arena, "req_%s", move->id).ptr);
    stage_number(attributes, "output_tokens", move->output_tokens);
    stage_number(attributes, "cache_read_tokens", move->cached_tokens);
    stage_number(attributes, "cache_creation_tokens", move->fresh_tokens);
    stage_number(attributes, "ttft_ms", 400 + move->call_ms % 900);
    stage_number(attributes, "context_window_size", CONTEXT_WINDOW);
    return attributes;
}

static void report_request(struct play *play, const struct move *move)
{
    struct buf attributes = BUF_INIT;
    trace(play, "claude_code.llm_request", move->call_ms, false,
          about_request(&attributes, play, move));
    stage_text(&attributes, "event.name", "api_request");
    stage_text(&attributes, "session.id", play->id);
    stage_number(&attributes, "duration_ms", move->call_ms);
    stage_log(&play->stage->logs, 0, play->now_ms, "claude_code.api_request",
              about_request(&attributes, play, move));
}

static void begin(struct play *play)
{
    play->path = arena_printf(&play->arena, ".claude/projects/%s/%s.jsonl",
                              play->part.project->name, play->id)
                     .ptr;
    hook(play, "SessionStart", &BUF_INIT);
}

static void prompt(struct play *play, const char *text)
{
    struct thread thread = main_thread(play);
    stage_json(line(play, &thread, "user"), "'message':{'role':'user','content':%s}}\n", text);
    stage_json(&play->lines, "{'type':'ai-title','aiTitle':%s,'sessionId':%s}\n", play->title,
               play->id);
    struct buf members = BUF_INIT;
    stage_json(&members, ",'prompt':%s", text);
    hook(play, "UserPromptSubmit", &members);
}

static void write_call(struct play *play, const struct thread *thread, const struct move *move)
{
    struct buf blocks = BUF_INIT;
    if (move->says[0] != '\0')
        stage_json(&blocks, "{'type':'text','text':%s}", move->says);
    if (move->tool != TOOL_OTHER) {
        stage_json(stage_item(&blocks),
                   "{'type':'tool_use','id':'toolu_%r','name':%s,'input':", move->id,
                   tool_name(move));
        add_input(&blocks, move);
        buf_add_char(&blocks, '}');
    }
    stage_json(line(play, thread, "assistant"),
               "'requestId':'req_%r','message':{'id':'msg_%r','role':'assistant','model':%s,"
               "'content':[%r],'stop_reason':%s,'usage':{'input_tokens':4,'output_tokens':%d,"
               "'cache_read_input_tokens':%d,'cache_creation_input_tokens':%d}}}\n",
               move->id, move->id, thread->model, buf_cstr(&blocks),
               move->tool == TOOL_OTHER ? "end_turn" : "tool_use", move->output_tokens,
               move->cached_tokens, move->fresh_tokens);
    buf_release(&blocks);
}

static void call(struct play *play, const struct move *move)
{
    struct thread thread = main_thread(play);
    struct buf members = BUF_INIT;
    write_call(play, &thread, move);
    report_request(play, move);
    if (move->tool == TOOL_OTHER) {
        trace(play, "claude_code.interaction", (int)(play->now_ms - play->turn_ms), true, &members);
        hook(play, "Stop", &members);
        return;
    }
    hook(play, "PreToolUse", about_tool(&members, move));
    if (move->needs_permission)
        hook(play, "PermissionRequest", about_tool(&members, move));
}

static void add_patch(struct buf *out, const struct move *move)
{
    struct buf lines = BUF_INIT;
    struct str rest = str_of(move->result), text;
    int old_lines = 0, new_lines = 0;
    while (str_split(&rest, '\n', &text)) {
        json_add_string(stage_item(&lines), text);
        old_lines += !str_starts(text, "+");
        new_lines += !str_starts(text, "-");
    }
    stage_json(out,
               "'filePath':%s,'structuredPatch':[{'oldStart':17,'oldLines':%d,'newStart':17,"
               "'newLines':%d,'lines':[%r]}]",
               move->target, old_lines, new_lines, buf_cstr(&lines));
    buf_release(&lines);
}

static const char *output_of(struct play *play, const struct move *move)
{
    if (move->tool == TOOL_EDIT)
        return "The file has been updated.";
    return move->fails ? arena_printf(&play->arena, "Exit code 1\n%s", move->result).ptr
                       : move->result;
}

static void write_result(struct play *play, const struct thread *thread, const struct move *move)
{
    struct buf *out = line(play, thread, "user");
    stage_json(out,
               "'message':{'role':'user','content':[{'type':'tool_result','tool_use_id':'toolu_%r',"
               "'content':%s,'is_error':%r}]},'toolUseResult':{",
               move->id, output_of(play, move), move->fails ? "true" : "false");
    if (move->tool == TOOL_EDIT)
        add_patch(out, move);
    else if (move->tool == TOOL_AGENT)
        stage_json(out, "'agentId':'a%r'", move->id);
    buf_add_cstr(out, "}}\n");
}

static void write_subagent(struct play *play, const struct move *task)
{
    struct arena *arena = &play->arena;
    struct buf lines = BUF_INIT;
    struct thread thread = {&lines, arena_printf(arena, "a%s", task->id).ptr, SUBAGENT_MODEL,
                            play->now_ms - task->tool_ms + 1};
    stage_json(line(play, &thread, "user"), "'message':{'role':'user','content':%s}}\n",
               task->target);
    for (int i = 0; i <= SUBAGENT_READS; i++) {
        const char *file = play_text(play, play->part.project->files[i]);
        const struct move move = {
            .id = arena_printf(arena, "%s%d", task->id, i).ptr,
            .says = i < SUBAGENT_READS ? "" : task->result,
            .fresh_tokens = 6000,
            .cached_tokens = 6000 * i,
            .output_tokens = 240,
            .tool = i < SUBAGENT_READS ? TOOL_READ : TOOL_OTHER,
            .target = arena_printf(arena, "%s/%s", play->cwd, file).ptr,
            .result = "(sample text)",
        };
        thread.ms += task->tool_ms / (SUBAGENT_READS + 2);
        write_call(play, &thread, &move);
        thread.ms += 20;
        if (move.tool != TOOL_OTHER)
            write_result(play, &thread, &move);
    }
    struct str stem = arena_printf(arena, ".claude/projects/%s/%s/subagents/agent-%s",
                                   play->part.project->name, play->id, thread.agent_id);
    stage_append(play->stage, arena_printf(arena, "%s.jsonl", stem.ptr).ptr, buf_str(&lines));
    buf_clear(&lines);
    stage_json(&lines, "{'agentType':'Explore','toolUseId':'toolu_%r'}\n", task->id);
    stage_append(play->stage, arena_printf(arena, "%s.meta.json", stem.ptr).ptr, buf_str(&lines));
    buf_release(&lines);
}

static void result(struct play *play, const struct move *move)
{
    struct thread thread = main_thread(play);
    struct buf members = BUF_INIT;
    if (move->tool == TOOL_AGENT)
        write_subagent(play, move);
    write_result(play, &thread, move);

    stage_text(&members, "tool_name", tool_name(move));
    const char *use_id = arena_printf(&play->arena, "toolu_%s", move->id).ptr;
    stage_text(&members, "tool_use_id", use_id);
    stage_text(&members, "gen_ai.tool.call.id", use_id);
    trace(play, "claude_code.tool", move->tool_ms, false, &members);
    if (move->tool == TOOL_SHELL) {
        stage_text(&members, "tool_name", tool_name(move));
        trace(play, "claude_code.tool.blocked_on_user", move->tool_ms / 4, false, &members);
    } else if (move->tool == TOOL_EDIT) {
        stage_text(&members, "type", "added");
        stage_metric(&play->stage->metrics,
                     &(struct stage_point){"claude_code.lines_of_code.count", play->now_ms, 3},
                     &members);
    }
    stage_json(about_tool(&members, move), ",%s:%s", move->fails ? "error" : "tool_response",
               output_of(play, move));
    hook(play, move->fails ? "PostToolUseFailure" : "PostToolUse", &members);
}

static void refusal(struct play *play, const struct move *move)
{
    struct thread thread = main_thread(play);
    stage_json(line(play, &thread, "assistant"),
               "'requestId':'req_%r','error':'overloaded','isApiErrorMessage':true,"
               "'apiErrorStatus':529,'message':{'id':%s,'role':'assistant','model':'<synthetic>',"
               "'stop_reason':'stop_sequence','content':[{'type':'text','text':%s}]}}\n",
               move->id, move->id, OVERLOADED);
    struct buf members = BUF_INIT;
    stage_json(&members, ",'error':'overloaded','last_assistant_message':%s", OVERLOADED);
    hook(play, "StopFailure", &members);
}

static void end(struct play *play)
{
    hook(play, "SessionEnd", &BUF_INIT);
}

const struct voice claude_code_voice = {begin, prompt, call, result, refusal, end};
