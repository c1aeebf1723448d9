/* Which project a folder belongs to, and which projects are kept in memory. */
#include "parts.h"

#include "tma1/base/fs.h"

#include <stdlib.h>

#define LOOKUPS_MAX 1024
#define PROJECTS_MAX 64
#define LOOKUP_KEPT_MS MS_PER_MINUTE
/* A folder in no project may be about to get its `git init`. */
#define EMPTY_LOOKUP_KEPT_MS (5 * MS_PER_SECOND)

struct lookup {
    struct sensors *sensors;
    char *folder;
    struct place place;
    struct arena texts;
    int64_t found_ms; /* 0 until there is a place */
    int64_t used_ms;
    int64_t hooked_ms; /* of a hook that waits for the result, or 0 */
    bool is_busy;

    struct job job;
    struct place found; /* these two are the worker's while it is busy */
    struct arena found_texts;
};

static void free_lookup(void *value)
{
    struct lookup *lookup = value;
    arena_release(&lookup->texts);
    free(lookup->folder);
    free(lookup);
}

static void free_project(void *value)
{
    struct project *project = value;
    watching_stop(project);
    history_cancel(project->read);
    builds_release(&project->builds);
    changes_release(&project->changes);
    arena_release(&project->index_texts);
    arena_release(&project->names);
    free(project);
}

void registry_release(struct sensors *sensors)
{
    map_release(&sensors->projects, free_project);
    map_release(&sensors->lookups, free_lookup);
}

static void drop_least_used_project(struct sensors *sensors)
{
    struct project *project, *least = NULL;
    for (size_t at = 0; (project = map_next(&sensors->projects, &at, NULL));) {
        if (!project->watch && (!least || project->used_ms < least->used_ms))
            least = project;
    }
    if (least)
        free_project(map_remove(&sensors->projects, least->place.tree));
}

struct project *registry_at(struct sensors *sensors, const struct place *place, int64_t now_ms)
{
    struct project *project = map_get(&sensors->projects, place->tree);
    if (!project) {
        if (sensors->projects.count >= PROJECTS_MAX)
            drop_least_used_project(sensors);
        project = xmalloc(sizeof(*project));
        *project = (struct project){.sensors = sensors, .place = *place};
        project->place.root = arena_copy(&project->names, place->root);
        project->place.tree = arena_copy(&project->names, place->tree);
        map_put(&sensors->projects, place->tree, project);
    }
    project->used_ms = now_ms;
    return project;
}

static struct project *use_project(struct sensors *sensors, const struct place *place,
                                   int64_t now_ms)
{
    struct project *project = registry_at(sensors, place, now_ms);
    indexing_refresh(project, now_ms);
    history_refresh(project, now_ms);
    return project;
}

static void hook_project(struct project *project, int64_t now_ms)
{
    project->hooked_ms = now_ms;
    indexing_settle(project);
    watching_start(project);
}

/* The folder may have become a project, or a worktree of another one. */
static void update_place(struct project *project, const struct place *place)
{
    project->place.is_too_wide = place->is_too_wide;
    if (project->place.is_project == place->is_project &&
        str_equal(project->place.root, place->root))
        return;
    watching_stop(project);
    project->place.is_project = place->is_project;
    project->place.root = arena_copy(&project->names, place->root);
    project->index_read_ms = 0;
}

static void run_lookup(struct job *job)
{
    struct lookup *lookup = CONTAINER_OF(job, struct lookup, job);
    lookup->found = place_find(&lookup->found_texts, str_of(lookup->folder),
                               str_of(lookup->sensors->config->home));
}

static void on_looked_up(struct job *job)
{
    struct lookup *lookup = CONTAINER_OF(job, struct lookup, job);
    struct sensors *sensors = lookup->sensors;
    int64_t now_ms = clock_now_ms();
    arena_release(&lookup->texts);
    lookup->texts = lookup->found_texts;
    lookup->found_texts = (struct arena){0};
    lookup->place = lookup->found;
    lookup->found_ms = now_ms;
    lookup->is_busy = false;
    if (sensors->is_closing)
        return;
    update_place(registry_at(sensors, &lookup->place, now_ms), &lookup->place);
    struct project *project = use_project(sensors, &lookup->place, now_ms);
    if (lookup->hooked_ms > 0)
        hook_project(project, now_ms);
    lookup->hooked_ms = 0;
    waits_check(&sensors->waits);
}

