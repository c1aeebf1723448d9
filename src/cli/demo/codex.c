/* Codex's rollout. */
#include "play.h"

#include "tma1/base/clock.h"

/* Opens a line, for the caller to finish its payload. */
static struct buf *line(struct play *play, const char *type)
{
    stage_json(&play->lines, "{'timestamp':%t,'type':%s,'payload':{", play->now_ms, type);
    return &play->lines;
}

static void begin(struct play *play)
{
    char time[CLOCK_TEXT_SIZE];
    clock_format(play->now_ms, time);
    play->path = arena_printf(&play->arena, ".codex/sessions/rollout-%.10sT00-00-00-%s.jsonl", time,
                              play->id)
                     .ptr;
    stage_json(line(play, "session_meta"),
               "'id':%s,'timestamp':%t,'cwd':%s,'source':'cli','git':{'branch':%s}}}\n", play->id,
               play->now_ms, play->cwd, play->branch);
}

static void say(struct play *play, const char *role, const char *kind, const char *text)
{
    stage_json(line(play, "response_item"),
               "'type':'message','role':%s,'content':[{'type':%s,'text':%s}]}}\n", role, kind,
               text);
}

static void prompt(struct play *play, const char *text)
{
    stage_json(line(play, "event_msg"), "'type':'task_started','model_context_window':258400}}\n");
    stage_json(line(play, "turn_context"), "'cwd':%s,'model':%s}}\n", play->cwd, play->part.model);
    say(play, "user", "input_text", text);
    stage_json(line(play, "event_msg"), "'type':'user_message','message':%s}}\n", text);
}

static void call(struct play *play, const struct move *move)
{
    if (move->says[0] != '\0')
        say(play, "assistant", "output_text", move->says);
    struct buf input = BUF_INIT;
    if (move->tool == TOOL_EDIT) {
        buf_printf(&input, "*** Begin Patch\n*** Update File: %s\n@@\n%s*** End Patch\n",
                   move->target, move->result);
        stage_json(line(play, "response_item"),
                   "'type':'custom_tool_call','call_id':%s,'name':'apply_patch','input':%s}}\n",
                   move->id, buf_cstr(&input));
    } else if (move->tool != TOOL_OTHER) {
        stage_json(&input, "{'cmd':%s}", move->command);
        stage_json(line(play, "response_item"),
                   "'type':'function_call','call_id':%s,'name':'exec_command','arguments':%s}}\n",
                   move->id, buf_cstr(&input));
    }
    buf_release(&input);
    stage_json(line(play, "token_usage_record"),
               "'thread_id':%s,'response_id':'resp_%r','model':%s,'usage':{'input_tokens':%d,"
               "'cached_input_tokens':%d,'output_tokens':%d,'reasoning_output_tokens':%d}}}\n",
               play->id, move->id, play->part.model, move->fresh_tokens + move->cached_tokens,
               move->cached_tokens, move->output_tokens, move->output_tokens / 2);
    if (move->tool == TOOL_OTHER)
        stage_json(line(play, "event_msg"), "'type':'task_complete'}}\n");
}

static void result(struct play *play, const struct move *move)
{
    bool is_edit = move->tool == TOOL_EDIT;
    struct str output = arena_printf(&play->arena, "Process exited with code %d\nOutput:\n%s",
                                     move->fails, is_edit ? "Success." : move->result);
    stage_json(line(play, "response_item"), "'type':%s,'call_id':%s,'output':%s}}\n",
               is_edit ? "custom_tool_call_output" : "function_call_output", move->id, output.ptr);
}

const struct voice codex_voice = {begin, prompt, call, result};
