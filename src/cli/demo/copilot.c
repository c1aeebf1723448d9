/* Copilot CLI's events. */
#include "play.h"

/* Opens a line, for the caller to finish its data. */
static struct buf *line(struct play *play, const char *type)
{
    stage_json(&play->lines, "{'type':%s,'id':'%r-%d','timestamp':%t,'data':{", type, play->id,
               ++play->serial, play->now_ms);
    return &play->lines;
}

static void begin(struct play *play)
{
    play->path = arena_printf(&play->arena, ".copilot/session-state/%s/events.jsonl", play->id).ptr;
    stage_json(line(play, "session.start"),
               "'sessionId':%s,'selectedModel':%s,'context':{'cwd':%s,'branch':%s}}}\n", play->id,
               play->part.model, play->cwd, play->branch);
}

static void prompt(struct play *play, const char *text)
{
    stage_json(line(play, "user.message"), "'content':%s}}\n", text);
}

static void add_edit(struct buf *out, const struct move *move)
{
    struct buf before = BUF_INIT, after = BUF_INIT;
    sample_add_side(&before, move->result, false);
    sample_add_side(&after, move->result, true);
    stage_json(out, "'toolName':'edit','arguments':{'path':%s,'old_str':%s,'new_str':%s}}}\n",
               move->target, buf_cstr(&before), buf_cstr(&after));
    buf_release(&before);
    buf_release(&after);
}

static void call(struct play *play, const struct move *move)
{
    stage_json(line(play, "session.usage_record"),
               "'usage':{'model':%s,'apiCallId':%s,'inputTokens':%d,'cacheReadTokens':%d,"
               "'outputTokens':%d,'duration':%d}}}\n",
               play->part.model, move->id, move->fresh_tokens + move->cached_tokens,
               move->cached_tokens, move->output_tokens, move->call_ms);
    stage_json(line(play, "assistant.message"),
               "'messageId':%s,'apiCallId':%s,'model':%s,'content':%s}}\n", move->id, move->id,
               play->part.model, move->says);
    if (move->tool == TOOL_OTHER)
        return;
    struct buf *out = line(play, "tool.execution_start");
    stage_json(out, "'toolCallId':'call_%r',", move->id);
    if (move->tool == TOOL_READ) {
        stage_json(out, "'toolName':'view','arguments':{'path':%s}}}\n", move->target);
    } else if (move->tool == TOOL_EDIT) {
        add_edit(out, move);
    } else {
        stage_json(out, "'toolName':'bash','arguments':{'command':%s}}}\n", move->command);
    }
}

static void result(struct play *play, const struct move *move)
{
    struct buf *out = line(play, "tool.execution_complete");
    stage_json(out, "'toolCallId':'call_%r','success':true,'result':{'content':%s}", move->id,
               move->result);
    if (move->tool != TOOL_READ && move->tool != TOOL_EDIT)
        stage_json(out, ",'shellExecution':{'exitCode':%d}", move->fails);
    buf_add_cstr(out, "}}\n");
}

static void end(struct play *play)
{
    stage_json(line(play, "session.shutdown"), "}}\n");
}

const struct voice copilot_voice = {begin, prompt, call, result, NULL, end};
