/* The tool `task`, through which the owner also changes tasks. */
#include "../memory/items.h"
#include "../projects.h"
#include "evidence.h"
#include "leases.h"
#include "operations.h"
#include "plans.h"

#include "tma1/base/text.h"

#include <errno.h>

#define DEPENDENCIES_MAX 200
#define EARLIER_CLAIMS_SHOWN 3

enum action {
    ACTION_ADD,
    ACTION_UPDATE,
    ACTION_CLAIM,
    ACTION_RELEASE,
};

static const char *const action_names[] = {"add", "update", "claim", "release", NULL};

static bool is_given(const struct errand *errand, const char *name)
{
    return argument_is_given(&errand->arguments, name);
}

static bool gives_fields(const struct errand *errand)
{
    return is_given(errand, "title") || is_given(errand, "body") || is_given(errand, "plan") ||
           is_given(errand, "depends_on");
}

static int take_texts(struct errand *errand, struct task *task)
{
    if (is_given(errand, "title"))
        task->title = argument_trimmed(&errand->arguments, "title");
    if (is_given(errand, "body"))
        task->body = argument_text(&errand->arguments, "body");
    if (is_given(errand, "plan"))
        task->plan = argument_after(errand, "plan", PLAN_TAG);
    if (task->title.len == 0)
        return error_set_code(&errand->err, EINVAL, "a task needs a 'title'");
    if (is_given(errand, "title") && text_count(task->title) > TITLE_MAX_CHARS)
        return error_set_code(&errand->err, EINVAL,
                              "'title' is longer than %d characters; put the rest in 'body'",
                              TITLE_MAX_CHARS);
    return task->plan.len > 0 ? file_name_check(task->plan, "plan", &errand->err) : 0;
}

static int take_dependencies(struct errand *errand, struct task *task)
{
    if (!is_given(errand, "depends_on"))
        return 0;
    struct text_list refs = argument_list(&errand->arguments, "depends_on");
    if (refs.count > DEPENDENCIES_MAX)
        return error_set_code(&errand->err, EINVAL, "a task can depend on at most %d others",
                              DEPENDENCIES_MAX);
    return task_depend(errand->corpus, task, refs, &errand->err);
}

static bool is_held_by_another(const struct errand *errand, const struct task *task)
{
    return task->holder.len > 0 && !str_equal(task->holder, errand->visit.session);
}

static int claim(struct errand *errand, struct task *task)
{
    struct corpus *corpus = errand->corpus;
    int64_t seconds = argument_number(&errand->arguments, "lease_seconds", 0);
    if (seconds < 0 || seconds > LEASE_SECONDS_MAX)
        return error_set_code(&errand->err, EINVAL, "'lease_seconds' must be from 1 to %d",
                              LEASE_SECONDS_MAX);
    bool is_new = task->holder.len == 0;
    if (lease_claim(corpus, &errand->visit, task, seconds, &errand->err) < 0)
        return -1;
    if (is_new)
        db_write_rows(&errand->out, "earlier_work", &corpus->db,
                      CORPUS_BIND(corpus, "knowledge/work/leases#earlier", TEXT_ARG(task->id),
                                  TEXT_ARG(errand->visit.session), INT_ARG(EARLIER_CLAIMS_SHOWN)));
    return 0;
}

static void give_up(struct errand *errand, struct task *task, enum lease_ending ending)
{
    if (task->holder.len > 0)
        lease_end(errand->corpus, &errand->visit, task,
                  is_held_by_another(errand, task) ? LEASE_FORCED : ending);
}

static void attach_evidence(struct errand *errand, const struct task *task, struct str session)
{
    struct corpus *corpus = errand->corpus;
    struct str begun =
        CORPUS_TEXT(corpus, "knowledge/work/tasks#begun", TEXT_ARG(task->id), TEXT_ARG(session));
    CORPUS_RUN(corpus, "knowledge/work/tasks#set_evidence", TEXT_ARG(task->id),
               TEXT_ARG(evidence_gather(corpus, session, begun)));
    struct str red = evidence_of_red_test(corpus, session);
    if (red.len > 0)
        write_text(&errand->out, "warning",
                   arena_printf(corpus->arena,
                                "marked done, but the %s; run it again, or reopen the task",
                                red.ptr));
}

