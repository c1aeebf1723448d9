/* `tma1 task`, `plan`, `trial` and `handoff`. */
#include "verbs.h"

static int run_task(const struct invocation *invocation, struct error *err)
{
    static const struct verb verbs[] = {
        {"list", "tasks", .rows = "tasks",
         .columns = {"id", "project", "status", "lease_until", "title"}},
        {"ready", "ready", .rows = "ready", .row_noun = "ready tasks",
         .columns = {"id", "project", "created", "title"}},
        {"show", "task_read", "ref"},
        {"add", "task", "title", "{\"action\":\"add\"}", .all_is_global = true,
         .says = "Added task {id} to {project}: {title}"},
        {"done", "task", "id", "{\"action\":\"update\",\"status\":\"done\"}",
         .says = "Finished task {id}: {title}"},
        {"drop", "task", "id", "{\"action\":\"update\",\"status\":\"dropped\"}",
         .says = "Dropped task {id}: {title}"},
        {"reopen", "task", "id", "{\"action\":\"update\",\"status\":\"open\"}",
         .says = "Reopened task {id}: {title}"},
        {"release", "task", "id", "{\"action\":\"release\"}",
         .says = "Released task {id}: {title}"},
        {NULL},
    };
    return verbs_run(invocation, verbs, err);
}

const struct command task_command = {
    .name = "task",
    .operand = "[list | ready | add TITLE | ACTION ID]",
    .actions = "show done drop reopen release",
    .operands = OPERANDS_MANY,
    .summary = "List and change the tasks that sessions share",
    .details = "ACTION is show, done, drop, reopen or release, which takes a task from its holder.",
    .flags = {{"status", "STATUS", "list only open, in_progress, done or dropped"},
              {"plan", "SLUG", "the steps of a plan, or * for all"},
              {"body", "TEXT", "what a new task is about"},
              {"depends-on", "ID,ID", "what a new task waits for"},
              PAGING_FLAGS,
              KNOWLEDGE_FLAGS},
    .run = run_task,
};

static int run_plan(const struct invocation *invocation, struct error *err)
{
    static const struct verb verbs[] = {
        {"list", "plans", .rows = "plans",
         .columns = {"slug", "project", "status", "steps|step_count", "done", "in_flight",
                     "title"}},
        {"show", "plan", "ref"},
        {"approve", "plan_approve", "ref", .says = "Approved the plan {slug}."},
        {"check", "plan_check", "ref", .operand_kind = OPERAND_OPTIONAL, .rows = "notes",
         .row_noun = "plans to check", .columns = {"plan", "name", "verdict", "reason"},
         .fails_if = "stale"},
        {NULL},
    };
    return verbs_run(invocation, verbs, err);
}

const struct command plan_command = {
    .name = "plan",
    .operand = "[list | show SLUG | approve SLUG | check [SLUG]]",
    .operands = OPERANDS_MANY,
    .summary = "Follow plans, approve one, or check that they are still fresh",
    .details = "'check' exits with 1 when a file that a plan mentions has changed since.",
    .flags = {{"status", "STATUS", "list only those with this status"},
              PAGING_FLAGS,
              KNOWLEDGE_FLAGS},
    .run = run_plan,
};

static int run_trial(const struct invocation *invocation, struct error *err)
{
    static const struct verb verbs[] = {
        {"list", "trials", .rows = "trials",
         .columns = {"id", "lab", "outcome", "when|at", "title"}},
        {"labs", "labs", .rows = "labs",
         .columns = {"name", "project", "trials|trial_count", "updated", "outcomes"}},
        {"show", "trial_read", "ref"},
        {NULL},
    };
    return verbs_run(invocation, verbs, err);
}

const struct command trial_command = {
    .name = "trial",
    .operand = "[list | labs | show ID]",
    .operands = OPERANDS_MANY,
    .summary = "List the experiments that sessions recorded",
    .flags = {{"lab", "NAME", "only this lab's"},
              {"outcome", "TEXT", "only those with this outcome"},
              {"metrics", "JSON", "only those with exactly these metrics"},
              PAGING_FLAGS,
              KNOWLEDGE_FLAGS},
    .run = run_trial,
};

static int run_handoff(const struct invocation *invocation, struct error *err)
{
    static const struct verb verbs[] = {
        {"list", "findings", .rows = "findings", .row_noun = "handoffs",
         .columns = {"id", "project", "agent", "when|at", "what|body|observed"}},
        {"show", "finding", "ref"},
        {NULL},
    };
    return verbs_run(invocation, verbs, err);
}

const struct command handoff_command = {
    .name = "handoff",
    .operand = "[list | show ID]",
    .operands = OPERANDS_MANY,
    .summary = "Read what sessions left for the next, beside what they were seen to do",
    .flags = {{"agent", "AGENT", "only this agent's"}, PAGING_FLAGS, KNOWLEDGE_FLAGS},
    .run = run_handoff,
};
