/* Hooks reach a working set at once. Everything else, and the hooks again, come as news from the
 * ledger. A session that is first met in either way is then recalled from the ledger as a whole. */
#include "state.h"

#include "tma1/base/fs.h"

#include <stdlib.h>

void perception_hold(struct perception *perception)
{
    perception->holds++;
}

static void on_reader_closed(void *arg)
{
    struct perception *perception = arg;
    void (*closed)(void *arg) = perception->closed;
    void *closed_arg = perception->closed_arg;
    roster_release(&perception->roster);
    map_release(&perception->context_files, NULL);
    free(perception);
    closed(closed_arg);
}

static void on_writer_closed(void *arg)
{
    struct perception *perception = arg;
    worker_close(perception->reader, on_reader_closed, perception);
}

void perception_let_go(struct perception *perception)
{
    if (--perception->holds > 0)
        return;
    if (perception->writer)
        worker_close(perception->writer, on_writer_closed, perception);
    else
        on_writer_closed(perception);
}

moment perception_now(struct perception *perception)
{
    moment now = MOMENT_OF(clock_now_ms());
    bool is_same_ms = MS_OF(perception->last_tick + 1) == MS_OF(now);
    perception->last_tick = is_same_ms ? perception->last_tick + 1 : now;
    return perception->last_tick;
}

struct scene perception_scene(struct perception *perception, const struct working_set *set,
                              struct str cwd)
{
    moment now = perception_now(perception);
    const struct project_view *project =
        cwd.len > 0 ? sensors_project(perception->sensors, cwd, MS_OF(now)) : NULL;
    return (struct scene){perception->config, &perception->roster, set, project, now};
}

static struct working_set *set_of(struct perception *perception, struct str agent_source,
                                  struct str id)
{
    return roster_get(&perception->roster, agent_source, id, clock_now_ms());
}

void perception_see(struct perception *perception, const struct record *record, moment tick)
{
    const struct origin *origin = &record->origin;
    const struct run *run =
        working_set_see(set_of(perception, origin->agent_source, origin->session_id), record, tick);
    /* The wrapper reports its own runs. */
    if (!run || run->result == CHECK_UNKNOWN || str_contains(record->tool.command, "tma1 build "))
        return;
    /* `cd ../other && make` says nothing of this project. */
    struct origin place = *origin;
    if (origin->cwd.len > 0 && !path_within(run->check.directory, origin->cwd))
        place.cwd = run->check.directory;
    const struct agent_build build = {
        .origin = &place,
        .tool_id = record->tool.id,
        .tag = run->check.parts[0].program.name,
        .command = run->check.text,
        .end_ms = MS_OF(run->at),
        .has_failed = run->result == CHECK_FAILED,
        .exit_code = record->tool.exit_code,
        .duration_ms = record->tool.duration_ms,
        .error = run->error_line,
    };
    sensors_note_build(perception->sensors, &build);
}

void perception_remember(struct perception *perception, const struct news *news)
{
    for (const struct record *record = news->records.first; record; record = record->next)
        working_set_see(set_of(perception, record->origin.agent_source, record->origin.session_id),
                        record, 0);
    for (const struct session_news *session = news->sessions; session; session = session->next) {
        struct working_set *set = set_of(perception, session->agent_source, session->session_id);
        if (!set->has_news)
            working_set_hear(set, session);
        told_decode(&set->told, session->memo);
        working_set_note_context(set, (struct context_size){set->told.compacted_at, 0});
        set->is_loaded = true;
    }
}

static void on_recalled(const struct news *news, void *arg)
{
    struct perception *perception = arg;
    perception_remember(perception, news);
    perception->has_recent_sessions = true;
    perception_let_go(perception);
}

static void recall(struct perception *perception, struct str agent_source, struct str session_id)
{
    perception_hold(perception);
    ingest_recall(perception->ingest, agent_source, session_id, on_recalled, perception);
}

static void on_news(const struct news *news, void *arg)
{
    struct perception *perception = arg;
    sensors_see(perception->sensors, &news->records);
    for (const struct record *record = news->records.first; record; record = record->next)
        perception_see(perception, record, 0);
    for (const struct session_news *session = news->sessions; session; session = session->next) {
        struct working_set *set = set_of(perception, session->agent_source, session->session_id);
        working_set_hear(set, session);
        set->has_news = true;
        if (!set->is_loaded && !set->is_loading)
            recall(perception, set->agent_source, set->id);
        set->is_loading = true;
    }
}

struct perception *perception_start(uv_loop_t *loop, const struct config *config,
                                    struct ingest *ingest, struct sensors *sensors)
{
    struct perception *perception = xmalloc(sizeof(*perception));
    *perception =
        (struct perception){loop, config, ingest, sensors, .reader = worker_new(loop), .holds = 1};
    ingest_listen(ingest, LISTENER_PERCEPTION, on_news, perception);
    if (config->temporary)
        perception->has_recent_sessions = true;
    else
        recall(perception, STR_EMPTY, STR_EMPTY);
    return perception;
}

void perception_forget(struct perception *perception, struct str sessions, struct str folders)
{
    sensors_forget(perception->sensors, sessions, folders);
    for (struct str id; str_split(&sessions, '\0', &id);)
        roster_remove(&perception->roster, id);
}

void perception_close(struct perception *perception, void (*closed)(void *arg), void *arg)
{
    perception->closed = closed;
    perception->closed_arg = arg;
    ingest_listen(perception->ingest, LISTENER_PERCEPTION, NULL, NULL);
    perception_let_go(perception);
}
