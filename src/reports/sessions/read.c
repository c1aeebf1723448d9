/* The store's rows as steps and calls. A tool call is one step, whichever tables know of it. */
#include "parts.h"

#include "tma1/base/clock.h"
#include "tma1/base/text.h"
#include "tma1/store/result.h"

#include <stdlib.h>

/* An agent calls its hook for a prompt a little before it writes the prompt down. */
#define PROMPT_HOOK_LEAD_MS (5 * MS_PER_SECOND)
#define CELLS_MAX 22

struct reader {
    struct story *story;
    struct arena *arena;
    struct map tools; /* steps, by tool_use_id */
    bool has_results;
};

/* The cells that every row starts with. */
enum {
    CELL_TIME,
    CELL_ID,
    CELL_SUBAGENT,
    CELL_OWN
};

/* Those that follow in a message's row. */
enum {
    CELL_TYPE = CELL_OWN,
    CELL_ORIGIN,
    CELL_TOOL_NAME,
    CELL_TOOL_USE_ID,
    CELL_LENGTH,
    CELL_CONTENT
};

static struct story_step *add_step(struct reader *reader, enum step_type type,
                                   const struct span cells[])
{
    struct story *story = reader->story;
    struct story_step *step = arena_alloc(reader->arena, sizeof(*step));
    *step = (struct story_step){
        .type = type,
        .time_ms = span_int_or(cells[CELL_TIME], 0),
        .id = span_text(reader->arena, cells[CELL_ID]),
        .agent_id = span_text(reader->arena, cells[CELL_SUBAGENT]),
    };
    story->steps = xgrow((void *)story->steps, &story->step_capacity, story->step_count + 1,
                         sizeof(struct story_step *));
    story->steps[story->step_count++] = step;
    return step;
}

static void set_text(struct story_step *step, struct str text, struct span whole_length)
{
    step->text = text;
    if (!span_int(whole_length, &step->length))
        step->length = (int64_t)text_count(text);
    step->is_cut = step->length > (int64_t)text.len || step->length > (int64_t)text_count(text);
}

static void read_call(struct reader *reader, const struct span cells[])
{
    enum {
        MODEL = CELL_OWN,
        PURPOSE,
        STATUS,
        ERROR,
        CALLS,
        INPUT,
        OUTPUT,
        REASONING,
        CACHE_READ,
        CACHE_WRITE,
        COST,
        CACHE_WRITE_LONG,
        SEARCHES,
        SPEED,
        US_ONLY,
        CONTEXT,
        WINDOW,
        DURATION,
        TTFT
    };
    _Static_assert(TTFT < CELLS_MAX, "a call has the longest row");
    struct story *story = reader->story;
    struct str status = span_text(reader->arena, cells[STATUS]);
    int64_t calls = span_int_or(cells[CALLS], 0);
    struct story_call call = {
        .time_ms = span_int_or(cells[CELL_TIME], 0),
        .id = span_text(reader->arena, cells[CELL_ID]),
        .agent_id = span_text(reader->arena, cells[CELL_SUBAGENT]),
        .purpose = span_text(reader->arena, cells[PURPOSE]),
        .status = status,
        .spent =
            {
                .calls = calls,
                .input = span_int_or(cells[INPUT], 0),
                .output = span_int_or(cells[OUTPUT], 0),
                .reasoning = span_int_or(cells[REASONING], 0),
                .cache_read = span_int_or(cells[CACHE_READ], 0),
                .cache_write = span_int_or(cells[CACHE_WRITE], 0),
                .cost = span_billionths(cells[COST]),
                .unpriced_calls = !span_given(cells[COST]),
                .failed_calls = str_is(status, "error") || str_is(status, "cancelled"),
            },
        .context = span_int_or(cells[CONTEXT], 0),
        .window = span_int_or(cells[WINDOW], 0),
        .duration_ms = span_int_or(cells[DURATION], STORY_UNKNOWN),
        .ttft_ms = span_int_or(cells[TTFT], STORY_UNKNOWN),
    };
    call.billable = (struct billable){
        .model = span_text(reader->arena, cells[MODEL]),
        .input = call.spent.input,
        .output = call.spent.output,
        .cache_read = call.spent.cache_read,
        .cache_write = call.spent.cache_write,
        .cache_write_long = span_int_or(cells[CACHE_WRITE_LONG], 0),
        .web_searches = span_int_or(cells[SEARCHES], 0),
        .speed = span_text(reader->arena, cells[SPEED]),
        .us_only = span_is_true(cells[US_ONLY]),
        .is_sum = str_is(call.purpose, "adjustment"),
        .time_ms = call.time_ms,
    };
    story->calls = xgrow(story->calls, &story->call_capacity, story->call_count + 1, sizeof(call));
    story->calls[story->call_count++] = call;
    if (str_is(status, "error")) {
        struct story_step *step = add_step(reader, STEP_ERROR, cells);
        step->name = call.billable.model;
        step->text = span_text(reader->arena, cells[ERROR]);
    }
}

