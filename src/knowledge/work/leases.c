#include "leases.h"

#include "evidence.h"

#include "tma1/perception/quote.h"

#include <errno.h>

static const struct {
    const char *name;
    const char *event;
} endings[] = {
    [LEASE_RELEASED] = {"released", "task_released"},
    [LEASE_CLOSED] = {"closed", "task_released"},
    [LEASE_SESSION_ENDED] = {"session_ended", "task_released"},
    [LEASE_LAPSED] = {"lapsed", "task_lapsed"},
    [LEASE_FORCED] = {"forced", "task_forced"},
};

void lease_end(struct corpus *corpus, const struct visit *by, struct task *task,
               enum lease_ending ending)
{
    struct str started = CORPUS_TEXT(corpus, "knowledge/work/leases#started", TEXT_ARG(task->id));
    struct str evidence = evidence_gather(corpus, task->holder, started);
    CORPUS_RUN(corpus, "knowledge/work/leases#end", TEXT_ARG(task->id),
               TEXT_ARG(ending == LEASE_LAPSED ? task->lease_until : corpus->now),
               TEXT_ARG(str_of(endings[ending].name)), INT_ARG(ending >= LEASE_LAPSED),
               TEXT_ARG(evidence));
    task->status = TASK_OPEN;
    task->holder = task->lease_until = STR_EMPTY;
    task->lease_seconds = 0;
    task_save(corpus, by, task, endings[ending].event);
}

/* `statement` gives one of the tasks that are left each time. */
static void end_all(struct corpus *corpus, const char *statement, struct str argument,
                    enum lease_ending ending)
{
    struct task task;
    while (task_find(corpus, CORPUS_TEXT(corpus, statement, TEXT_ARG(argument)), &task, NULL) == 0)
        lease_end(corpus, &(struct visit){task.holder}, &task, ending);
}

void leases_lapse(struct corpus *corpus)
{
    end_all(corpus, "knowledge/work/leases#lapsed", corpus->now, LEASE_LAPSED);
}

void leases_end_session(struct corpus *corpus, const struct visit *visit)
{
    leases_lapse(corpus);
    end_all(corpus, "knowledge/work/leases#held_by", visit->session, LEASE_SESSION_ENDED);
}

void leases_renew(struct corpus *corpus, struct str session)
{
    leases_lapse(corpus);
    if (CORPUS_RUN(corpus, "knowledge/work/leases#renew", TEXT_ARG(session), TEXT_ARG(corpus->now)))
        corpus->has_changed = true;
}

int lease_refuse_other(struct corpus *corpus, const struct task *task, struct error *err)
{
    struct visit holder = {task->holder};
    visit_find(corpus, &holder);
    return error_set_code(
        err, EBUSY,
        "task %s is held by %s session %s until %s; take another, or ask the user "
        "to release it",
        task->id.ptr, quote_name(corpus->arena, str_or(holder.agent, STR("the"))),
        quote_name(corpus->arena, task->holder), task->lease_until.ptr);
}

static int check_claimable(struct corpus *corpus, const struct task *task, struct error *err)
{
    if (task->holder.len > 0)
        return lease_refuse_other(corpus, task, err);
    if (task_is_closed(task))
        return error_set_code(err, EBUSY, "task %s is %s; set its status to 'open' to work on it",
                              task->id.ptr, task_status_names[task->status]);
    if (task->blockers == 0)
        return 0;
    struct str names =
        CORPUS_TEXT(corpus, "knowledge/work/tasks#blocker_names", TEXT_ARG(task->id));
    return error_set_code(err, EBUSY, "task %s is blocked by %s, to be closed first: %.*s",
                          task->id.ptr, phrase_count(corpus->arena, task->blockers, "task"),
                          STR_ARG(names));
}

int lease_claim(struct corpus *corpus, const struct visit *visit, struct task *task,
                int64_t seconds, struct error *err)
{
    if (visit->session.len == 0)
        return error_set_code(err, EINVAL, "only a session can hold a task: give 'session'");
    bool renews = str_equal(task->holder, visit->session);
    if (!renews) {
        if (check_claimable(corpus, task, err) < 0)
            return -1;
        CORPUS_RUN(corpus, "knowledge/work/leases#start", TEXT_ARG(corpus_new_id(corpus)),
                   TEXT_ARG(task->id), TEXT_ARG(visit->session), TEXT_ARG(corpus->now));
        /* A session that has handed off may go on, and its real end must free this too. */
        CORPUS_RUN(corpus, "knowledge/sessions#go_on", TEXT_ARG(visit->session));
        task->lease_seconds = LEASE_SECONDS_DEFAULT;
    }
    if (seconds > 0)
        task->lease_seconds = seconds;
    task->status = TASK_IN_PROGRESS;
    task->holder = visit->session;
    task->lease_until = corpus_time(corpus, task->lease_seconds * MS_PER_SECOND);
    task_save(corpus, visit, task, renews ? "task_renewed" : "task_claimed");
    return 0;
}

static const char *advice_after_loss(struct arena *arena, sqlite3_stmt *row)
{
    struct str status = db_bytes(row, 3), holder = db_bytes(row, 4);
    if (holder.len > 0)
        return arena_printf(arena, "Session %s holds it now: stop working on it.",
                            quote_id(arena, holder))
            .ptr;
    if (str_is(status, "open"))
        return "Claim it again before you go on with it.";
    return arena_printf(arena, "It is %.*s now.", STR_ARG(status)).ptr;
}

void leases_tell_losses(struct corpus *corpus, struct str session, struct buf *lines)
{
    sqlite3_stmt *row = CORPUS_BIND(corpus, "knowledge/work/leases#untold", TEXT_ARG(session));
    while (db_next(&corpus->db, row)) {
        bool has_lapsed = str_is(db_bytes(row, 2), endings[LEASE_LAPSED].name);
        buf_printf(lines, "You no longer hold task %.*s %s: %s. %s\n", STR_ARG(db_bytes(row, 0)),
                   quote_text(corpus->arena, db_bytes(row, 1)),
                   has_lapsed ? "your lease lapsed" : "the user released it",
                   advice_after_loss(corpus->arena, row));
    }
    CORPUS_RUN(corpus, "knowledge/work/leases#told", TEXT_ARG(session));
}
