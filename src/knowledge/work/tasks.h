/* Tasks and what they depend on. All texts are in the arena. `by` is the session to which the event
 * log credits a change, and may be NULL. */
#ifndef TMA1_KNOWLEDGE_WORK_TASKS_H
#define TMA1_KNOWLEDGE_WORK_TASKS_H

#include "../visit.h"

enum task_status {
    TASK_OPEN,
    TASK_IN_PROGRESS, /* exactly while it has a holder */
    TASK_DONE,
    TASK_DROPPED,
};

/* Ends with NULL. */
extern const char *const task_status_names[];

struct task {
    struct str id;
    struct str project;
    struct str plan;
    struct str title;
    struct str body;
    enum task_status status;
    int64_t blockers; /* that are not closed */
    struct str holder;
    int64_t lease_seconds;
    struct str lease_until;
};

bool task_is_closed(const struct task *task);
/* `ref` is an id, or 8 or more characters that start just one. The code is ENOENT for none. */
int task_find(struct corpus *corpus, struct str ref, struct task *task, struct error *err);
/* Adds an open task with the project, title, body and plan of `*task`, and sets its id. */
void task_add(struct corpus *corpus, const struct visit *by, struct task *task);
/* Stores and indexes it, and logs `event`. Its holder is changed through leases.h. */
void task_save(struct corpus *corpus, const struct visit *by, const struct task *task,
               const char *event);
/* Replaces what it depends on. Refuses a task that does not exist, and a cycle. */
int task_depend(struct corpus *corpus, struct task *task, struct text_list refs, struct error *err);

/* The code is EBUSY while a session holds it, or when it is done. */
int task_drop(struct corpus *corpus, const struct visit *by, struct str id, struct error *err);
/* Does nothing to one that is not closed. */
int task_reopen(struct corpus *corpus, const struct visit *by, struct str id, struct error *err);

#endif
