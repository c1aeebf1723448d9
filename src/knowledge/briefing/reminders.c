#include "reminders.h"

#include "../error_key.h"
#include "../events.h"
#include "../memory/cited.h"
#include "../projects.h"
#include "../recall/index.h"
#include "matching.h"

#include "tma1/base/fs.h"
#include "tma1/perception/quote.h"
#include "tma1/perception/shell.h"

#include <string.h>

#define REMINDERS_MAX 3
#define PATHS_MAX 64
#define LINE_MAX_BYTES 300
/* An older failure is history that is only now being read. */
#define ERROR_IS_NEWS_MS (10 * MS_PER_MINUTE)
#define ERROR_CANDIDATES 12
#define ERROR_WORDS_MIN 3
#define ERROR_WORDS_MAX 40
#define ERROR_PERCENT_HELD 85

/* A subagent has a context window of its own. */
static bool was_brought_up(struct corpus *corpus, const struct seen_hook *hook, struct str id)
{
    const struct db_arg session = TEXT_ARG(hook->visit->session);
    if (hook->agent_id.len > 0)
        return CORPUS_RUN(corpus, "knowledge/matching#subagent_was_told", session, TEXT_ARG(id),
                          TEXT_ARG(hook->agent_id));
    return CORPUS_RUN(corpus, "knowledge/matching#was_told", session, TEXT_ARG(id),
                      TEXT_ARG(hook->visit->context_since));
}

/* A list under a heading, which is written before its first line. */
struct reminding {
    struct buf *out;
    struct corpus *corpus;
    const struct seen_hook *hook;
    const char *heading;
    size_t count;
};

static void remind(struct reminding *list, struct str id, struct str line, struct str cause)
{
    if (list->count++ == 0)
        buf_printf(list->out, "%s (read ref=<name> for the whole):\n", list->heading);
    buf_printf(list->out, "- %.*s\n", STR_ARG(line));
    const struct seen_hook *hook = list->hook;
    demand_note(list->corpus, hook->visit, id, DEMAND_MATCHED, cause);
    if (hook->agent_id.len > 0)
        CORPUS_RUN(list->corpus, "knowledge/matching#tell_subagent", TEXT_ARG(hook->visit->session),
                   TEXT_ARG(id), TEXT_ARG(hook->agent_id), TEXT_ARG(list->corpus->now));
}

static void remind_of_memory(struct reminding *list, struct str id, struct str cause)
{
    struct corpus *corpus = list->corpus;
    struct pick pick;
    if (list->count >= REMINDERS_MAX || was_brought_up(corpus, list->hook, id) ||
        !pick_find(corpus, id, &pick))
        return;
    const char *age = phrase_age(corpus->arena, corpus->now_ms - pick.updated_ms);
    remind(list, id, pick_line(corpus, &pick, age), cause);
}

static struct str project_of(const struct visit *visit)
{
    return visit->is_written ? visit->project : STR_EMPTY;
}

static bool skips_repeat(struct corpus *corpus, const struct pick *pick, const void *hook)
{
    return was_brought_up(corpus, hook, pick->id);
}

void reminders_add_for_prompt(struct buf *out, struct corpus *corpus, const struct seen_hook *hook)
{
    struct reminding list = {out, corpus, hook, "memories that match this prompt"};
    const struct matching matching = {project_of(hook->visit),
                                      span_text(corpus->arena, span_get(hook->payload, "prompt")),
                                      skips_repeat, hook};
    struct picks picks = matching_find(corpus, &matching);
    for (size_t i = 0; i < picks.count; i++)
        remind_of_memory(&list, picks.items[i].id, STR("prompt"));
}

struct touching {
    struct reminding list;
    struct str root;
    size_t paths;
};

static void touch(struct str path, void *arg)
{
    struct touching *touching = arg;
    struct corpus *corpus = touching->list.corpus;
    if (touching->paths++ >= PATHS_MAX || !path_within(path, touching->root))
        return;
    struct str relative = str_skip(path, touching->root.len + 1);
    sqlite3_stmt *row =
        CORPUS_BIND(corpus, "knowledge/briefing#citing",
                    TEXT_ARG(touching->list.hook->visit->project), TEXT_ARG(relative));
    while (db_next(&corpus->db, row))
        remind_of_memory(&touching->list, corpus_column(corpus, row, 0), relative);
}

