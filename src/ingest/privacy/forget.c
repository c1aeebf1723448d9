/* The steps of forget.h, on the ingest worker. */
#include "order.h"

#include "../pump_state.h"
#include "../salvage.h"
#include "../turns.h"

#include <stdlib.h>

struct forget_job {
    struct job job;
    struct ingest *ingest;
    enum forget_step step;
    struct forget_order *order;
    int64_t stored_id;
    int rc;
    struct error failure;
    ingest_done done;
    void *arg;
};

static int survey(struct pump *pump, struct forget_order *order, struct error *err)
{
    pump_begin(pump);
    int rc = merger_survey(&pump->merger, order, err);
    return pump_commit(pump, rc < 0 ? NULL : err) < 0 ? -1 : rc;
}

/* What is still wanted there is sent again at the next connection. */
static void drop_team_queue(struct pump *pump)
{
    if (pump->team_outbox.rows == 0)
        return;
    outbox_remove(&pump->team_outbox, INT64_MAX);
    pump->team_outbox.last_id = 0;
    upkeep_forget_team(&pump->upkeep);
}

static int erase(struct pump *pump, const struct forget_order *order, struct error *err)
{
    const char *data_dir = pump->config->data_dir;
    if (forget_order_save(order, data_dir, err) < 0)
        return -1;
    pump_begin(pump);
    pump_recount(pump);
    merger_erase(&pump->merger, order);
    drop_team_queue(pump);
    struct str statement;
    for (struct str rest = buf_str(&order->statements); str_split(&rest, '\0', &statement);)
        outbox_add_statement(&pump->outbox, statement);
    /* The ledger is all that knows the ids, so they are safe before it lets go of them. */
    struct error unsaved;
    if (forgotten_save(&pump->merger.gate.forgotten, data_dir, &unsaved) < 0)
        db_fail(&pump->ledger->db, unsaved.message);
    return pump_commit(pump, err);
}

static void delete_refused(struct ledger *ledger, const struct buf *names)
{
    struct str name;
    for (struct str rest = buf_str(names); str_split(&rest, '\0', &name);)
        LEDGER_RUN(ledger, "ledger/privacy#delete_refused", BLOB_ARG(name));
}

static int finish(struct pump *pump, const struct forget_job *job, struct error *err)
{
    pump_begin(pump);
    outbox_remove(&pump->outbox, job->stored_id);
    delete_refused(pump->ledger, &job->order->sessions);
    delete_refused(pump->ledger, &job->order->folders);
    if (pump_commit(pump, err) < 0)
        return -1;
    db_script(&pump->ledger->db, "ledger/privacy#rewrite");
    if (db_check(&pump->ledger->db, err) < 0)
        return -1;
    salvage_expire(pump->ledger, 1); /* a damaged ledger cannot be searched, so all of it goes */
    forget_order_delete(job->order, pump->config->data_dir);
    return 0;
}

static void run_step(struct job *base)
{
    struct forget_job *job = CONTAINER_OF(base, struct forget_job, job);
    struct pump *pump = job->ingest->pump;
    if (job->step == FORGET_SURVEY)
        job->rc = survey(pump, job->order, &job->failure);
    else if (job->step == FORGET_ERASE)
        job->rc = erase(pump, job->order, &job->failure);
    else
        job->rc = finish(pump, job, &job->failure);
}

static void on_step_done(struct job *base)
{
    struct forget_job *job = CONTAINER_OF(base, struct forget_job, job);
    want_turn(job->ingest, GATHER_MS);
    job->done(job->rc < 0 ? &job->failure : NULL, job->arg);
    free(job);
}

void ingest_forget(struct ingest *ingest, enum forget_step step, struct forget_order *order,
                   ingest_done done, void *arg)
{
    /* The next turn then deletes the hooks that the journal still holds. */
    if (step == FORGET_ERASE)
        journal_seal(&ingest->journal);
    struct forget_job *job = xmalloc(sizeof(*job));
    *job = (struct forget_job){
        {run_step, on_step_done}, ingest,       step,       order,
        ingest->sender.stored_id, .done = done, .arg = arg,
    };
    worker_submit(ingest->worker, &job->job);
}
