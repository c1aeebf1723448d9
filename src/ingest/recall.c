/* The ledger as perception's memory. */
#include "turns.h"

#include "merge/merger.h"

#include "tma1/base/clock.h"

#include <stdlib.h>

struct recall_job {
    struct job job;
    struct ingest *ingest;
    struct str agent_source;
    struct str session_id;
    struct news news;
    news_heard hear;
    void *arg;
    bool has_failed; /* aside; the pump then tries, since it can mend the ledger */
};

void ingest_listen(struct ingest *ingest, enum listener listener, news_heard hear, void *arg)
{
    ingest->listeners[listener].hear = hear;
    ingest->listeners[listener].arg = arg;
}

void ingest_listen_to_spool(struct ingest *ingest, spooled_row_seen see, void *arg)
{
    ingest->see_spooled = see;
    ingest->see_spooled_arg = arg;
}

static void run_recall(struct job *job)
{
    struct recall_job *recall = CONTAINER_OF(job, struct recall_job, job);
    pump_recall(recall->ingest->pump, recall->agent_source, recall->session_id, &recall->news);
}

/* Reads what was last committed, on a connection of its own. */
static void run_recall_aside(struct job *job)
{
    struct recall_job *recall = CONTAINER_OF(job, struct recall_job, job);
    char *path = config_path(recall->ingest->config, LEDGER_FILE);
    struct error err;
    struct merger merger = {.ledger = ledger_open_to_read(path, &err),
                            .news_since_ms = clock_now_ms() - NEWS_SPAN_MS};
    if (merger.ledger)
        merger_recall(&merger, recall->agent_source, recall->session_id, &recall->news);
    recall->has_failed = !merger.ledger || db_check(&merger.ledger->db, &err) < 0;
    arena_release(&merger.arena);
    ledger_close(merger.ledger);
    free(path);
}

static void on_recalled(struct job *job)
{
    struct recall_job *recall = CONTAINER_OF(job, struct recall_job, job);
    struct ingest *ingest = recall->ingest;
    if (recall->has_failed) {
        recall->has_failed = false;
        recall->job.run = run_recall;
        worker_submit(ingest->worker, job);
        return;
    }
    if (--ingest->recalls == 0 && ingest->side_worker) {
        worker_close(ingest->side_worker, NULL, NULL);
        ingest->side_worker = NULL;
    }
    recall->hear(&recall->news, recall->arg);
    records_release(&recall->news.records);
    free(recall);
}

/* The first scan and the turns of an import take longer than a hook should wait. */
static bool should_recall_aside(const struct ingest *ingest)
{
    if (ingest->config->temporary)
        return false;
    /* What the last run left in the journal, its memos included, is read by the first turn. */
    return ingest->has_scanned ? ingest->is_importing : !ingest->found_journal;
}

void ingest_recall(struct ingest *ingest, struct str agent_source, struct str session_id,
                   news_heard hear, void *arg)
{
    /* All that are under way share one worker, so that they are answered in order. */
    if (ingest->recalls++ == 0 && should_recall_aside(ingest))
        ingest->side_worker = worker_new(ingest->turn_timer.loop);
    if (!ingest->has_scanned && !ingest->side_worker)
        turns_start_now(ingest);
    struct recall_job *recall = xmalloc(sizeof(*recall));
    *recall =
        (struct recall_job){{ingest->side_worker ? run_recall_aside : run_recall, on_recalled},
                            ingest,
                            .hear = hear,
                            .arg = arg};
    recall->agent_source = arena_copy(&recall->news.records.arena, agent_source);
    recall->session_id = arena_copy(&recall->news.records.arena, session_id);
    worker_submit(ingest->side_worker ? ingest->side_worker : ingest->worker, &recall->job);
}

void ingest_memo(struct ingest *ingest, struct str agent_source, struct str session_id,
                 struct str memo)
{
    struct buf body = BUF_INIT;
    memo_encode(&body, agent_source, session_id, memo);
    const struct envelope kept = {STR("memo"), STR(MEMO_SOURCE), clock_now_ms(), buf_str(&body)};
    /* Without it, something may be said twice after a restart; nothing is lost. */
    (void)ingest_hook(ingest, &kept, NULL);
    buf_release(&body);
}