void reminders_add_for_files(struct buf *out, struct corpus *corpus, const struct seen_hook *hook)
{
    const struct visit *visit = hook->visit;
    struct arena *arena = corpus->arena;
    if (!visit->is_written)
        return;
    /* A subagent may have a worktree of its own. */
    struct str cwd = str_or(span_text(arena, span_get(hook->payload, "cwd")), visit->cwd);
    struct visit here = *visit;
    if (!str_equal(cwd, visit->cwd)) {
        struct whereabouts place = project_locate(corpus, cwd);
        if (str_equal(place.project, visit->project)) {
            here.repository = place.repository;
            here.tree = place.tree;
        }
    }
    struct touching touching = {{out, corpus, hook, "known about the file you just touched"},
                                cited_root(corpus, &here, visit->project)};
    if (touching.root.len == 0)
        return;
    struct span files = {0}, file;
    (void)span_parse(hook->tool->files, &files, NULL);
    for (struct span_cursor at = span_elements(files); span_next_element(&at, &file);)
        touch(shell_resolve(arena, cwd, span_text(arena, file)), &touching);
    if (hook->tool->kind == TOOL_SHELL)
        shell_find_reads(arena, hook->tool->command, cwd, touch, &touching);
}

void reminders_note_step(struct corpus *corpus, const struct visit *visit, struct str tool_id)
{
    const struct db_arg since = TEXT_ARG(corpus_time(corpus, -ERROR_IS_NEWS_MS));
    if (CORPUS_RUN(corpus, "knowledge/matching#add_error", TEXT_ARG(visit->session),
                   TEXT_ARG(tool_id), TEXT_ARG(corpus->now), since))
        CORPUS_RUN(corpus, "knowledge/matching#expire_errors", since);
}

/* "src/db.c:12:5: error: …" is the same error in another file. */
static struct str without_place(struct str error)
{
    struct str rest = error, first;
    bool is_place =
        str_split(&rest, ' ', &first) && str_ends(first, ":") && str_contains(first, ".");
    return is_place ? rest : error;
}

/* Whether most of the key's words stand together in the text. Both are keys of error_key. */
static bool holds_most(struct arena *arena, struct str text, struct str key)
{
    struct str words[ERROR_WORDS_MAX];
    size_t count = 0;
    while (count < ERROR_WORDS_MAX && str_split(&key, ' ', &words[count]))
        count++;
    if (count < ERROR_WORDS_MIN)
        return false;
    size_t needed = (count * ERROR_PERCENT_HELD + 99) / 100;
    const char *padded = arena_printf(arena, " %.*s ", STR_ARG(text)).ptr;
    for (size_t first = 0; first + needed <= count; first++) {
        const struct str *last = &words[first + needed - 1];
        struct str run = {words[first].ptr, (size_t)(last->ptr + last->len - words[first].ptr)};
        if (strstr(padded, arena_printf(arena, " %.*s ", STR_ARG(run)).ptr))
            return true;
    }
    return false;
}

static bool holds_error(struct corpus *corpus, struct str id, struct str key)
{
    struct arena *arena = corpus->arena;
    struct str text = CORPUS_TEXT(corpus, "knowledge/briefing#whole_text", TEXT_ARG(id));
    return holds_most(arena, error_key(arena, text), key);
}

static void remind_of_trial(struct reminding *list, const struct searched *trial, struct str error)
{
    struct corpus *corpus = list->corpus;
    if (list->count >= REMINDERS_MAX || !str_starts(trial->status, "fail") ||
        was_brought_up(corpus, list->hook, trial->id))
        return;
    remind(list, trial->id,
           arena_printf(corpus->arena, "%.*s (a trial that failed): %s", STR_ARG(trial->id),
                        quote_line(corpus->arena, trial->title, LINE_MAX_BYTES)),
           error);
}

static void look_up_error(struct reminding *list, struct str error)
{
    struct corpus *corpus = list->corpus;
    struct str key = error_key(corpus->arena, without_place(error));
    struct search_scope scope = {project_of(list->hook->visit), SEARCHED_BIT(SEARCHED_MEMORY)};
    if (feature_is_on(&corpus->settings, FEATURE_TRIALS))
        scope.types |= SEARCHED_BIT(SEARCHED_TRIAL);
    struct search_hits hits = search_keywords(corpus, &scope, key, ERROR_CANDIDATES);
    for (const struct searched *hit = hits.items; hit < hits.items + hits.count; hit++) {
        if (!holds_error(corpus, hit->id, key))
            continue;
        if (hit->type == SEARCHED_MEMORY)
            remind_of_memory(list, hit->id, error);
        else
            remind_of_trial(list, hit, error);
    }
}

void reminders_add_for_errors(struct buf *out, struct corpus *corpus, const struct seen_hook *hook)
{
    struct reminding list = {out, corpus, hook, "this error has been met before"};
    struct str errors[REMINDERS_MAX];
    size_t count = 0;
    sqlite3_stmt *row = CORPUS_BIND(corpus, "knowledge/matching#take_errors",
                                    TEXT_ARG(hook->visit->session), TEXT_ARG(hook->agent_id));
    while (db_next(&corpus->db, row))
        errors[count++ % REMINDERS_MAX] = corpus_column(corpus, row, 0);
    for (size_t i = 0; i < count && i < REMINDERS_MAX; i++)
        look_up_error(&list, errors[i]);
}
