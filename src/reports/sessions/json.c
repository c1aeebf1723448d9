/* A story as JSON. Steps and calls leave out what is unknown or empty, since they are many. */
#include "parts.h"

static const char *const step_names[] = {
    [STEP_EVENT] = "event",       [STEP_CONTEXT] = "context",   [STEP_PROMPT] = "prompt",
    [STEP_INJECTED] = "injected", [STEP_THINKING] = "thinking", [STEP_REPLY] = "reply",
    [STEP_SCRIPT] = "script",     [STEP_TOOL] = "tool",         [STEP_ERROR] = "error",
};

static void write_if_known(struct writer *out, const char *name, int64_t number)
{
    if (number != STORY_UNKNOWN)
        write_int(out, name, number);
}

static void write_if_any(struct writer *out, const char *name, int64_t number)
{
    if (number != 0)
        write_int(out, name, number);
}

static void write_tool(struct writer *out, const struct step_tool *tool, bool is_whole)
{
    write_text_if_any(out, "kind", tool->kind);
    write_text_if_any(out, "outcome", tool->outcome);
    write_text_if_any(out, "error", tool->error);
    write_if_known(out, "exit_code", tool->exit_code);
    write_if_known(out, "duration_ms", tool->duration_ms);
    write_if_known(out, "lines_added", tool->lines_added);
    write_if_known(out, "lines_removed", tool->lines_removed);
    if (!is_whole)
        return;
    if (span_given(tool->files))
        write_span(out, "files", tool->files);
    write_if_known(out, "result_bytes", tool->result_bytes);
    write_text_if_any(out, "command", tool->command);
    write_text_if_any(out, "input", tool->input);
    write_text_if_any(out, "result", tool->result);
    write_text_if_any(out, "patch", tool->patch);
}

void story_write_steps(struct writer *out, const struct story *story, bool is_whole)
{
    write_open(out, "steps", '[');
    for (size_t i = 0; i < story->step_count; i++) {
        const struct story_step *step = story->steps[i];
        write_open(out, NULL, '{');
        write_text(out, "id", step->id);
        write_int(out, "ts", step->time_ms);
        write_text(out, "type", str_of(step_names[step->type]));
        write_int(out, "turn", (int64_t)step->turn);
        write_if_any(out, "thread", (int64_t)step->thread);
        write_text_if_any(out, "name", step->name);
        write_text(out, "text", step->text);
        if (step->is_cut)
            write_bool(out, "cut", true);
        if (step->is_quiet)
            write_bool(out, "quiet", true);
        if (step->tool)
            write_tool(out, step->tool, is_whole);
        write_close(out, '}');
    }
    write_close(out, ']');
}

static void write_call(struct writer *out, const struct story_call *call)
{
    write_open(out, NULL, '{');
    write_int(out, "ts", call->time_ms);
    write_int(out, "turn", (int64_t)call->turn);
    write_if_any(out, "thread", (int64_t)call->thread);
    write_text(out, "model", call->billable.model);
    write_text(out, "purpose", call->purpose);
    write_text(out, "status", call->status);
    write_if_any(out, "input", call->spent.input);
    write_if_any(out, "output", call->spent.output);
    write_if_any(out, "reasoning", call->spent.reasoning);
    write_if_any(out, "cache_read", call->spent.cache_read);
    write_if_any(out, "cache_write", call->spent.cache_write);
    if (spending_knows_cost(&call->spent))
        write_dollars(out, "cost_usd", call->spent.cost);
    write_if_any(out, "context", call->context);
    write_if_any(out, "window", call->window);
    write_if_known(out, "duration_ms", call->duration_ms);
    write_if_known(out, "ttft_ms", call->ttft_ms);
    if (call->before_miss) {
        write_open(out, "cache_miss", '{');
        write_int(out, "tokens", call->spent.input + call->spent.cache_write);
        write_dollars(out, "cost_usd", call->costs[COST_INPUT] + call->costs[COST_CACHE_WRITE]);
        write_int(out, "idle_ms", call->time_ms - call->before_miss->time_ms);
        write_bool(out, "new_model",
                   !str_equal(call->billable.model, call->before_miss->billable.model));
        write_close(out, '}');
    }
    write_close(out, '}');
}

