/* A plan is the notes tagged `plan:<slug>` and the tasks with that `plan`. The view `plan_notes`
 * lists the first. `by` may be NULL. */
#ifndef TMA1_KNOWLEDGE_WORK_PLANS_H
#define TMA1_KNOWLEDGE_WORK_PLANS_H

#include "../memory/items.h"
#include "../visit.h"

#define PLAN_STATUS_TAG "plan-status:"

/* "draft", "presented", "approved", "abandoned", "shipped", "merged", then NULL. */
extern const char *const plan_statuses[];

/* That of its main note, or else its slug. */
struct str plan_title(struct corpus *corpus, struct str project, struct str slug);
/* Empty when none of its notes has one. */
struct str plan_status(struct corpus *corpus, struct str project, struct str slug);
/* Tags the notes that have a status, or else the plan's first. The code is ENOENT when it has no
 * note, and EINVAL for an unknown status. */
int plan_set_status(struct corpus *corpus, const struct visit *by, struct str project,
                    struct str slug, struct str status, struct error *err);
/* Marks it approved and, unless that is switched off, sees that it has its one tracking task. Sets
 * `*task` to that task's id, or to empty. */
int plan_approve(struct corpus *corpus, const struct visit *by, struct str project, struct str slug,
                 struct str *task, struct error *err);

#endif
