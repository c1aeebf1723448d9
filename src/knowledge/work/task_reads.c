/* The list of tasks, the ready queue, and one task in full. */
#include "../events.h"
#include "../memory/items.h"
#include "leases.h"
#include "operations.h"
#include "plans.h"

#define CLAIMS_SHOWN 10

void answer_task(struct errand *errand, struct listed task)
{
    answer_columns(errand,
                   CORPUS_BIND(errand->corpus, "knowledge/work/tasks#row", TEXT_ARG(task.ref)));
}

void answer_whole_task(struct errand *errand, struct str id)
{
    answer_task(errand, (struct listed){id});
    answer_columns(errand,
                   CORPUS_BIND(errand->corpus, "knowledge/work/tasks#details", TEXT_ARG(id)));
}

int run_tasks(struct errand *errand)
{
    struct str status = argument_trimmed(&errand->arguments, "status");
    struct db_arg project;
    if (errand_scope_to_list(errand, &project) < 0)
        return -1;
    if (status.len > 0) {
        int place = choice_find(status, task_status_names, "status", &errand->err);
        if (place < 0)
            return -1;
        status = str_of(task_status_names[place]);
    }
    leases_lapse(errand->corpus);
    sqlite3_stmt *rows =
        CORPUS_BIND(errand->corpus, "knowledge/work/tasks#list", project,
                    TEXT_ARG(argument_after(errand, "plan", PLAN_TAG)), TEXT_ARG(status));
    struct page page = page_asked(errand, rows, KEYS_FALL);
    page_write(errand, "tasks", &page, answer_task);
    return 0;
}

static sqlite3_stmt *open_tasks(struct errand *errand, struct db_arg project, bool are_blocked)
{
    return CORPUS_BIND(errand->corpus, "knowledge/work/tasks#list_ready", project,
                       TEXT_ARG(argument_after(errand, "plan", PLAN_TAG)), INT_ARG(are_blocked));
}

int run_ready(struct errand *errand)
{
    struct db_arg project;
    if (errand_scope_to_list(errand, &project) < 0)
        return -1;
    leases_lapse(errand->corpus);
    struct page ready = page_asked(errand, open_tasks(errand, project, false), KEYS_RISE);
    page_write(errand, "ready", &ready, answer_task);
    struct page blocked = page_read(
        errand->corpus, open_tasks(errand, project, true), KEYS_RISE, STR_EMPTY,
        argument_limit(&errand->arguments, "limit", LISTING_LIMIT_DEFAULT, LISTING_LIMIT_MAX));
    page_write_rows(errand, "blocked", &blocked, answer_task);
    write_int(&errand->out, "blocked_total", blocked.total);
    return 0;
}

int run_task_read(struct errand *errand)
{
    struct corpus *corpus = errand->corpus;
    struct task task;
    leases_lapse(corpus);
    if (task_find(corpus, argument_trimmed(&errand->arguments, "ref"), &task, &errand->err) < 0)
        return -1;
    answer_whole_task(errand, task.id);
    db_write_rows(&errand->out, "earlier_work", &corpus->db,
                  CORPUS_BIND(corpus, "knowledge/work/leases#earlier", TEXT_ARG(task.id),
                              TEXT_ARG(STR_EMPTY), INT_ARG(CLAIMS_SHOWN)));
    demand_note(corpus, &errand->visit, task.id, DEMAND_READ, STR_EMPTY);
    return 0;
}
