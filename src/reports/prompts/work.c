/* Gives each model call and tool call to the latest prompt before it in its session. */
#include "prompt.h"

#include "tma1/base/clock.h"
#include "tma1/store/result.h"

#include <stdlib.h>
#include <string.h>

#define FOLLOW_UP_MS (30 * MS_PER_MINUTE)
#define EXPLORATION_LOOP_CALLS 4
#define EDIT_RETRY_EDITS 3
#define CONSECUTIVE_FAILURES 3

/* The cells that a row of a prompt, a call and a tool all begin with. */
enum {
    CELL_TIME,
    CELL_AGENT,
    CELL_SESSION,
    CELL_OWN
};

static void read_prompts(struct prompt_list *list, struct str reply, bool is_listed)
{
    enum {
        ID = CELL_OWN,
        TEXT,
        CELL_COUNT
    };
    struct span_cursor rows = result_rows(reply);
    for (struct span cells[CELL_COUNT]; result_next_row(&rows, cells, CELL_COUNT);) {
        struct str text = span_text(&list->arena, cells[TEXT]);
        list->items = xgrow(list->items, &list->capacity, list->count + 1, sizeof(*list->items));
        list->items[list->count++] = (struct prompt){
            .time_ms = span_int_or(cells[CELL_TIME], 0),
            .agent = span_text(&list->arena, cells[CELL_AGENT]),
            .session = span_text(&list->arena, cells[CELL_SESSION]),
            .id = span_text(&list->arena, cells[ID]),
            .text = text,
            .is_listed = is_listed,
            .wording = wording_of(text),
        };
    }
}

static int compare_sessions(const struct prompt *prompt, struct str agent, struct str session)
{
    int order = str_compare(prompt->session, session);
    return order ? order : str_compare(prompt->agent, agent);
}

static int compare_times(const struct prompt *a, const struct prompt *b)
{
    if (a->time_ms != b->time_ms)
        return a->time_ms < b->time_ms ? -1 : 1;
    return str_compare(a->id, b->id);
}

static int by_session(const void *a, const void *b)
{
    const struct prompt *other = b;
    int order = compare_sessions(a, other->agent, other->session);
    return order ? order : compare_times(a, b);
}

static int newest_first(const void *a, const void *b)
{
    return compare_times(b, a);
}

/* The session's latest prompt at that time, or NULL. The list is in the order of by_session. */
static struct prompt *prompt_at(struct prompt_list *list, int64_t time_ms, struct span agent_cell,
                                struct span session_cell)
{
    struct str agent = span_text(&list->arena, agent_cell);
    struct str session = span_text(&list->arena, session_cell);
    size_t low = 0, high = list->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        int order = compare_sessions(&list->items[middle], agent, session);
        if (order < 0 || (order == 0 && list->items[middle].time_ms <= time_ms))
            low = middle + 1;
        else
            high = middle;
    }
    bool is_found = low > 0 && compare_sessions(&list->items[low - 1], agent, session) == 0;
    return is_found ? &list->items[low - 1] : NULL;
}

static struct prompt_work *work_of(struct prompt_list *list, const struct span cells[])
{
    struct prompt *prompt =
        prompt_at(list, span_int_or(cells[CELL_TIME], 0), cells[CELL_AGENT], cells[CELL_SESSION]);
    return prompt ? &prompt->work : NULL;
}

static void read_calls(struct prompt_list *list, struct str reply)
{
    enum {
        INPUT = CELL_OWN,
        OUTPUT,
        CACHE_READ,
        COST,
        CELL_COUNT
    };
    struct span_cursor rows = result_rows(reply);
    for (struct span cells[CELL_COUNT]; result_next_row(&rows, cells, CELL_COUNT);) {
        struct prompt_work *work = work_of(list, cells);
        if (!work)
            continue;
        work->calls++;
        work->unpriced_calls += !span_given(cells[COST]);
        work->cost_nanos += span_int_or(cells[COST], 0);
        work->input += span_int_or(cells[INPUT], 0);
        work->tokens += span_int_or(cells[INPUT], 0) + span_int_or(cells[OUTPUT], 0);
        work->cache_read += span_int_or(cells[CACHE_READ], 0);
    }
}

static void note_tool_name(struct prompt_work *work, struct str name)
{
    for (size_t i = 0; i < work->tool_name_count; i++) {
        if (str_equal(work->tool_names[i], name))
            return;
    }
    if (name.len > 0 && work->tool_name_count < PROMPT_TOOL_NAMES_MAX)
        work->tool_names[work->tool_name_count++] = name;
}

