/* Builds become rows: the events of `tma1 build`, and one row for each build of an agent's own. */
#include "parts.h"

#include "tma1/base/fs.h"
#include "tma1/ingest/own_row.h"

#include <stdlib.h>

#define LOOKUP_LIMIT_MS (30 * MS_PER_SECOND)

/* An agent's build, while its folder is looked up and the rows that it may correct are read. */
struct build_wait {
    struct wait wait;
    struct sensors *sensors;
    struct str cwd;
    struct build_event event;
    struct arena texts;
};

void build_rows_see(const struct envelope *row, void *sensors)
{
    struct arena texts = {0};
    struct build_event event;
    int64_t now_ms = clock_now_ms();
    if (build_event_decode(&texts, row, &event) && now_ms - event.time_ms <= MS_PER_DAY) {
        /* The first look-up that leads here says whether it is a project. */
        const struct place place = {.root = event.root, .tree = event.tree};
        builds_add(&registry_at(sensors, &place, now_ms)->builds, &event, false);
    }
    arena_release(&texts);
}

/* The project gets the event as the store will give it back: masked and cut. */
void sensors_take_build_event(struct sensors *sensors, const struct build_event *event)
{
    struct buf body = BUF_INIT;
    build_event_encode(&body, event);
    const struct envelope row = {event->id, STR(OWN_ROW_SOURCE), event->time_ms, buf_str(&body)};
    struct error err;
    if (ingest_hook(sensors->ingest, &row, &err) < 0)
        ingest_drop_hook(sensors->ingest, err.message);
    build_rows_see(&row, sensors);
    buf_release(&body);
}

static bool has_project(struct wait *wait)
{
    const struct build_wait *build = CONTAINER_OF(wait, struct build_wait, wait);
    const struct project *project = registry_find(build->sensors, build->cwd, clock_now_ms());
    return project && (project->has_history || !project->read);
}

static void keep_agent_build(struct wait *wait)
{
    struct build_wait *build = CONTAINER_OF(wait, struct build_wait, wait);
    struct build_event *event = &build->event;
    int64_t now_ms = clock_now_ms();
    struct project *project = registry_find(build->sensors, build->cwd, now_ms);
    if (!project)
        project = registry_at(build->sensors, &(struct place){build->cwd, build->cwd}, now_ms);
    event->root = project->place.root;
    event->tree = project->place.tree;
    event->project = path_base(event->root);
    /* The time is part of a row's identity, so a correction keeps the first one. */
    int64_t first_ms = builds_completed_ms(&project->builds, event->run_id);
    if (first_ms > 0)
        event->time_ms = first_ms;
    if (!builds_has_outcome(&project->builds, event))
        sensors_take_build_event(build->sensors, event);
    arena_release(&build->texts);
    free(build);
}

void sensors_note_build(struct sensors *sensors, const struct agent_build *build)
{
    if (!str_starts(build->origin->cwd, "/"))
        return;
    struct build_wait *waiter = xmalloc(sizeof(*waiter));
    *waiter = (struct build_wait){{has_project, keep_agent_build}, sensors};
    struct arena *texts = &waiter->texts;
    struct hash key = {0};
    hash_add(&key, build->origin->session_id);
    hash_add(&key, build->tool_id);
    hash_add_int(&key, build->tool_id.len > 0 ? 0 : build->end_ms);
    char id[HASH_TEXT_SIZE];
    struct str message = build->has_failed ? STR("failed") : STR("passed");
    if (build->exit_code.known)
        message = arena_printf(texts, "exit %lld", (long long)build->exit_code.value);
    waiter->cwd = arena_copy(texts, build->origin->cwd);
    waiter->event = (struct build_event){
        .time_ms = build->end_ms,
        .id = arena_copy(texts, hash_format(key, id)),
        .session_id = arena_copy(texts, build->origin->session_id),
        .tag = arena_copy(texts, build->tag),
        .command = arena_copy(texts, build->command),
        .type = STR("completed"),
        .stream = STR("exit"),
        .severity = build->has_failed ? STR("error") : STR("info"),
        .message = message,
        .error = build->has_failed ? arena_copy(texts, str_or(build->error, message)) : STR_EMPTY,
        .exit_code = build->exit_code,
        .duration_ms = build->duration_ms,
    };
    waiter->event.run_id = waiter->event.id;
    waits_add(&sensors->waits, &waiter->wait, LOOKUP_LIMIT_MS);
}
