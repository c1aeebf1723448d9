#include "runs.h"

#include "tma1/agents/derive.h"
#include "tma1/base/fs.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static void run_free(struct run *run)
{
    arena_release(&run->arena);
    free(run);
}

void runs_release(struct runs *runs)
{
    while (runs->count > 0)
        run_free(runs->items[--runs->count]);
}

/* Edits move an error up and down its file, so "a.c:12:5", "a.ts(12,5)" and "line 12" lose their
 * numbers. A line that names no cause counts only with the size of the output it came in. */
static uint64_t hash_of_error(const struct tool *tool)
{
    struct str line = tool->error_signature;
    struct buf steady = BUF_INIT;
    for (size_t i = 0; i < line.len; i++) {
        struct str before = buf_str(&steady);
        bool is_place = str_ends(before, ":") || str_ends(before, "(") || str_ends(before, ",") ||
                        str_ends(before, "line ");
        if (!is_place || !isdigit((unsigned char)line.ptr[i]))
            buf_add_char(&steady, line.ptr[i]);
    }
    if (!derive_names_cause(line))
        buf_add_int(&steady, tool->result_bytes.value);
    uint64_t hash = hash_bytes(buf_str(&steady));
    buf_release(&steady);
    return hash;
}

static void note_places(struct run *run, struct str list)
{
    run->places = arena_alloc(&run->arena, DERIVE_PLACES_MAX * sizeof(*run->places));
    struct span places, element;
    (void)span_parse(list, &places, NULL);
    struct span_cursor cursor = span_elements(places);
    while (run->place_count < DERIVE_PLACES_MAX && span_next_element(&cursor, &element)) {
        struct error_place place = {.line = span_text(&run->arena, element)};
        str_split(&place.line, ':', &place.path);
        while (str_starts(place.path, "./") || str_starts(place.path, "../"))
            str_after(place.path, "/", &place.path);
        place.base_hash = hash_bytes(path_base(place.path));
        run->places[run->place_count++] = place;
    }
}

static void note_failure(struct run *run, const struct tool *tool)
{
    struct arena *arena = &run->arena;
    run->error_line = arena_copy(arena, tool->error_signature);
    note_places(run, tool->error_places);
    run->symptoms = arena_alloc(arena, (DERIVE_TESTS_MAX + 1) * sizeof(*run->symptoms));
    struct span tests, test;
    (void)span_parse(tool->failed_tests, &tests, NULL);
    struct span_cursor cursor = span_elements(tests);
    while (run->symptom_count < DERIVE_TESTS_MAX && span_next_element(&cursor, &test)) {
        struct str name = span_text(arena, test);
        run->symptoms[run->symptom_count++] = (struct symptom){hash_bytes(name), name, true};
    }
    if (run->error_line.len > 0)
        run->symptoms[run->symptom_count++] =
            (struct symptom){hash_of_error(tool), run->error_line};
}

/* Removes an earlier version of the run. Returns whether that had another result. */
static bool remove_step(struct runs *runs, const struct run *run)
{
    for (size_t i = runs->count; i-- > 0;) {
        struct run *old = runs->items[i];
        if (old->step != run->step)
            continue;
        bool differs = old->result != run->result;
        run_free(old);
        memmove((void *)&runs->items[i], (void *)&runs->items[i + 1],
                (--runs->count - i) * sizeof(struct run *));
        return differs;
    }
    return false;
}

/* Returns its index, or RUNS_KEPT when it is too old to keep. */
static size_t insert(struct runs *runs, struct run *run)
{
    if (runs->count == RUNS_KEPT) {
        if (run->at < runs->items[0]->at)
            return RUNS_KEPT;
        run_free(runs->items[0]);
        memmove((void *)runs->items, (void *)(runs->items + 1),
                --runs->count * sizeof(struct run *));
    }
    size_t index = runs->count++;
    for (; index > 0 && runs->items[index - 1]->at > run->at; index--)
        runs->items[index] = runs->items[index - 1];
    runs->items[index] = run;
    return index;
}

/* Lets the passes from `first_pass` on clear the failures before them. */
static void clear_failures(struct runs *runs, size_t first_pass)
{
    for (size_t pass = first_pass; pass < runs->count; pass++) {
        for (size_t i = 0; i < pass && runs->items[pass]->result == CHECK_PASSED; i++) {
            struct run *run = runs->items[i];
            if (run_still_fails(run))
                run->is_cleared = check_covers(&runs->items[pass]->check, &run->check);
        }
    }
}

const struct run *runs_see(struct runs *runs, const struct record *tool, struct str cwd,
                           const struct run *place)
{
    struct run *run = xmalloc(sizeof(*run));
    *run = (struct run){.step = place->step, .at = place->at, .edits_before = place->edits_before};
    if (!check_parse(&run->arena, tool->tool.command, cwd, &run->check)) {
        run_free(run);
        return NULL;
    }
    run->agent_id = arena_copy(&run->arena, tool->origin.agent_id);
    run->result = check_judge(&run->check, &tool->tool);
    if (run->result == CHECK_FAILED)
        note_failure(run, &tool->tool);

    bool is_reversed = remove_step(runs, run);
    size_t index = insert(runs, run);
    if (index == RUNS_KEPT) {
        run_free(run);
        return NULL;
    }
    for (size_t i = 0; is_reversed && i < runs->count; i++)
        runs->items[i]->is_cleared = false;
    clear_failures(runs, is_reversed ? 0 : index);
    return run;
}

bool runs_is_latest(const struct runs *runs, size_t index)
{
    for (size_t i = index + 1; i < runs->count; i++) {
        if (runs->items[i]->check.key == runs->items[index]->check.key &&
            runs->items[i]->result != CHECK_UNKNOWN)
            return false;
    }
    return true;
}
