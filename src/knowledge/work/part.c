/* Tasks, plans, trials and handoffs as a part of the layer. */
#include "capture.h"
#include "findings.h"
#include "history.h"
#include "leases.h"
#include "operations.h"

/* clang-format off */
#define PAGING {"limit", ARGUMENT_NUMBER}, {"cursor"}
#define REF {"ref", .is_required = true}
/* clang-format on */

static const struct operation operations[] = {
    {"task", run_task, .writes = true,
     .tool = "Add, update, claim or release a task shared with other sessions. Claim before "
             "working; one session wins, and keeps it while active.",
     .parameters = {{"action", ARGUMENT_TEXT, "add|update|claim|release", true},
                    {"id"},
                    {"title"},
                    {"body"},
                    {"status", ARGUMENT_TEXT, "open|done|dropped"},
                    {"depends_on", ARGUMENT_LIST},
                    {"plan"},
                    {"lease_seconds", ARGUMENT_NUMBER}}},
    {"handoff", run_handoff, .writes = true,
     .tool = "Tell the next session what you found and what is left. Edits and test results are "
             "attached for you.",
     .parameters = {{"findings"},
                    {"mishaps", ARGUMENT_LIST, "your mistakes"},
                    {"end", ARGUMENT_SWITCH, "frees your tasks"}}},
    {"trial", run_trial, .writes = true, .feature = FEATURE_TRIALS, .only_adds = true,
     .tool = "Record an experiment, so that nobody repeats it. With only `lab`, shows its last 10.",
     .parameters = {{"lab", ARGUMENT_TEXT, "default: your last"},
                    {"title"},
                    {"changes"},
                    {"expected"},
                    {"actual"},
                    {"outcome", ARGUMENT_TEXT, "pass|fail|partial|inconclusive"},
                    {"metrics", ARGUMENT_OBJECT}}},
    {"tasks", run_tasks, .parameters = {{"status"}, {"plan"}, PAGING}},
    {"ready", run_ready, .parameters = {{"plan"}, PAGING}},
    {"task_read", run_task_read, .parameters = {REF}},
    {"findings", run_findings, .parameters = {{"agent"}, PAGING}},
    {"finding", run_finding, .parameters = {REF}},
    {"plans", run_plans, .parameters = {{"status"}, PAGING}},
    {"plan", run_plan, .parameters = {REF}},
    {"plan_approve", run_plan_approve, .writes = true, .parameters = {REF}},
    {"plan_check", run_plan_check, .parameters = {{"ref"}}},
    {"trials", run_trials, .feature = FEATURE_TRIALS,
     .parameters = {{"lab"}, {"outcome"}, {"metrics", ARGUMENT_OBJECT}, PAGING}},
    {"trial_read", run_trial_read, .feature = FEATURE_TRIALS, .parameters = {REF}},
    {"labs", run_labs, .feature = FEATURE_TRIALS, .parameters = {PAGING}},
    {"lab", run_lab, .feature = FEATURE_TRIALS, .parameters = {REF}},
    {0},
};

static void see_hook(struct corpus *corpus, const struct seen_hook *hook)
{
    leases_renew(corpus, hook->visit->session);
    findings_see_hook(corpus, hook);
    capture_see_hook(corpus, hook);
}

static void say(struct corpus *corpus, const struct seen_hook *hook, struct buf *lines)
{
    /* The main thread would never hear what a subagent is told. */
    if (hook->agent_id.len == 0)
        leases_tell_losses(corpus, hook->visit->session, lines);
    capture_say(corpus, hook, lines);
}

static void see_step(struct corpus *corpus, const struct visit *visit, struct str tool_id)
{
    history_see_step(corpus, visit, tool_id);
    findings_see_step(corpus, visit, tool_id);
}

static void end_session(struct corpus *corpus, const struct visit *visit)
{
    leases_end_session(corpus, visit);
    finding_evidence(corpus, visit->session);
}

const struct part work_part = {
    .operations = operations,
    .open = findings_catch_up,
    .see_hook = see_hook,
    .say = say,
    .see_step = see_step,
    .end_session = end_session,
};
