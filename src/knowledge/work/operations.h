/* The operations of this part, which part.c describes and docs/reference/tasks.md explains. */
#ifndef TMA1_KNOWLEDGE_WORK_OPERATIONS_H
#define TMA1_KNOWLEDGE_WORK_OPERATIONS_H

#include "listing.h"

#define TITLE_MAX_CHARS 300

/* task_tool.c */
int run_task(struct errand *errand);

/* task_reads.c */
int run_tasks(struct errand *errand);
int run_ready(struct errand *errand);
int run_task_read(struct errand *errand);
void answer_task(struct errand *errand, struct listed task);
/* With its body and evidence. */
void answer_whole_task(struct errand *errand, struct str id);

/* handoff.c */
int run_handoff(struct errand *errand);
int run_findings(struct errand *errand);
int run_finding(struct errand *errand);

/* trials.c */
int run_trial(struct errand *errand);
int run_trials(struct errand *errand);
int run_trial_read(struct errand *errand);
int run_labs(struct errand *errand);
int run_lab(struct errand *errand);

/* plan_reads.c */
int run_plans(struct errand *errand);
int run_plan(struct errand *errand);

/* plan_review.c */
int run_plan_approve(struct errand *errand);
int run_plan_check(struct errand *errand);

#endif
