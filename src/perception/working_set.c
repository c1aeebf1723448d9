#include "working_set.h"

#include "tma1/base/fs.h"
#include "tma1/base/text.h"

#include <stdlib.h>
#include <string.h>

#define COMMAND_OPENING_BYTES 200
#define STEP_FILES_MAX 64

struct working_set *working_set_new(struct str agent_source, struct str id)
{
    struct working_set *set = xcalloc(1, sizeof(*set));
    set->agent_source = arena_copy(&set->arena, agent_source);
    set->id = arena_copy(&set->arena, id);
    return set;
}

void working_set_free(struct working_set *set)
{
    runs_release(&set->runs);
    map_release(&set->files, NULL);
    map_release(&set->tools, NULL);
    map_release(&set->step_indexes, NULL);
    free(set->steps);
    buf_release(&set->cwd);
    arena_release(&set->arena);
    free(set);
}

static struct str common_prefix(struct str a, struct str b)
{
    size_t len = 0;
    while (len < a.len && len < b.len && a.ptr[len] == b.ptr[len])
        len++;
    return str_head(a, len);
}

/* Finds or adds the file, and makes it the newest. */
static struct known_file *touch_file(struct working_set *set, struct str path)
{
    struct known_file *file = map_get(&set->files, path);
    if (!file) {
        file = arena_alloc(&set->arena, sizeof(*file));
        *file = (struct known_file){arena_copy(&set->arena, path), hash_bytes(path_base(path))};
        set->path_prefix = set->newest_file ? common_prefix(set->path_prefix, path) : file->path;
        map_put(&set->files, path, file);
    }
    if (file == set->newest_file)
        return file;
    if (file->newer)
        file->newer->older = file->older;
    if (file->older)
        file->older->newer = file->newer;
    file->older = set->newest_file;
    file->newer = NULL;
    if (set->newest_file)
        set->newest_file->newer = file;
    set->newest_file = file;
    return file;
}

struct file_list {
    struct working_set *set;
    struct known_file *files[STEP_FILES_MAX];
    size_t count;
};

static void list_file(struct str path, void *arg)
{
    struct file_list *list = arg;
    if (list->count < STEP_FILES_MAX)
        list->files[list->count++] = touch_file(list->set, path);
}

/* A shell call's files are those it printed. */
static void find_files(struct working_set *set, struct step *step, const struct record *record)
{
    struct arena scraps = {0};
    struct file_list list = {set};
    struct span files, file;
    (void)span_parse(record->tool.files, &files, NULL);
    for (struct span_cursor at = span_elements(files); span_next_element(&at, &file);)
        list_file(shell_resolve(&scraps, step->cwd, span_text(&scraps, file)), &list);
    if (list.count == 0 && step->kind == TOOL_SHELL)
        shell_find_reads(&scraps, record->tool.command, step->cwd, list_file, &list);
    arena_release(&scraps);
    if (list.count == 0)
        return;
    step->file_count = list.count;
    step->files =
        (struct known_file **)arena_alloc(&set->arena, list.count * sizeof(struct known_file *));
    memcpy((void *)step->files, (void *)list.files, list.count * sizeof(struct known_file *));
}

/* Shares the text with the step before, which nearly always has the same. */
static struct str keep_cwd(struct working_set *set, const struct step *step, struct str cwd)
{
    return step > set->steps && str_equal(step[-1].cwd, cwd) ? step[-1].cwd
                                                             : arena_copy(&set->arena, cwd);
}

static void name_step(struct working_set *set, struct step *step, const struct tool *tool)
{
    struct tool_count *count = map_get(&set->tools, tool->name);
    if (!count) {
        count = arena_alloc(&set->arena, sizeof(*count));
        *count = (struct tool_count){arena_copy(&set->arena, tool->name)};
        map_put(&set->tools, tool->name, count);
    }
    /* Without an id, the end of a call cannot be told from another call. */
    bool is_new_call = tool->id.len > 0 || tool->outcome == OUTCOME_RUNNING;
    count->calls += is_new_call;
    set->tool_calls += is_new_call;
    step->tool = count;
    step->kind = (enum tool_kind)tool->kind;
    if (tool->command.len > 0)
        step->command = arena_copy(&set->arena, text_cut(tool->command, COMMAND_OPENING_BYTES));
}

const struct step *working_set_step(const struct working_set *set, struct str tool_id)
{
    const size_t *index = map_get(&set->step_indexes, tool_id);
    return index ? &set->steps[*index] : NULL;
}

static size_t step_index(struct working_set *set, struct str tool_id, moment start_at)
{
    size_t *index = map_get(&set->step_indexes, tool_id);
    if (index)
        return *index;
    set->steps = xgrow(set->steps, &set->step_capacity, set->step_count + 1, sizeof(*set->steps));
    set->steps[set->step_count] = (struct step){.start_at = start_at};
    if (tool_id.len > 0) {
        index = arena_alloc(&set->arena, sizeof(*index));
        *index = set->step_count;
        map_put(&set->step_indexes, tool_id, index);
    }
    return set->step_count++;
}

