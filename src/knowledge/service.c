#include "service.h"

#include "parts.h"

#include <stdlib.h>

static void run_chore(struct job *job)
{
    struct chore *chore = CONTAINER_OF(job, struct chore, job);
    struct corpus *corpus = &chore->knowledge->corpus;
    corpus->settings = chore->settings;
    corpus->privacy = &chore->privacy;
    int rc = corpus_begin(corpus, chore->writes, clock_now_ms(), &chore->arena, &chore->failure);
    if (rc == 0 && chore->run(chore, corpus) == 0) {
        rc = corpus_commit(corpus, &chore->failure);
    } else if (rc == 0) {
        /* What is not found because the database failed is no fault of the request. */
        (void)db_check(&corpus->db, &chore->failure);
        corpus_rollback(corpus);
        rc = -1;
    }
    chore->has_failed = rc < 0;
    chore->has_changed = corpus->has_changed;
    chore->is_on_disk = corpus->is_on_disk;
}

static void start_parts(struct knowledge *knowledge)
{
    knowledge->is_used = knowledge->has_started_parts = true;
    for (const struct part *const *part = parts; *part; part++) {
        if ((*part)->start)
            (*part)->start(knowledge);
    }
}

static void announce_change(struct knowledge *knowledge)
{
    map_release(&knowledge->dormant, NULL);
    stream_hub_send(knowledge->stream, STR_EMPTY, STR("{\"changed\":true}"));
    for (const struct part *const *part = parts; knowledge->has_started_parts && *part; part++) {
        if ((*part)->changed)
            (*part)->changed(knowledge);
    }
}

static void on_chore_done(struct job *job)
{
    struct chore *chore = CONTAINER_OF(job, struct chore, job);
    struct knowledge *knowledge = chore->knowledge;
    knowledge->chores--;
    if (chore->is_on_disk && !knowledge->has_started_parts && !knowledge->is_closing)
        start_parts(knowledge);
    if (chore->has_changed && !knowledge->is_closing)
        announce_change(knowledge);
    chore->done(chore);
    knowledge_let_go(knowledge);
}

void chore_submit(struct knowledge *knowledge, struct chore *chore)
{
    if (!knowledge->worker)
        knowledge->worker = worker_new(knowledge->loop);
    chore->knowledge = knowledge;
    chore->settings = knowledge->config->knowledge;
    chore->privacy = knowledge->config->privacy;
    chore->job = (struct job){run_chore, on_chore_done};
    knowledge->chores++;
    knowledge_hold(knowledge);
    worker_submit(knowledge->worker, &chore->job);
}

void knowledge_report(const struct chore *chore)
{
    uint64_t failure = chore->has_failed ? hash_bytes(str_of(chore->failure.message)) : 0;
    if (!chore->has_failed || failure == chore->knowledge->last_reported)
        return;
    chore->knowledge->last_reported = failure;
    log_warn("knowledge failed", LOG_TEXT("error", chore->failure.message));
}

static void on_done_alone(struct chore *chore)
{
    knowledge_report(chore);
    arena_release(&chore->arena);
    free(chore);
}

/* Submits a chore that carries nothing, and that nobody waits for. */
static void chore_submit_alone(struct knowledge *knowledge,
                               int (*run)(struct chore *chore, struct corpus *corpus))
{
    struct chore *chore = xmalloc(sizeof(*chore));
    *chore = (struct chore){run, on_done_alone};
    chore_submit(knowledge, chore);
}

static int open_only(struct chore *chore, struct corpus *corpus)
{
    (void)chore;
    (void)corpus;
    return 0;
}

static void open_if_used(struct knowledge *knowledge)
{
    const struct config *config = knowledge->config;
    if (knowledge->is_used || config->temporary ||
        !feature_is_on(&config->knowledge, FEATURE_KNOWLEDGE) || !corpus_exists(config->data_dir))
        return;
    knowledge->is_used = true;
    chore_submit_alone(knowledge, open_only);
}

struct knowledge *knowledge_start(uv_loop_t *loop, const struct config *config, struct store *store,
                                  struct ingest *ingest, struct sensors *sensors)
{
    struct knowledge *knowledge = xmalloc(sizeof(*knowledge));
    *knowledge = (struct knowledge){
        loop, config, ingest, sensors, stream_hub_new(loop), .store = store, .holds = 1};
    corpus_init(&knowledge->corpus, config->data_dir, config->home);
    knowledge->corpus.is_temporary = config->temporary;
    ingest_listen(ingest, LISTENER_KNOWLEDGE, knowledge_hear, knowledge);
    open_if_used(knowledge);
    return knowledge;
}

void knowledge_follow_settings(struct knowledge *knowledge)
{
    open_if_used(knowledge);
    announce_change(knowledge);
}

struct stream_hub *knowledge_stream(struct knowledge *knowledge)
{
    return knowledge->stream;
}

void knowledge_hold(struct knowledge *knowledge)
{
    knowledge->holds++;
}

static void on_worker_closed(void *arg)
{
    struct knowledge *knowledge = arg;
    void (*closed)(void *arg) = knowledge->closed;
    void *closed_arg = knowledge->closed_arg;
    corpus_release(&knowledge->corpus);
    map_release(&knowledge->dormant, NULL);
    map_release(&knowledge->recalled, NULL);
    free(knowledge);
    closed(closed_arg);
}

void knowledge_let_go(struct knowledge *knowledge)
{
    if (--knowledge->holds > 0)
        return;
    if (knowledge->worker)
        worker_close(knowledge->worker, on_worker_closed, knowledge);
    else
        on_worker_closed(knowledge);
}

void knowledge_close(struct knowledge *knowledge, void (*closed)(void *arg), void *arg)
{
    knowledge->is_closing = true;
    knowledge->closed = closed;
    knowledge->closed_arg = arg;
    ingest_listen(knowledge->ingest, LISTENER_KNOWLEDGE, NULL, NULL);
    stream_hub_close(knowledge->stream);
    for (const struct part *const *part = parts; knowledge->has_started_parts && *part; part++) {
        if ((*part)->stop)
            (*part)->stop(knowledge);
    }
    for (const struct part *const *part = parts; *part; part++) {
        if ((*part)->close)
            (*part)->close(knowledge);
    }
    knowledge_let_go(knowledge);
}
