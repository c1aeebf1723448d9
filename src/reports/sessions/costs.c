/* Why a session cost what it did, as an audit of it tells. */
#include "parts.h"

static void add_call(struct audit *audit, struct story_call *call)
{
    audit_add_call(audit, (struct audit_call){
                              .time_ms = call->time_ms,
                              .thread = call->agent_id,
                              .purpose = call->purpose,
                              .billable = call->billable,
                              .reasoning = call->spent.reasoning,
                              .context = call->context,
                              .cost = call->spent.cost,
                              .is_priced = call->spent.unpriced_calls == 0,
                              .is_selected = true,
                              .owner = call,
                          });
}

static void add_tool(struct audit *audit, struct story_step *step)
{
    audit_add_tool(audit, (struct audit_tool){
                              .start_ms = step->time_ms,
                              .duration_ms = step->tool->duration_ms,
                              .result_bytes = step->tool->result_bytes,
                              .thread = step->agent_id,
                              .id = step->id,
                              .owner = step,
                          });
}

static bool is_dearer(const struct step_tool *a, const struct step_tool *b)
{
    if (a->carried_cost != b->carried_cost)
        return a->carried_cost > b->carried_cost;
    return a->carried_tokens > b->carried_tokens;
}

static void rank_result(struct story *story, const struct story_step *step)
{
    for (size_t i = 0; i < STORY_RANKED && step; i++) {
        const struct story_step *holder = story->dearest_results[i];
        if (!holder || is_dearer(step->tool, holder->tool)) {
            story->dearest_results[i] = step;
            step = holder;
        }
    }
}

static void take_audit(struct story *story, const struct audit *audit)
{
    for (size_t i = 0; i < audit->call_count; i++) {
        struct story_call *call = audit->calls[i].owner;
        if (audit->calls[i].lost_tokens > 0)
            call->before_miss = audit->calls[i - 1].owner;
    }
    for (size_t i = 0; i < audit->tool_count; i++) {
        const struct audit_tool *tool = &audit->tools[i];
        const struct story_step *step = tool->owner;
        if (tool->tokens == 0)
            continue;
        step->tool->carried_tokens = tool->tokens;
        step->tool->carried_calls = tool->next->later_calls;
        step->tool->carried_cost = audit_carried_cost(tool->next, tool->tokens);
        rank_result(story, step);
    }
}

void story_explain_costs(struct story *story, const struct prices *prices)
{
    struct audit audit = {0};
    for (size_t i = 0; i < story->call_count; i++) {
        struct story_call *call = &story->calls[i];
        cost_split(prices, call->billable, call->spent.cost, call->costs);
        for (size_t kind = 0; kind < COST_KIND_COUNT; kind++)
            story->costs[kind] += call->costs[kind];
        if (call->spent.calls > 0)
            add_call(&audit, call);
    }
    for (size_t i = 0; i < story->step_count; i++) {
        if (story->steps[i]->type == STEP_TOOL)
            add_tool(&audit, story->steps[i]);
    }
    audit_follow(&audit, prices);
    take_audit(story, &audit);
    audit_release(&audit);
}
