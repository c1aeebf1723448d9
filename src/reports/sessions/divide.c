/* A story by turn, by thread, by model and by file. */
#include "parts.h"

#include "tma1/base/text.h"

#include <stdlib.h>

/* How far back, in steps, the call that launched a subagent is looked for. */
#define LAUNCH_DISTANCE 500
#define TASK_MATCH_BYTES 60

static struct story_part *add_part(struct story_parts *parts)
{
    parts->items = xgrow(parts->items, &parts->capacity, parts->count + 1, sizeof(*parts->items));
    parts->items[parts->count] = (struct story_part){0};
    return &parts->items[parts->count++];
}

/* The position of the part with this id, which is added if it is new. */
static size_t part_named(struct story *story, struct story_parts *parts, struct map *positions,
                         struct str id)
{
    size_t *position = map_get(positions, id);
    if (!position) {
        position = arena_alloc(&story->arena, sizeof(*position));
        *position = parts->count;
        add_part(parts)->id = id;
        map_put(positions, id, position);
    }
    return *position;
}

static void stretch(struct story_part *part, int64_t start_ms, int64_t end_ms)
{
    if (part->start_ms == 0 || start_ms < part->start_ms)
        part->start_ms = start_ms;
    if (end_ms > part->end_ms)
        part->end_ms = end_ms;
}

static void count_step(struct story_part *part, const struct story_step *step)
{
    bool is_tool = step->type == STEP_TOOL;
    int64_t duration_ms = is_tool && step->tool->duration_ms > 0 ? step->tool->duration_ms : 0;
    /* An exit, or text that the agent adds on resuming, can come long after the work. */
    if (step->type != STEP_EVENT && step->type != STEP_CONTEXT && step->type != STEP_INJECTED)
        stretch(part, step->time_ms, step->time_ms + duration_ms);
    if (is_tool) {
        part->tool_calls++;
        part->failed_tool_calls +=
            !str_is(step->tool->outcome, "ok") && !str_is(step->tool->outcome, "running");
    }
}

static bool gives_task(const struct step_tool *tool, struct str task)
{
    struct buf quoted = BUF_INIT;
    json_add_string(&quoted, text_cut(task, TASK_MATCH_BYTES));
    buf_set_len(&quoted, quoted.len - 1);
    bool gives = task.len > 0 && str_contains(tool->input, buf_cstr(&quoted));
    buf_release(&quoted);
    return gives;
}

/* No agent's rows say which call launched a subagent. It is taken to be the one whose input holds
 * the subagent's first text, or else the latest that has launched none. */
static struct story_step *launcher_of(const struct story *story, size_t first)
{
    const struct story_step *opening = story->steps[first];
    struct story_step *latest = NULL;
    for (size_t i = first; i-- > 0 && first - i <= LAUNCH_DISTANCE;) {
        struct story_step *step = story->steps[i];
        if (step->type != STEP_TOOL || !str_is(step->tool->kind, "agent") ||
            step->tool->has_launched)
            continue;
        if (gives_task(step->tool, opening->text))
            return step;
        if (!latest && step->turn == opening->turn)
            latest = step;
    }
    return latest;
}

static void open_thread(struct story *story, size_t first)
{
    const struct story_step *opening = story->steps[first];
    struct story_part *thread = &story->threads.items[opening->thread];
    struct story_step *launcher = launcher_of(story, first);
    stretch(thread, opening->time_ms, opening->time_ms);
    if (launcher) {
        launcher->tool->has_launched = true;
        thread->parent = launcher->thread;
        thread->launcher = launcher->id;
        thread->name = launcher->text;
    }
    if (thread->name.len == 0)
        thread->name = story_line(&story->arena, opening->text);
}

static bool is_aside(const struct story_step *step)
{
    return step->type == STEP_EVENT || step->type == STEP_INJECTED;
}

static void place_steps(struct story *story, struct map *threads)
{
    for (size_t i = 0; i < story->step_count; i++) {
        struct story_step *step = story->steps[i];
        if (step->type == STEP_PROMPT && step->agent_id.len == 0) {
            struct story_part *turn = add_part(&story->turns);
            turn->id = step->id;
            turn->name = story_line(&story->arena, step->text);
        }
        step->turn = story->turns.count - 1;
        count_step(&story->turns.items[step->turn], step);
        if (is_aside(step))
            continue;
        size_t known = story->threads.count;
        step->thread = part_named(story, &story->threads, threads, step->agent_id);
        if (step->thread == known)
            open_thread(story, i);
        count_step(&story->threads.items[step->thread], step);
    }
}

