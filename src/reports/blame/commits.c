/* Gives each call to an edit of its session, and so to wherever that edit went. */
#include "pages.h"
#include "shares.h"

#include "tma1/store/result.h"

#include <errno.h>
#include <stdlib.h>

/* Something that happened in a session: a prompt, or an edit and its fate. */
struct moment {
    int64_t at_ms;
    struct share *share;  /* where the edit went */
    int64_t committed_ms; /* INT64_MIN when that is no commit */
};

struct timeline {
    struct moment *items; /* oldest first */
    size_t count;
    size_t capacity;
};

struct project {
    struct edit_row *rows;
    size_t count;
    size_t capacity;
    bool was_traced;
    bool is_repository;
    struct map edits; /* a timeline for each session, and for each "<session> <subagent>" */
};

struct division {
    const struct commits_question *question;
    struct shares shares;
    struct map projects; /* by root */
    struct map prompts;  /* a timeline for each session */
};

static void add_moment(struct map *timelines, struct str key, struct moment moment)
{
    struct timeline *line = map_get_or_add(timelines, key, sizeof(*line));
    line->items = xgrow(line->items, &line->capacity, line->count + 1, sizeof(moment));
    line->items[line->count++] = moment;
}

static void free_timeline(void *timeline)
{
    free(((struct timeline *)timeline)->items);
    free(timeline);
}

static void free_project(void *value)
{
    struct project *project = value;
    map_release(&project->edits, free_timeline);
    free(project->rows);
    free(project);
}

/* How many of its moments come before `ms`. `line` may be NULL. */
static size_t count_before(const struct timeline *line, int64_t ms)
{
    size_t low = 0, high = line ? line->count : 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (line->items[middle].at_ms < ms)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct project *project_at(struct division *division, struct str root)
{
    return map_get_or_add(&division->projects, root, sizeof(struct project));
}

static struct str thread_key(struct arena *arena, struct str session, struct str subagent)
{
    return arena_printf(arena, "%.*s %.*s", STR_ARG(session), STR_ARG(subagent));
}

static void note_unreadable(struct writer *out, struct str root, const struct error *err)
{
    write_open(out, NULL, '{');
    write_text(out, "project_root", root);
    write_text(out, "error", str_of(err->message));
    write_close(out, '}');
}

/* Only the fates outlast this, so one project's patches are in memory at a time. */
static void trace_project(struct division *division, struct project *project, struct str root)
{
    struct shares *shares = &division->shares;
    struct arena arena = {0};
    struct fates fates;
    struct error err;
    project->was_traced = true;
    project->is_repository = fates_find(&arena, root, division->question->home, project->rows,
                                        project->count, &fates, &err) == 0;
    if (!project->is_repository && err.code != ENOENT)
        note_unreadable(&shares->unreadable, root, &err);
    for (size_t i = 0; i < fates.count; i++) {
        const struct fate *fate = &fates.items[i];
        const struct recorded_edit *edit = fate->edit;
        struct moment moment = {edit->at_ms, &shares->shortfalls[fate->shortfall], INT64_MIN};
        if (fate->commit) {
            moment.share = shares_of_commit(shares, root, fate->commit);
            moment.committed_ms = revision_took_ms(fate->commit, edit->at_ms);
        }
        add_moment(&project->edits, edit->session_id, moment);
        if (edit->subagent.len > 0)
            add_moment(&project->edits, thread_key(&arena, edit->session_id, edit->subagent),
                       moment);
    }
    free(fates.items);
    arena_release(&arena);
}

/* The edit that a call counts for, or NULL. */
static const struct moment *edit_of_call(const struct timeline *edits,
                                         const struct timeline *prompts, int64_t at_ms)
{
    if (!edits)
        return NULL;
    size_t done = count_before(edits, at_ms);
    const struct moment *next = done < edits->count ? &edits->items[done] : NULL;
    if (done == 0)
        return next;
    const struct moment *last = &edits->items[done - 1];
    bool leads_to_commit =
        at_ms <= last->committed_ms && (!next || next->at_ms > last->committed_ms);
    size_t turn = count_before(prompts, at_ms + 1);
    bool ends_turn = count_before(prompts, last->at_ms + 1) == turn &&
                     (!next || count_before(prompts, next->at_ms + 1) != turn);
    return leads_to_commit || ends_turn ? last : next;
}

static void add_call(struct division *division, struct arena *scratch, const struct span cells[])
{
    struct shares *shares = &division->shares;
    struct str root = span_text(scratch, cells[CALL_ROOT]);
    struct session_share call = {span_text(scratch, cells[CALL_SESSION]),
                                 span_text(scratch, cells[CALL_AGENT])};
    for (size_t i = 0; i <= USAGE_UNCOUNTED_CALLS; i++)
        call.measures[i] = span_int_or(cells[CALL_MEASURES + i], 0);
    struct project *project = project_at(division, root);
    if (!project->was_traced)
        trace_project(division, project, root);
    struct str thread = thread_key(scratch, call.id, span_text(scratch, cells[CALL_SUBAGENT]));
    const struct timeline *own = map_get(&project->edits, thread);
    /* Prompts do not divide a subagent's work. */
    const struct moment *edit = edit_of_call(own ? own : map_get(&project->edits, call.id),
                                             own ? NULL : map_get(&division->prompts, call.id),
                                             span_int_or(cells[CALL_AT], 0));
    enum shortfall shortfall = project->is_repository ? SHORT_NO_EDIT : SHORT_NO_REPOSITORY;
    shares_add(shares, edit ? edit->share : &shares->shortfalls[shortfall], &call);
}

static void list_edits(struct division *division, struct arena *scratch, struct str body)
{
    struct edit_row row;
    for (struct span_cursor rows = result_rows(body);
         result_next_row(&rows, row.cells, EDIT_COLUMNS); arena_clear(scratch)) {
        struct project *project = project_at(division, span_text(scratch, row.cells[EDIT_ROOT]));
        project->rows = xgrow(project->rows, &project->capacity, project->count + 1, sizeof(row));
        project->rows[project->count++] = row;
    }
}

void commits_write(const struct commits *commits, struct writer *out)
{
    struct division division = {&commits->question,
                                {.lacks_older_edits = commits->lacks_older_edits}};
    struct arena scratch = {0};
    struct span cells[CALL_COLUMNS];
    for (struct span_cursor rows = result_rows(commits->turns); result_next_row(&rows, cells, 2);
         arena_clear(&scratch))
        add_moment(&division.prompts, span_text(&scratch, cells[0]),
                   (struct moment){span_int_or(cells[1], 0)});
    for (const struct result_page *page = commits->edits; page; page = page->next)
        list_edits(&division, &scratch, page->body);
    for (const struct result_page *page = commits->calls; page; page = page->next) {
        for (struct span_cursor rows = result_rows(page->body);
             result_next_row(&rows, cells, CALL_COLUMNS); arena_clear(&scratch))
            add_call(&division, &scratch, cells);
    }
    shares_write(&division.shares, &commits->question, commits->titles, out);
    map_release(&division.prompts, free_timeline);
    map_release(&division.projects, free_project);
    shares_release(&division.shares);
    arena_release(&scratch);
}