static struct step_tool *add_tool(struct reader *reader, struct story_step *step)
{
    step->tool = arena_alloc(reader->arena, sizeof(*step->tool));
    *step->tool = (struct step_tool){
        .exit_code = STORY_UNKNOWN,
        .duration_ms = STORY_UNKNOWN,
        .result_bytes = STORY_UNKNOWN,
        .lines_added = STORY_UNKNOWN,
        .lines_removed = STORY_UNKNOWN,
    };
    map_put(&reader->tools, step->id, step);
    return step->tool;
}

static void read_tool(struct reader *reader, const struct span cells[])
{
    enum {
        NAME = CELL_OWN,
        KIND,
        FILES,
        COMMAND,
        OUTCOME,
        EXIT_CODE,
        DURATION,
        RESULT_BYTES,
        ERROR,
        LINES_ADDED,
        LINES_REMOVED,
        PATCH
    };
    struct story_step *step = add_step(reader, STEP_TOOL, cells);
    struct step_tool *tool = add_tool(reader, step);
    step->name = span_text(reader->arena, cells[NAME]);
    tool->kind = span_text(reader->arena, cells[KIND]);
    if (span_given(cells[FILES]))
        (void)span_parse(span_text(reader->arena, cells[FILES]), &tool->files, NULL);
    tool->command = span_text(reader->arena, cells[COMMAND]);
    tool->outcome = span_text(reader->arena, cells[OUTCOME]);
    tool->exit_code = span_int_or(cells[EXIT_CODE], STORY_UNKNOWN);
    tool->duration_ms = span_int_or(cells[DURATION], STORY_UNKNOWN);
    tool->result_bytes = span_int_or(cells[RESULT_BYTES], STORY_UNKNOWN);
    tool->error = span_text(reader->arena, cells[ERROR]);
    tool->lines_added = span_int_or(cells[LINES_ADDED], STORY_UNKNOWN);
    tool->lines_removed = span_int_or(cells[LINES_REMOVED], STORY_UNKNOWN);
    tool->patch = span_text(reader->arena, cells[PATCH]);
}

static void read_tool_use(struct reader *reader, const struct span cells[])
{
    struct str id = span_text(reader->arena, cells[CELL_TOOL_USE_ID]);
    struct story_step *step = map_get(&reader->tools, id);
    if (!step) {
        step = add_step(reader, STEP_SCRIPT, cells);
        step->id = str_or(id, step->id);
        step->name = span_text(reader->arena, cells[CELL_TOOL_NAME]);
        step->is_quiet = true;
        add_tool(reader, step);
    }
    step->tool->input = span_text(reader->arena, cells[CELL_CONTENT]);
    step->length = span_int_or(cells[CELL_LENGTH], 0);
}

static void read_message(struct reader *reader, const struct span cells[])
{
    enum step_type type = span_is(cells[CELL_ORIGIN], "person") ? STEP_PROMPT : STEP_CONTEXT;
    reader->has_results |= span_is(cells[CELL_TYPE], "tool_result");
    if (span_is(cells[CELL_TYPE], "tool_use")) {
        read_tool_use(reader, cells);
        return;
    }
    if (span_is(cells[CELL_TYPE], "assistant"))
        type = STEP_REPLY;
    else if (span_is(cells[CELL_TYPE], "thinking"))
        type = STEP_THINKING;
    else if (!span_is(cells[CELL_TYPE], "user"))
        return;
    struct str text = span_text(reader->arena, cells[CELL_CONTENT]);
    if (str_trim(text).len > 0)
        set_text(add_step(reader, type, cells), text, cells[CELL_LENGTH]);
}

/* After the others, since a result can come before its request. */
static void read_result(struct reader *reader, const struct span cells[])
{
    if (!span_is(cells[CELL_TYPE], "tool_result"))
        return;
    const struct story_step *step =
        map_get(&reader->tools, span_text(reader->arena, cells[CELL_TOOL_USE_ID]));
    if (step)
        step->tool->result = span_text(reader->arena, cells[CELL_CONTENT]);
}

static void read_event(struct reader *reader, const struct span cells[])
{
    enum {
        TYPE = CELL_OWN,
        AGENT_TYPE,
        TOOL_NAME,
        SUBJECT,
        INJECTED
    };
    static const char *const notable[] = {"PostCompact", "PermissionRequest", "PermissionDenied",
                                          "Interrupt",   "StopFailure",       NULL};
    static const char *const routine[] = {"SessionStart", "SessionEnd",    "PreCompact",
                                          "Notification", "SubagentStart", "SubagentStop",
                                          "TaskCreated",  "TaskCompleted", NULL};
    struct str name = span_text(reader->arena, cells[TYPE]);
    struct str injected = span_text(reader->arena, cells[INJECTED]);
    if (injected.len > 0) {
        struct story_step *step = add_step(reader, STEP_INJECTED, cells);
        step->id = arena_printf(reader->arena, "%s:injected", step->id.ptr);
        step->name = name;
        set_text(step, injected, (struct span){0});
    }
    if (str_is_any(name, notable) || str_is_any(name, routine)) {
        struct story_step *step = add_step(reader, STEP_EVENT, cells);
        struct str subject = span_text(reader->arena, cells[SUBJECT]);
        step->name = name;
        step->agent_type = span_text(reader->arena, cells[AGENT_TYPE]);
        step->text =
            story_line(reader->arena, str_or(subject, span_text(reader->arena, cells[TOOL_NAME])));
        step->is_quiet = str_is_any(name, routine);
    }
}