/* `cell` is a text that holds a JSON array. */
static void note_edits(struct prompt_work *work, struct arena *arena, struct span cell)
{
    struct span files;
    if (span_parse(span_text(arena, cell), &files, NULL) < 0)
        return;
    struct span_cursor cursor = span_elements(files);
    for (struct span file; span_next_element(&cursor, &file);) {
        int *count = map_get_or_add_in(&work->edits, span_raw(file), sizeof(*count), arena);
        work->patterns[ADVICE_EDIT_RETRY] |= ++*count >= EDIT_RETRY_EDITS;
    }
}

static void note_runs(struct prompt_work *work, bool explores, bool failed)
{
    work->exploring_in_a_row = explores ? work->exploring_in_a_row + 1 : 0;
    work->failed_in_a_row = failed ? work->failed_in_a_row + 1 : 0;
    work->patterns[ADVICE_EXPLORATION_LOOP] |= work->exploring_in_a_row >= EXPLORATION_LOOP_CALLS;
    work->patterns[ADVICE_CONSECUTIVE_FAILURES] |= work->failed_in_a_row >= CONSECUTIVE_FAILURES;
}

static void read_tools(struct prompt_list *list, struct str reply)
{
    static const char *const exploring_kinds[] = {"read", "search", "agent", NULL};
    enum {
        SUBAGENT = CELL_OWN,
        NAME,
        KIND,
        OUTCOME,
        EDITED,
        CELL_COUNT
    };
    struct span_cursor rows = result_rows(reply);
    for (struct span cells[CELL_COUNT]; result_next_row(&rows, cells, CELL_COUNT);) {
        struct prompt_work *work = work_of(list, cells);
        if (!work)
            continue;
        bool explores = str_is_any(span_raw(cells[KIND]), exploring_kinds);
        bool failed = span_is(cells[OUTCOME], "failed");
        work->tools++;
        work->tools_ok += span_is(cells[OUTCOME], "ok");
        work->tools_failed += failed;
        work->tools_exploring += explores;
        note_tool_name(work, span_text(&list->arena, cells[NAME]));
        if (span_is(cells[KIND], "edit"))
            note_edits(work, &list->arena, cells[EDITED]);
        /* Subagents run side by side, so their calls make no row. */
        if (span_raw(cells[SUBAGENT]).len == 0)
            note_runs(work, explores, failed);
    }
}

/* A title goes to the session's last prompt, from which walk_sessions hands it back. */
static void read_titles(struct prompt_list *list, struct str reply)
{
    enum {
        AGENT,
        SESSION,
        TITLE,
        ROOT,
        CELL_COUNT
    };
    struct span_cursor rows = result_rows(reply);
    for (struct span cells[CELL_COUNT]; result_next_row(&rows, cells, CELL_COUNT);) {
        struct prompt *last = prompt_at(list, INT64_MAX, cells[AGENT], cells[SESSION]);
        if (last) {
            last->title = span_text(&list->arena, cells[TITLE]);
            last->project_root = span_text(&list->arena, cells[ROOT]);
        }
    }
}

/* A prompt that comes soon and starts no task of its own continues the one before. */
static bool is_follow_up(const struct prompt *prompt, const struct prompt *before)
{
    return strcmp(prompt->wording.verb, PROMPT_NO_VERB) == 0 &&
           prompt->time_ms - before->time_ms <= FOLLOW_UP_MS;
}

static void walk_sessions(struct prompt_list *list)
{
    for (size_t i = list->count; i-- > 0;) {
        struct prompt *prompt = &list->items[i];
        const struct prompt *next = prompt + 1;
        bool is_last =
            i + 1 == list->count || compare_sessions(next, prompt->agent, prompt->session) != 0;
        list->sessions += prompt->is_listed && (is_last || !next->is_listed);
        prompt->work.turns = 1 + (!is_last && is_follow_up(next, prompt) ? next->work.turns : 0);
        if (!is_last) {
            prompt->title = next->title;
            prompt->project_root = next->project_root;
        }
    }
}

void prompt_list_read(struct prompt_list *list, const struct str replies[PROMPTS_READ_COUNT])
{
    read_prompts(list, replies[PROMPTS_NEWEST], true);
    read_prompts(list, replies[PROMPTS_LATER], false);
    if (list->count == 0)
        return;
    qsort(list->items, list->count, sizeof(*list->items), by_session);
    read_calls(list, replies[PROMPTS_CALLS]);
    read_tools(list, replies[PROMPTS_TOOLS]);
    read_titles(list, replies[PROMPTS_TITLES]);
    walk_sessions(list);

    size_t listed = 0;
    for (size_t i = 0; i < list->count; i++) {
        map_release(&list->items[i].work.edits, NULL);
        if (list->items[i].is_listed)
            list->items[listed++] = list->items[i];
    }
    list->count = listed;
    qsort(list->items, list->count, sizeof(*list->items), newest_first);
}

void prompt_list_release(struct prompt_list *list)
{
    free(list->items);
    arena_release(&list->arena);
}
