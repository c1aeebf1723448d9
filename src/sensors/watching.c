/* Which projects are watched, and what becomes of the changes seen in them. */
#include "parts.h"

#include "moment.h"
#include "tma1/base/fs.h"
#include "tma1/base/log.h"

#include <stdlib.h>

#define WATCHED_MAX 16
#define IDLE_MS (2 * MS_PER_HOUR)
#define REPEAT_MS 500
#define REPEATS_MAX 4096
/* An agent without hooks tells of a call only in its transcript, after the writes. While one is at
 * work, a change of unknown origin waits this long before it becomes a row. */
#define HOLD_MS (3 * MS_PER_SECOND)

struct repeat {
    int64_t time_ms;
    bool is_by_agent;
};

struct held_change {
    struct held_change *next;
    struct change_seen change;
    struct interval when;
    struct str root;
    struct str tree;
    uint64_t until_ms; /* on the loop's clock */
    bool is_by_agent;
    char texts[];
};

static struct str tree_of(struct str cwd, void *sensors)
{
    return registry_tree_of(sensors, cwd);
}

static bool is_by_agent(struct sensors *sensors, struct str tree, struct str path,
                        struct interval when)
{
    const struct author_question question = {tree, path, when, tree_of, sensors};
    return authors_made(&sensors->authors, &question);
}

static bool is_outside(struct str path, struct interval when, void *arg)
{
    const struct project *project = arg;
    return !is_by_agent(project->sensors, project->place.tree, path, when);
}

static void store_change(struct sensors *sensors, const struct held_change *held)
{
    const struct change_seen *change = &held->change;
    const struct sql_arg columns[] = {
        SQL_ARG_TEXT("project", path_base(held->root)),
        SQL_ARG_TEXT("project_root", held->root),
        SQL_ARG_TEXT("tree", held->tree),
        SQL_ARG_TEXT("change_type", str_of(change_type_names[change->type])),
        SQL_ARG_TEXT("attribution", held->is_by_agent ? STR("agent") : STR("unknown")),
        change->path.len > 0 ? SQL_ARG_TEXT("file_path", change->path)
                             : SQL_ARG_TEXT("git_sha", change->git_sha),
        SQL_ARG_TEXT("git_message", change->git_message),
    };
    ingest_row(sensors->ingest, "external_changes", change->time_ms, STR_EMPTY, columns,
               COUNT_OF(columns) - (change->path.len > 0));
}

static void store_held(struct sensors *sensors, uint64_t now_ms)
{
    while (sensors->first_held && sensors->first_held->until_ms <= now_ms) {
        struct held_change *held = sensors->first_held;
        sensors->first_held = held->next;
        store_change(sensors, held);
        free(held);
    }
}

static void on_hold_over(uv_timer_t *timer)
{
    struct sensors *sensors = timer->data;
    uint64_t now_ms = uv_now(sensors->loop);
    store_held(sensors, now_ms);
    if (sensors->first_held)
        uv_timer_start(timer, on_hold_over, sensors->first_held->until_ms - now_ms, 0);
}

void watching_flush(struct sensors *sensors)
{
    store_held(sensors, UINT64_MAX);
}

static void hold(struct sensors *sensors, const struct held_change *given)
{
    size_t bytes = given->root.len + given->tree.len + given->change.path.len +
                   given->change.git_sha.len + given->change.git_message.len;
    struct held_change *held = xmalloc(sizeof(*held) + bytes + 1);
    *held = *given;
    held->until_ms = uv_now(sensors->loop) + HOLD_MS;
    struct str *texts[] = {&held->root, &held->tree, &held->change.path, &held->change.git_sha,
                           &held->change.git_message};
    char *at = held->texts;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        str_copy(at, texts[i]->len + 1, *texts[i]);
        texts[i]->ptr = at;
        at += texts[i]->len;
    }
    if (!sensors->first_held)
        uv_timer_start(&sensors->held_timer, on_hold_over, HOLD_MS, 0);
    *(sensors->first_held ? &sensors->last_held->next : &sensors->first_held) = held;
    sensors->last_held = held;
}

void watching_review(struct sensors *sensors)
{
    for (struct held_change *held = sensors->first_held; held; held = held->next) {
        if (held->is_by_agent || !is_by_agent(sensors, held->tree, held->change.path, held->when))
            continue;
        held->is_by_agent = true;
        struct project *project = map_get(&sensors->projects, held->tree);
        if (project)
            changes_remove(&project->changes, &held->change);
    }
    /* What comes after a tool call must not be merged with what came before it. */
    struct project *project;
    for (size_t at = 0; (project = map_next(&sensors->projects, &at, NULL));) {
        map_release(&project->repeats, free);
        if (project->watch)
            tree_watch_hurry(project->watch);
    }
}