/* Events alone make no thread: agents report helpers of their own that do nothing we can see. */
static void place_asides(struct story *story, const struct map *threads)
{
    for (size_t i = 0; i < story->step_count; i++) {
        struct story_step *step = story->steps[i];
        const size_t *position = is_aside(step) ? map_get(threads, step->agent_id) : NULL;
        if (position && *position > 0) {
            struct story_part *thread = &story->threads.items[*position];
            step->thread = *position;
            thread->type = str_or(thread->type, step->agent_type);
        }
    }
}

static int compare_costs(const void *left, const void *right)
{
    const struct story_part *a = left, *b = right;
    if (a->spent.cost != b->spent.cost)
        return a->spent.cost > b->spent.cost ? -1 : 1;
    return str_compare(a->id, b->id);
}

static void place_calls(struct story *story, struct map *threads)
{
    struct map models = {0}, callers = {0};
    size_t turn = 0;
    for (size_t i = 0; i < story->call_count; i++) {
        struct story_call *call = &story->calls[i];
        while (turn + 1 < story->turns.count &&
               story->turns.items[turn + 1].start_ms <= call->time_ms)
            turn++;
        call->turn = turn;
        call->thread = part_named(story, &story->threads, threads, call->agent_id);
        spending_add(&story->turns.items[turn].spent, &call->spent);
        spending_add(&story->threads.items[call->thread].spent, &call->spent);
        stretch(&story->threads.items[call->thread], call->time_ms, call->time_ms);
        if (call->thread > 0)
            map_put(&callers, call->agent_id, call);
        if (turn == 0)
            stretch(&story->turns.items[0], call->time_ms, call->time_ms);
        if (call->spent.failed_calls == 0) {
            size_t model = part_named(story, &story->models, &models, call->billable.model);
            spending_add(&story->models.items[model].spent, &call->spent);
        }
    }
    if (story->models.count > 0)
        qsort(story->models.items, story->models.count, sizeof(struct story_part), compare_costs);
    story->session.subagents = (int64_t)callers.count;
    map_release(&callers, NULL);
    map_release(&models, NULL);
}

void story_divide(struct story *story)
{
    struct map threads = {0};
    add_part(&story->turns);
    part_named(story, &story->threads, &threads, STR_EMPTY);
    place_steps(story, &threads);
    place_calls(story, &threads);
    place_asides(story, &threads);
    map_release(&threads, NULL);
}

static int compare_files(const void *left, const void *right)
{
    const struct story_file *a = left, *b = right;
    int64_t more = (b->reads + b->edits) - (a->reads + a->edits);
    if (more != 0)
        return more > 0 ? 1 : -1;
    return str_compare(a->path, b->path);
}

static void count_files_of(struct story *story, const struct step_tool *tool, struct map *files)
{
    struct span name;
    for (struct span_cursor at = span_elements(tool->files); span_next_element(&at, &name);) {
        struct str path = span_text(&story->arena, name);
        struct story_file *file = map_get(files, path);
        if (!file) {
            file = arena_alloc(&story->arena, sizeof(*file));
            *file = (struct story_file){.path = path};
            map_put(files, path, file);
        }
        if (str_is(tool->kind, "edit"))
            file->edits++;
        else
            file->reads++;
    }
}

void story_count_files(struct story *story)
{
    static const char *const kinds[] = {"read", "edit", "shell", NULL};
    struct map files = {0};
    for (size_t i = 0; i < story->step_count; i++) {
        const struct step_tool *tool = story->steps[i]->tool;
        if (tool && str_is(tool->outcome, "ok") && str_is_any(tool->kind, kinds))
            count_files_of(story, tool, &files);
    }
    story->files = xcalloc(files.count + 1, sizeof(*story->files));
    const struct story_file *file;
    for (size_t cursor = 0; (file = map_next(&files, &cursor, NULL));)
        story->files[story->file_count++] = *file;
    qsort(story->files, story->file_count, sizeof(*story->files), compare_files);
    map_release(&files, NULL);
}
