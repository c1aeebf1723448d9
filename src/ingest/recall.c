/* The ledger as perception's memory. */
#include "turns.h"

#include "tma1/base/clock.h"

#include <stdlib.h>

struct recall_job {
    struct job job;
    struct pump *pump;
    struct str agent_source;
    struct str session_id;
    struct news news;
    news_heard hear;
    void *arg;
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
    pump_recall(recall->pump, recall->agent_source, recall->session_id, &recall->news);
}

static void on_recalled(struct job *job)
{
    struct recall_job *recall = CONTAINER_OF(job, struct recall_job, job);
    recall->hear(&recall->news, recall->arg);
    records_release(&recall->news.records);
    free(recall);
}

void ingest_recall(struct ingest *ingest, struct str agent_source, struct str session_id,
                   news_heard hear, void *arg)
{
    /* What the last run left in the journal, its memos included, is read by the first turn. */
    if (!ingest->has_scanned)
        turns_start_now(ingest);
    struct recall_job *recall = xmalloc(sizeof(*recall));
    *recall =
        (struct recall_job){{run_recall, on_recalled}, ingest->pump, .hear = hear, .arg = arg};
    recall->agent_source = arena_copy(&recall->news.records.arena, agent_source);
    recall->session_id = arena_copy(&recall->news.records.arena, session_id);
    worker_submit(ingest->worker, &recall->job);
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