void registry_submit(struct sensors *sensors, struct job *job)
{
    if (!sensors->lookup_worker)
        sensors->lookup_worker = worker_new(sensors->loop);
    worker_submit(sensors->lookup_worker, job);
}

static void start_lookup(struct lookup *lookup)
{
    if (lookup->is_busy || lookup->sensors->is_closing)
        return;
    lookup->is_busy = true;
    registry_submit(lookup->sensors, &lookup->job);
}

static struct str folder_of(struct str cwd)
{
    return str_head(path_without_final_slash(cwd), PATH_MAX_BYTES);
}

/* Returns false when all are busy. */
static bool drop_least_used_lookup(struct sensors *sensors)
{
    struct lookup *lookup, *least = NULL;
    for (size_t at = 0; (lookup = map_next(&sensors->lookups, &at, NULL));) {
        if (!lookup->is_busy && (!least || lookup->used_ms < least->used_ms))
            least = lookup;
    }
    if (least)
        free_lookup(map_remove(&sensors->lookups, str_of(least->folder)));
    return least != NULL;
}

/* NULL when there is no room for another. */
static struct lookup *use_lookup(struct sensors *sensors, struct str cwd, int64_t now_ms)
{
    struct str folder = str_or(folder_of(cwd), STR("."));
    struct lookup *lookup = map_get(&sensors->lookups, folder);
    if (!lookup) {
        if (sensors->lookups.count >= LOOKUPS_MAX && !drop_least_used_lookup(sensors))
            return NULL;
        lookup = xmalloc(sizeof(*lookup));
        *lookup = (struct lookup){sensors, str_dup(folder), .job = {run_lookup, on_looked_up}};
        map_put(&sensors->lookups, folder, lookup);
    }
    lookup->used_ms = now_ms;
    int64_t kept_ms = lookup->place.is_project ? LOOKUP_KEPT_MS : EMPTY_LOOKUP_KEPT_MS;
    if (lookup->found_ms == 0 || llabs(clock_now_ms() - lookup->found_ms) > kept_ms)
        start_lookup(lookup);
    return lookup;
}

struct project *registry_find(struct sensors *sensors, struct str cwd, int64_t now_ms)
{
    const struct lookup *lookup = use_lookup(sensors, cwd, now_ms);
    return lookup && lookup->found_ms > 0 ? use_project(sensors, &lookup->place, now_ms) : NULL;
}

void registry_hook(struct sensors *sensors, struct str cwd, bool starts_session, int64_t now_ms)
{
    struct lookup *lookup = use_lookup(sensors, cwd, now_ms);
    if (!lookup)
        return;
    struct project *project = map_get(&sensors->projects, lookup->place.tree);
    if (starts_session && project && project->index.language.len == 0)
        project->index_read_ms = 0;
    if (starts_session)
        start_lookup(lookup);
    if (lookup->is_busy)
        lookup->hooked_ms = now_ms;
    else
        hook_project(use_project(sensors, &lookup->place, now_ms), now_ms);
}

bool registry_is_unsure(const struct sensors *sensors, struct str cwd)
{
    const struct lookup *lookup = map_get(&sensors->lookups, str_or(folder_of(cwd), STR(".")));
    if (!lookup || !lookup->is_busy)
        return false;
    const struct project *project = map_get(&sensors->projects, lookup->place.tree);
    return !lookup->place.is_project || (lookup->hooked_ms > 0 && !(project && project->watch));
}

struct str registry_tree_of(const struct sensors *sensors, struct str cwd)
{
    const struct lookup *lookup = map_get(&sensors->lookups, folder_of(cwd));
    return lookup && lookup->place.is_project ? lookup->place.tree : STR_EMPTY;
}

struct project_view project_view_of(struct project *project, struct str tag, int64_t now_ms)
{
    changes_drop_before(&project->changes, now_ms - CHANGES_KEPT_MS);
    return (struct project_view){
        .name = str_or(path_base(project->place.root), project->place.root),
        .root = project->place.root,
        .tree = project->place.tree,
        .is_project = project->place.is_project,
        .has_history = project->has_history,
        .index = project->index,
        .build = builds_status(&project->builds, tag, now_ms),
        .changes = project->changes.items,
        .change_count = project->changes.count,
    };
}