static void read_hook_text(struct reader *reader, const struct span cells[])
{
    enum {
        TYPE = CELL_OWN,
        TOOL_USE_ID,
        INPUT,
        RESULT,
        MEMBERS
    };
    const struct story_step *step =
        map_get(&reader->tools, span_text(reader->arena, cells[TOOL_USE_ID]));
    if (step) {
        step->tool->input = str_or(step->tool->input, span_text(reader->arena, cells[INPUT]));
        step->tool->result = str_or(step->tool->result, span_text(reader->arena, cells[RESULT]));
        return;
    }
    struct span members;
    if (span_parse(span_text(reader->arena, cells[MEMBERS]), &members, NULL) < 0)
        return;
    bool is_prompt = span_is(cells[TYPE], "UserPromptSubmit");
    struct span text = span_get(members, is_prompt ? "prompt" : "last_assistant_message");
    if (span_raw(text).len > 0)
        set_text(add_step(reader, is_prompt ? STEP_PROMPT : STEP_REPLY, cells),
                 span_text(reader->arena, text), (struct span){0});
}

static void read_rows(struct reader *reader, struct str body,
                      void (*read)(struct reader *reader, const struct span cells[]))
{
    struct span cells[CELLS_MAX];
    for (struct span_cursor rows = result_rows(body);
         result_next_row(&rows, cells, COUNT_OF(cells));)
        read(reader, cells);
}

static int compare_steps(const void *left, const void *right)
{
    const struct story_step *a = *(struct story_step *const *)left;
    const struct story_step *b = *(struct story_step *const *)right;
    if (a->time_ms != b->time_ms)
        return a->time_ms < b->time_ms ? -1 : 1;
    if (a->type != b->type)
        return a->type < b->type ? -1 : 1;
    return str_compare(a->id, b->id);
}

static int compare_calls(const void *left, const void *right)
{
    const struct story_call *a = left, *b = right;
    if (a->time_ms != b->time_ms)
        return a->time_ms < b->time_ms ? -1 : 1;
    return str_compare(a->id, b->id);
}

/* What was injected for a prompt belongs after it. Returns whether any step moved. */
static bool follow_prompts(struct story *story)
{
    bool has_moved = false;
    struct story_step *waiting = NULL;
    int64_t prompt_ms = 0;
    for (size_t i = 0; i < story->step_count; i++) {
        struct story_step *step = story->steps[i];
        if (step->type == STEP_INJECTED && str_is(step->name, "UserPromptSubmit")) {
            waiting = step->time_ms - prompt_ms > PROMPT_HOOK_LEAD_MS ? step : NULL;
        } else if (step->type == STEP_PROMPT) {
            prompt_ms = step->time_ms;
            if (waiting && prompt_ms - waiting->time_ms <= PROMPT_HOOK_LEAD_MS) {
                waiting->time_ms = prompt_ms;
                has_moved = true;
            }
            waiting = NULL;
        } else if (step->type == STEP_REPLY || step->type == STEP_TOOL) {
            prompt_ms = 0;
        }
    }
    return has_moved;
}

static void sort_steps(struct story *story)
{
    if (story->step_count > 0)
        qsort((void *)story->steps, story->step_count, sizeof(struct story_step *), compare_steps);
}

void story_read(struct story *story, const struct str bodies[STORY_READ_COUNT])
{
    struct reader reader = {.story = story, .arena = &story->arena};
    read_rows(&reader, bodies[STORY_CALLS], read_call);
    read_rows(&reader, bodies[STORY_TOOLS], read_tool);
    read_rows(&reader, bodies[STORY_MESSAGES], read_message);
    if (reader.has_results)
        read_rows(&reader, bodies[STORY_MESSAGES], read_result);
    read_rows(&reader, bodies[STORY_EVENTS], read_event);
    read_rows(&reader, bodies[STORY_HOOK_TEXTS], read_hook_text);
    map_release(&reader.tools, NULL);
    for (size_t i = 0; i < story->step_count; i++) {
        struct story_step *step = story->steps[i];
        if (step->tool)
            step->text = story_summary(&story->arena, step->tool, story->session.cwd);
    }
    sort_steps(story);
    if (follow_prompts(story))
        sort_steps(story);
    if (story->call_count > 0)
        qsort(story->calls, story->call_count, sizeof(*story->calls), compare_calls);
}