static void write_parts(struct writer *out, const char *name, const struct story_parts *parts)
{
    write_open(out, name, '[');
    for (size_t i = 0; i < parts->count; i++) {
        const struct story_part *part = &parts->items[i];
        write_open(out, NULL, '{');
        write_text(out, "id", part->id);
        write_text(out, "name", part->name);
        write_text_if_any(out, "type", part->type);
        write_if_any(out, "parent", (int64_t)part->parent);
        write_text_if_any(out, "launcher", part->launcher);
        write_int(out, "start_ms", part->start_ms);
        write_int(out, "end_ms", part->end_ms);
        spending_write(out, &part->spent);
        write_int(out, "tool_calls", part->tool_calls);
        write_int(out, "failed_tool_calls", part->failed_tool_calls);
        write_close(out, '}');
    }
    write_close(out, ']');
}

static void write_models(struct writer *out, const struct story *story)
{
    write_open(out, "models", '[');
    for (size_t i = 0; i < story->models.count; i++) {
        write_open(out, NULL, '{');
        write_text(out, "model", story->models.items[i].id);
        spending_write(out, &story->models.items[i].spent);
        write_close(out, '}');
    }
    write_close(out, ']');
}

static void write_costs(struct writer *out, const struct story *story)
{
    write_open(out, "cost_by_kind", '{');
    for (size_t i = 0; i < COST_KIND_COUNT; i++)
        write_dollars(out, cost_kind_names[i], story->costs[i]);
    write_close(out, '}');
    write_open(out, "dearest_results", '[');
    for (size_t i = 0; i < STORY_RANKED && story->dearest_results[i]; i++) {
        const struct story_step *step = story->dearest_results[i];
        write_open(out, NULL, '{');
        write_text(out, "step", step->id);
        write_text(out, "name", step->name);
        write_text(out, "text", step->text);
        write_int(out, "tokens", step->tool->carried_tokens);
        write_int(out, "calls", step->tool->carried_calls);
        if (step->tool->carried_cost > 0)
            write_dollars(out, "cost_usd", step->tool->carried_cost);
        write_close(out, '}');
    }
    write_close(out, ']');
}

static void write_text_tokens(struct writer *out, const struct story *story)
{
    enum {
        SYSTEM,
        USER,
        REPLIES,
        TOOLS,
        REASONING,
        SUBAGENTS,
        SOURCE_COUNT
    };
    static const char *const names[SOURCE_COUNT] = {"system", "user",      "replies",
                                                    "tools",  "reasoning", "subagents"};
    static const size_t sources[STEP_ERROR + 1] = {
        [STEP_PROMPT] = USER,  [STEP_REPLY] = REPLIES, [STEP_THINKING] = REASONING,
        [STEP_SCRIPT] = TOOLS, [STEP_TOOL] = TOOLS,
    };
    int64_t lengths[SOURCE_COUNT] = {0};
    for (size_t i = 0; i < story->step_count; i++) {
        const struct story_step *step = story->steps[i];
        int64_t *length = &lengths[step->thread > 0 ? SUBAGENTS : sources[step->type]];
        *length += step->length;
        if (step->tool && step->tool->result_bytes > 0)
            *length += step->tool->result_bytes;
    }
    write_open(out, "text_tokens", '{');
    for (size_t i = 0; i < SOURCE_COUNT; i++)
        write_int(out, names[i], lengths[i] / CHARACTERS_PER_TOKEN);
    write_close(out, '}');
}

static void write_files(struct writer *out, const struct story *story)
{
    write_open(out, "files", '[');
    for (size_t i = 0; i < story->file_count; i++) {
        write_open(out, NULL, '{');
        write_text(out, "path", story->files[i].path);
        write_int(out, "reads", story->files[i].reads);
        write_int(out, "edits", story->files[i].edits);
        write_close(out, '}');
    }
    write_close(out, ']');
}

void story_write_analysis(struct writer *out, const struct story *story)
{
    write_models(out, story);
    write_costs(out, story);
    write_text_tokens(out, story);
    write_files(out, story);
    write_parts(out, "turns", &story->turns);
    write_parts(out, "threads", &story->threads);
    write_open(out, "calls", '[');
    for (size_t i = 0; i < story->call_count; i++)
        write_call(out, &story->calls[i]);
    write_close(out, ']');
}
