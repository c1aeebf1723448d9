#include "tasks.h"

#include "../events.h"
#include "../memory/items.h"
#include "../recall/index.h"
#include "leases.h"
#include "listing.h"

#include <errno.h>

const char *const task_status_names[] = {"open", "in_progress", "done", "dropped", NULL};

bool task_is_closed(const struct task *task)
{
    return task->status == TASK_DONE || task->status == TASK_DROPPED;
}

static struct task task_of_row(struct corpus *corpus, sqlite3_stmt *row)
{
    int status = choice_find(db_bytes(row, 5), task_status_names, "status", NULL);
    return (struct task){
        .id = corpus_column(corpus, row, 0),
        .project = corpus_column(corpus, row, 1),
        .plan = corpus_column(corpus, row, 2),
        .title = corpus_column(corpus, row, 3),
        .body = corpus_column(corpus, row, 4),
        .status = status < 0 ? TASK_OPEN : (enum task_status)status,
        .blockers = sqlite3_column_int64(row, 6),
        .holder = corpus_column(corpus, row, 7),
        .lease_seconds = sqlite3_column_int64(row, 8),
        .lease_until = corpus_column(corpus, row, 9),
    };
}

int task_find(struct corpus *corpus, struct str ref, struct task *task, struct error *err)
{
    size_t found = 0;
    *task = (struct task){0};
    if (ref.len >= ID_PREFIX_MIN) {
        sqlite3_stmt *row = CORPUS_BIND(corpus, "knowledge/work/tasks#find", TEXT_ARG(ref));
        for (; db_next(&corpus->db, row); found++)
            *task = task_of_row(corpus, row);
    }
    return expect_one(found, "task", ref, err);
}

void task_add(struct corpus *corpus, const struct visit *by, struct task *task)
{
    task->id = corpus_new_id(corpus);
    task->status = TASK_OPEN;
    CORPUS_RUN(corpus, "knowledge/work/tasks#add", TEXT_ARG(task->id), TEXT_ARG(task->project),
               TEXT_ARG(by ? by->session : STR_EMPTY), TEXT_ARG(corpus->now));
    task_save(corpus, by, task, "task_added");
}

void task_save(struct corpus *corpus, const struct visit *by, const struct task *task,
               const char *event)
{
    struct str status = str_of(task_status_names[task->status]);
    CORPUS_RUN(corpus, "knowledge/work/tasks#save", TEXT_ARG(task->id), TEXT_ARG(task->plan),
               TEXT_ARG(task->title), TEXT_ARG(task->body), TEXT_ARG(status),
               TEXT_ARG(task->holder), INT_ARG(task->lease_seconds), TEXT_ARG(task->lease_until),
               TEXT_ARG(corpus->now));
    CORPUS_RUN(corpus, "knowledge/work/tasks#count_blockers", TEXT_ARG(task->id));
    search_index_put(corpus, &(struct searched){task->id, SEARCHED_TASK, task->project, status,
                                                task->title, task->body});
    event_log(corpus, (struct logged){event, by ? by->session : STR_EMPTY, task->project, task->id,
                                      task->title});
    corpus->has_changed = true;
}

int task_depend(struct corpus *corpus, struct task *task, struct text_list refs, struct error *err)
{
    CORPUS_RUN(corpus, "knowledge/work/tasks#forget_dependencies", TEXT_ARG(task->id));
    for (size_t i = 0; i < refs.count; i++) {
        struct task blocker;
        if (task_find(corpus, refs.items[i], &blocker, err) < 0)
            return error_wrap(err, "cannot set 'depends_on'");
        if (CORPUS_RUN(corpus, "knowledge/work/tasks#waits_for", TEXT_ARG(blocker.id),
                       TEXT_ARG(task->id)))
            return error_set_code(err, EINVAL,
                                  "depending on %s would make a cycle, as %s would wait for itself",
                                  blocker.id.ptr, task->id.ptr);
        CORPUS_RUN(corpus, "knowledge/work/tasks#depend", TEXT_ARG(task->id), TEXT_ARG(blocker.id));
    }
    CORPUS_RUN(corpus, "knowledge/work/tasks#count_blockers", TEXT_ARG(task->id));
    task->blockers = CORPUS_NUMBER(corpus, "knowledge/work/tasks#blockers", TEXT_ARG(task->id));
    return 0;
}

int task_drop(struct corpus *corpus, const struct visit *by, struct str id, struct error *err)
{
    struct task task;
    leases_lapse(corpus);
    if (task_find(corpus, id, &task, err) < 0)
        return -1;
    if (task.holder.len > 0)
        return lease_refuse_other(corpus, &task, err);
    if (task.status == TASK_DONE)
        return error_set_code(err, EBUSY, "task %s is done already", task.id.ptr);
    task.status = TASK_DROPPED;
    task_save(corpus, by, &task, "task_dropped");
    return 0;
}

int task_reopen(struct corpus *corpus, const struct visit *by, struct str id, struct error *err)
{
    struct task task;
    if (task_find(corpus, id, &task, err) < 0)
        return -1;
    if (task_is_closed(&task)) {
        task.status = TASK_OPEN;
        task_save(corpus, by, &task, "task_reopened");
    }
    return 0;
}
