/* History is read a stretch at a time, each reaching a day past its first tool call. */
#include "history.h"

#include "tma1/store/reads.h"

#include <stdlib.h>

/* For the prompt that led to the first tool call. */
#define LEAD_MS MS_PER_HOUR
#define END_OF_TIME_MS INT64_C(7258118400000)

struct replay {
    uv_work_t work;
    uv_loop_t *loop;
    struct store *store;
    struct str host;
    struct str user;
    struct history history;
    int64_t played_ms; /* up to here; 0 before the first stretch */
    int64_t next_tool_ms;
    struct arena stretch;
    struct str bodies[HISTORY_PARTS];
    replay_done done;
    void *arg;
};

static void finish(struct replay *replay, const struct error *failure)
{
    struct writer out = {0};
    if (!failure)
        history_write(&replay->history, &out);
    replay->done(buf_str(&out.text), failure, replay->arg);
    buf_release(&out.text);
    history_release(&replay->history);
    free(replay);
}

static void read_stretch(struct replay *replay, int64_t from_ms, int64_t before_ms);

static void play_stretch(uv_work_t *work)
{
    struct replay *replay = CONTAINER_OF(work, struct replay, work);
    history_play(&replay->history, replay->bodies);
}

static void on_played(uv_work_t *work, int status)
{
    struct replay *replay = CONTAINER_OF(work, struct replay, work);
    (void)status;
    arena_release(&replay->stretch);
    bool is_first = replay->played_ms == replay->history.wish.from_ms;
    if (replay->played_ms == END_OF_TIME_MS || (is_first && replay->next_tool_ms == 0)) {
        finish(replay, NULL);
        return;
    }
    int64_t from_ms = replay->played_ms;
    if (is_first && from_ms < replay->next_tool_ms - LEAD_MS)
        from_ms = replay->next_tool_ms - LEAD_MS;
    read_stretch(replay, from_ms,
                 replay->next_tool_ms ? replay->next_tool_ms + MS_PER_DAY : END_OF_TIME_MS);
}

static void on_read(const struct str bodies[], const struct error *failure, void *arg)
{
    struct replay *replay = arg;
    if (failure) {
        finish(replay, failure);
        return;
    }
    for (enum history_part part = 0; part < HISTORY_PARTS; part++)
        replay->bodies[part] = arena_copy(&replay->stretch, bodies[part]);
    struct span_cursor rows = result_rows(bodies[HISTORY_PARTS]);
    struct span next = {0};
    result_next_row(&rows, &next, 1);
    replay->next_tool_ms = span_int_or(next, 0);
    uv_queue_work(replay->loop, &replay->work, play_stretch, on_played);
}

static void read_stretch(struct replay *replay, int64_t from_ms, int64_t before_ms)
{
    static const char *const names[HISTORY_PARTS + 1] = {
        [HISTORY_TOOLS] = "reports/replay#tools",       [HISTORY_CALLS] = "reports/replay#calls",
        [HISTORY_MESSAGES] = "reports/replay#messages", [HISTORY_HOOKS] = "reports/replay#hooks",
        [HISTORY_CHANGES] = "reports/replay#changes",   [HISTORY_PARTS] = "reports/replay#next",
    };
    struct buf statements[COUNT_OF(names)] = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        SQL_RENDER(&statements[i], names[i], SQL_ARG_INT("from", from_ms),
                   SQL_ARG_INT("before", before_ms), SQL_ARG_TEXT("host", replay->host),
                   SQL_ARG_TEXT("user", replay->user));
    replay->played_ms = before_ms;
    store_read_all(replay->store, statements, COUNT_OF(statements), on_read, replay);
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        buf_release(&statements[i]);
}

void replay_start(uv_loop_t *loop, const struct config *config, struct store *store,
                  struct ingest *ingest, const struct replay_wish *wish, replay_done done,
                  void *arg)
{
    struct replay *replay = xmalloc(sizeof(*replay));
    *replay = (struct replay){
        .loop = loop, .store = store, .history = {*config, *wish}, .done = done, .arg = arg};
    struct arena *arena = &replay->history.arena;
    replay->history.wish.session = arena_copy(arena, wish->session);
    replay->history.wish.project = arena_copy(arena, wish->project);
    ingest_owner(ingest, &replay->host, &replay->user);
    /* An empty stretch finds the first tool call. */
    read_stretch(replay, wish->from_ms, wish->from_ms);
}
