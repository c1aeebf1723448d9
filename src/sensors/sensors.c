#include "parts.h"

#include "moment.h"

#include "tma1/base/fs.h"

#include <stdlib.h>

struct sensors *sensors_start(uv_loop_t *loop, const struct config *config, struct store *store,
                              struct ingest *ingest)
{
    struct sensors *sensors = xmalloc(sizeof(*sensors));
    *sensors = (struct sensors){.loop = loop, .config = config, .store = store, .ingest = ingest};
    waits_init(&sensors->waits, loop);
    uv_timer_init(loop, &sensors->idle_timer);
    uv_timer_init(loop, &sensors->held_timer);
    sensors->waits.timer.data = sensors;
    sensors->idle_timer.data = sensors;
    sensors->held_timer.data = sensors;
    ingest_listen_to_spool(ingest, build_rows_see, sensors);
    return sensors;
}

static void on_timer_closed(uv_handle_t *handle)
{
    struct sensors *sensors = handle->data;
    if (--sensors->open_parts > 0)
        return;
    registry_release(sensors);
    authors_release(&sensors->authors);
    sensors->closed(sensors->closed_arg);
    free(sensors);
}

/* The waits end last, since a build waits for the look-up of its folder. */
static void on_worker_closed(void *arg)
{
    struct sensors *sensors = arg;
    if (--sensors->open_parts > 0)
        return;
    sensors->open_parts = 3;
    waits_close(&sensors->waits, on_timer_closed);
    watching_flush(sensors);
    uv_close((uv_handle_t *)&sensors->idle_timer, on_timer_closed);
    uv_close((uv_handle_t *)&sensors->held_timer, on_timer_closed);
}

void sensors_close(struct sensors *sensors, void (*closed)(void *arg), void *arg)
{
    ingest_listen_to_spool(sensors->ingest, NULL, NULL);
    sensors->is_closing = true;
    sensors->closed = closed;
    sensors->closed_arg = arg;
    struct project *project;
    for (size_t at = 0; (project = map_next(&sensors->projects, &at, NULL));)
        watching_stop(project);
    struct worker *workers[] = {sensors->lookup_worker, sensors->watch_worker};
    sensors->open_parts = 1;
    for (size_t i = 0; i < COUNT_OF(workers); i++) {
        sensors->open_parts += workers[i] != NULL;
        if (workers[i])
            worker_close(workers[i], on_worker_closed, sensors);
    }
    on_worker_closed(sensors);
}

void sensors_store_changed(struct sensors *sensors)
{
    struct project *project;
    for (size_t at = 0; (project = map_next(&sensors->projects, &at, NULL));) {
        project->read_ms = 0;
        history_refresh(project, clock_now_ms());
    }
}

void sensors_forget(struct sensors *sensors, struct str sessions, struct str folders)
{
    struct project *project;
    for (size_t at = 0; (project = map_next(&sensors->projects, &at, NULL));) {
        for (struct str rest = sessions, id; str_split(&rest, '\0', &id);)
            builds_remove_session(&project->builds, id);
        for (struct str rest = folders, folder; str_split(&rest, '\0', &folder);) {
            if (!path_within(project->place.tree, folder) &&
                !path_within(project->place.root, folder))
                continue;
            builds_release(&project->builds);
            changes_release(&project->changes);
        }
    }
}

void sensors_see(struct sensors *sensors, const struct records *records)
{
    int64_t now_us = moment_now();
    authors_see(&sensors->authors, records, now_us);
    bool has_tool = false;
    for (const struct record *record = records->first; record; record = record->next) {
        has_tool |= record->kind == RECORD_TOOL;
        if (record->kind != RECORD_EVENT || record->origin.rank != RANK_HOOK)
            continue;
        has_tool |= record->event.tool_name.len > 0;
        if (str_starts(record->origin.cwd, "/"))
            registry_hook(sensors, record->origin.cwd, str_is(record->event.type, "SessionStart"),
                          now_us / US_PER_MS);
    }
    if (has_tool)
        watching_review(sensors);
    /* A session that reads one file of a very large project will want to know of its changes. */
    for (const struct record *record = records->first; record; record = record->next) {
        if (record->kind == RECORD_TOOL && record->tool.files.len > 0)
            watching_cover(sensors, record->origin.cwd, record->tool.files);
    }
}

const struct project_view *sensors_project(struct sensors *sensors, struct str cwd, int64_t now_ms)
{
    struct project *project = registry_find(sensors, cwd, now_ms);
    if (!project)
        return NULL;
    sensors->view = project_view_of(project, STR_EMPTY, now_ms);
    return &sensors->view;
}

struct project_wait {
    struct wait wait;
    struct sensors *sensors;
    char *cwd;
    uint64_t mark; /* of the project's watch; 0 until it has one */
    void (*ready)(void *arg);
    void *arg;
};

static bool is_project_ready(struct wait *wait)
{
    struct project_wait *waiter = CONTAINER_OF(wait, struct project_wait, wait);
    struct str cwd = str_of(waiter->cwd);
    const struct project *project = registry_find(waiter->sensors, cwd, clock_now_ms());
    if (!project || registry_is_unsure(waiter->sensors, cwd))
        return false;
    if (project->watch && waiter->mark == 0) {
        waiter->mark = tree_watch_mark(project->watch);
        if (!tree_watch_has_reached(project->watch, waiter->mark))
            tree_watch_hurry(project->watch);
    }
    return !project->is_indexing && (project->has_history || !project->read) &&
           (!project->watch || tree_watch_has_reached(project->watch, waiter->mark));
}

static void end_project_wait(struct wait *wait)
{
    struct project_wait *waiter = CONTAINER_OF(wait, struct project_wait, wait);
    waiter->ready(waiter->arg);
    free(waiter->cwd);
    free(waiter);
}

void sensors_await(struct sensors *sensors, struct str cwd, uint64_t limit_ms,
                   void (*ready)(void *arg), void *arg)
{
    struct project_wait *waiter = xmalloc(sizeof(*waiter));
    *waiter = (struct project_wait){
        {is_project_ready, end_project_wait}, sensors, str_dup(cwd), .ready = ready, .arg = arg};
    waits_add(&sensors->waits, &waiter->wait, limit_ms);
}