static void close_task(struct errand *errand, struct task *task, enum task_status status)
{
    struct corpus *corpus = errand->corpus;
    struct str worker = str_or(task->holder, errand->visit.session);
    give_up(errand, task, LEASE_CLOSED);
    task->status = status;
    task_save(corpus, &errand->visit, task, status == TASK_DONE ? "task_done" : "task_dropped");
    if (status == TASK_DONE && worker.len > 0)
        attach_evidence(errand, task, worker);
    db_write_rows(&errand->out, "now_ready", &corpus->db,
                  CORPUS_BIND(corpus, "knowledge/work/tasks#unblocked_by", TEXT_ARG(task->id)));
}

static int take_status(struct errand *errand, struct task *task)
{
    if (!is_given(errand, "status"))
        return 0;
    int status = choice_find(argument_trimmed(&errand->arguments, "status"), task_status_names,
                             "status", &errand->err);
    if (status < 0)
        return -1;
    if (status == TASK_IN_PROGRESS)
        return claim(errand, task);
    if (status == TASK_OPEN) {
        give_up(errand, task, LEASE_RELEASED);
        return task_reopen(errand->corpus, &errand->visit, task->id, &errand->err);
    }
    if (status != (int)task->status)
        close_task(errand, task, (enum task_status)status);
    return 0;
}

static int add(struct errand *errand, struct task *task)
{
    if (is_given(errand, "id"))
        return error_set_code(&errand->err, EINVAL,
                              "a new task is given its 'id'; use 'update' to change one");
    if (take_texts(errand, task) < 0 || errand_scope_to_write(errand, &task->project) < 0)
        return -1;
    task_add(errand->corpus, &errand->visit, task);
    return take_dependencies(errand, task) < 0 ? -1 : take_status(errand, task);
}

static int take_fields(struct errand *errand, struct task *task)
{
    if (!gives_fields(errand))
        return 0;
    if (take_texts(errand, task) < 0 || take_dependencies(errand, task) < 0)
        return -1;
    task_save(errand->corpus, &errand->visit, task, "task_updated");
    return 0;
}

static int change(struct errand *errand, enum action action, struct task *task)
{
    struct error *err = &errand->err;
    struct str id = argument_trimmed(&errand->arguments, "id");
    if (id.len == 0)
        return error_set_code(err, EINVAL, "'%s' needs the task's 'id'", action_names[action]);
    if (task_find(errand->corpus, id, task, err) < 0)
        return -1;
    if (is_held_by_another(errand, task) && !errand->asker.is_owner)
        return lease_refuse_other(errand->corpus, task, err);
    if (action == ACTION_UPDATE && !gives_fields(errand) && !is_given(errand, "status"))
        return error_set_code(
            err, EINVAL,
            "nothing to update: give 'title', 'body', 'status', 'depends_on' or 'plan'");
    if (take_fields(errand, task) < 0)
        return -1;
    if (action == ACTION_CLAIM && claim(errand, task) < 0)
        return -1;
    if (action == ACTION_RELEASE && !is_given(errand, "status"))
        give_up(errand, task, LEASE_RELEASED);
    return take_status(errand, task);
}

static void tell_losses(struct errand *errand)
{
    struct buf lines = BUF_INIT;
    leases_tell_losses(errand->corpus, errand->visit.session, &lines);
    write_text_if_any(&errand->out, "notice", str_trim(buf_str(&lines)));
    buf_release(&lines);
}

int run_task(struct errand *errand)
{
    int action = choice_find(argument_trimmed(&errand->arguments, "action"), action_names, "action",
                             &errand->err);
    if (action < 0)
        return -1;
    struct task task = {0};
    leases_lapse(errand->corpus);
    if ((action == ACTION_ADD ? add(errand, &task) : change(errand, action, &task)) < 0)
        return -1;
    answer_whole_task(errand, task.id);
    if (!errand->asker.is_owner)
        tell_losses(errand);
    return 0;
}