static void mark_edits(struct working_set *set, struct step *step)
{
    bool is_news = step->outcome == OUTCOME_OK && !step->has_edited && step->file_count > 0;
    step->has_edited |= is_news;
    set->edits += is_news;
    for (size_t i = 0; i < step->file_count; i++) {
        struct known_file *file = step->files[i];
        file->attempt_at = later_of(file->attempt_at, step->start_at);
        if (!is_news)
            continue;
        file->edits++;
        file->edit_at = later_of(file->edit_at, step->end_at);
        if (file->first_edit_at == 0 || step->end_at < file->first_edit_at)
            file->first_edit_at = step->end_at;
    }
}

/* A read counts from its start too, since only that may ever be reported. */
static void mark_reads(const struct step *step)
{
    for (size_t i = 0; i < step->file_count; i++)
        step->files[i]->read_at =
            later_of(step->files[i]->read_at, later_of(step->start_at, step->end_at));
}

/* Returns false when the record adds nothing to how the call ended. */
static bool end_step(struct working_set *set, struct step *step, const struct tool *tool,
                     moment tick)
{
    bool is_better = tool->end_rank > step->end_rank || tool->outcome > step->outcome;
    if (tool->outcome == OUTCOME_RUNNING || !is_better)
        return false;
    if (step->end_at == 0) {
        step->end_at = later_of(MOMENT_OF(tool->end_ms) + tick, step->start_at);
        step->edits_before = set->edits;
    }
    step->end_rank = tool->end_rank;
    if (tool->outcome > step->outcome)
        step->outcome = (enum outcome)tool->outcome;
    set->last_at = later_of(set->last_at, step->end_at);
    return true;
}

static const struct run *see_tool(struct working_set *set, const struct record *record, moment tick)
{
    const struct tool *tool = &record->tool;
    if (tool->name.len == 0)
        return NULL;
    size_t index = step_index(set, tool->id, MOMENT_OF(record->origin.time_ms) + tick);
    struct step *step = &set->steps[index];
    if (!step->tool)
        name_step(set, step, tool);
    if (step->cwd.len == 0)
        step->cwd = keep_cwd(set, step, record->origin.cwd);
    bool has_ended = end_step(set, step, tool, tick);
    bool touches_files =
        step->kind == TOOL_READ || step->kind == TOOL_EDIT || step->kind == TOOL_SHELL;
    if (touches_files && step->file_count == 0)
        find_files(set, step, record);
    if (step->kind == TOOL_EDIT)
        mark_edits(set, step);
    else
        mark_reads(step);
    if (!has_ended || step->kind != TOOL_SHELL)
        return NULL;
    const struct run place = {
        .step = index, .at = step->end_at, .edits_before = step->edits_before};
    const struct run *run = runs_see(&set->runs, record, step->cwd, &place);
    step->is_check = run != NULL;
    if (step->outcome == OUTCOME_FAILED)
        step->error_line = arena_copy(&set->arena, tool->error_signature);
    return run;
}

void working_set_note_context(struct working_set *set, struct context_size size)
{
    if (size.at < set->context.at)
        return;
    if (size.tokens < set->context.tokens) {
        memmove(set->dips + 1, set->dips, sizeof(set->dips) - sizeof(set->dips[0]));
        set->dips[0] = size;
    }
    set->context = size;
}

static void note_state(struct working_set *set, int64_t state, int64_t time_ms)
{
    if (state == 0 || time_ms < set->state_ms)
        return;
    set->state = (enum session_state)state;
    set->state_ms = time_ms;
}

static bool is_interruption(const struct record *record)
{
    if (record->kind == RECORD_TOOL)
        return record->tool.outcome == OUTCOME_INTERRUPTED;
    if (record->kind == RECORD_CALL)
        return record->call.status == CALL_CANCELLED;
    return record->kind == RECORD_EVENT && str_is(record->event.type, "Interrupt");
}

const struct run *working_set_see(struct working_set *set, const struct record *record, moment tick)
{
    const struct origin *origin = &record->origin;
    moment at = MOMENT_OF(origin->time_ms) + tick;
    if (origin->cwd.len > 0 &&
        (set->cwd.len == 0 || (origin->agent_id.len == 0 && at >= set->last_at))) {
        buf_clear(&set->cwd);
        buf_add_str(&set->cwd, origin->cwd);
    }
    if (set->first_at == 0 || at < set->first_at)
        set->first_at = at;
    set->last_at = later_of(set->last_at, at);

    if (record->kind == RECORD_ACTIVITY)
        note_state(set, record->activity.state, origin->time_ms);
    if (record->kind == RECORD_CALL && record->call.context_tokens > 0)
        working_set_note_context(set, (struct context_size){at, record->call.context_tokens});
    if (record->kind == RECORD_CALL && record->call.context_window > 0)
        set->told.context_window = record->call.context_window;
    if (is_interruption(record))
        set->told.interrupted_at = later_of(set->told.interrupted_at, at);
    return record->kind == RECORD_TOOL ? see_tool(set, record, tick) : NULL;
}

void working_set_hear(struct working_set *set, const struct session_news *news)
{
    if (set->cwd.len == 0)
        buf_add_str(&set->cwd, news->cwd);
    /* The news of one moment follows the hooks of that moment, which know their own order. */
    if (news->state_ms > set->state_ms)
        note_state(set, news->state, news->state_ms);
    set->last_at = later_of(set->last_at, MOMENT_OF(news->last_ms));
    set->tokens = news->tokens;
    set->cost = news->cost;
}