void watching_cover(struct sensors *sensors, struct str cwd, struct str files)
{
    const struct project *project = map_get(&sensors->projects, registry_tree_of(sensors, cwd));
    if (!project || !project->watch)
        return;
    struct span list, file;
    struct buf path = BUF_INIT;
    (void)span_parse(files, &list, NULL);
    for (struct span_cursor at = span_elements(list); span_next_element(&at, &file);) {
        buf_clear(&path);
        span_add_text(&path, file, PATH_MAX_BYTES);
        struct str folder = path_parent(buf_str(&path));
        if (path_within(folder, project->place.tree) && !str_contains(folder, "/.."))
            tree_watch_cover(project->watch, folder);
    }
    buf_release(&path);
}

static bool is_repeat(struct project *project, const struct held_change *seen)
{
    const struct change_seen *change = &seen->change;
    struct repeat *last = map_get(&project->repeats, change->path);
    if (last && change->type == CHANGE_FILE_MODIFIED && last->is_by_agent == seen->is_by_agent &&
        llabs(change->time_ms - last->time_ms) < REPEAT_MS)
        return true;
    if (project->repeats.count >= REPEATS_MAX)
        map_release(&project->repeats, free);
    last = xmalloc(sizeof(*last));
    *last = (struct repeat){change->time_ms, seen->is_by_agent};
    free(map_put(&project->repeats, change->path, last));
    return false;
}

static void take_sighting(struct project *project, const struct sighting *sighting)
{
    struct sensors *sensors = project->sensors;
    const struct held_change seen = {
        .change = sighting->change,
        .when = sighting->when,
        .root = project->place.root,
        .tree = project->place.tree,
        .is_by_agent = !is_outside(sighting->change.path, sighting->when, project),
    };
    if (seen.change.path.len > 0 && is_repeat(project, &seen))
        return;
    if (!seen.is_by_agent)
        changes_add(&project->changes, &seen.change);
    if (!seen.is_by_agent && moment_now() < sensors->authors.late_until_us)
        hold(sensors, &seen);
    else
        store_change(sensors, &seen);
}

static void on_looked(const struct look *look, void *arg)
{
    struct project *project = arg;
    for (const struct sighting *sighting = look->first; sighting; sighting = sighting->next)
        take_sighting(project, sighting);
    if (look->count > SIGHTINGS_MAX)
        log_warn("too many files changed at once to record them all",
                 LOG_TEXT("tree", project->place.tree.ptr), LOG_INT("changes", look->count));
    if (look->is_gone)
        watching_stop(project);
    waits_check(&project->sensors->waits);
}

/* NULL when none is watched. */
static struct project *longest_idle(const struct sensors *sensors, size_t *watched)
{
    struct project *project, *idlest = NULL;
    *watched = 0;
    for (size_t at = 0; (project = map_next(&sensors->projects, &at, NULL));) {
        *watched += project->watch != NULL;
        if (project->watch && (!idlest || project->hooked_ms < idlest->hooked_ms))
            idlest = project;
    }
    return idlest;
}

static void on_idle_timer(uv_timer_t *timer)
{
    size_t watched;
    struct project *project;
    int64_t now_ms = clock_now_ms();
    while ((project = longest_idle(timer->data, &watched))) {
        int64_t left_ms = project->hooked_ms + IDLE_MS - now_ms;
        if (left_ms > 0) {
            uv_timer_start(timer, on_idle_timer, (uint64_t)left_ms, 0);
            return;
        }
        watching_stop(project);
    }
}

void watching_start(struct project *project)
{
    struct sensors *sensors = project->sensors;
    if (project->watch || !project->place.is_project || sensors->config->temporary ||
        sensors->is_closing)
        return;
    size_t watched;
    struct project *idlest = longest_idle(sensors, &watched);
    if (watched >= WATCHED_MAX)
        watching_stop(idlest);
    if (watched == 0)
        uv_timer_start(&sensors->idle_timer, on_idle_timer, IDLE_MS, 0);
    if (!sensors->watch_worker)
        sensors->watch_worker = worker_new(sensors->loop);
    const struct tree_watch_owner owner = {is_outside, on_looked, project,
                                           &sensors->has_warned_of_polling};
    project->watch = tree_watch_start(sensors->loop, sensors->watch_worker, project->place.tree,
                                      str_of(sensors->config->data_dir), owner);
}

void watching_stop(struct project *project)
{
    if (project->watch)
        tree_watch_close(project->watch);
    project->watch = NULL;
    map_release(&project->repeats, free);
}
