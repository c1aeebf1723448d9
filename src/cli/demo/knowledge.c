#include "knowledge.h"

#include <stdlib.h>

/* Patterns of stage_json. */
static const struct {
    const char *tool;
    const char *arguments;
} calls[] = {
    {"remember",
     "{'name':'money-in-cents','kind':'constraint','description':'Amounts are whole cents, never "
     "floats','body':'Round half to even, once, at the end. See [[tax-rounding]].'}"},
    {"remember", "{'name':'tax-per-order','kind':'decision','description':'Tax is rounded once for "
                 "the whole order','body':'It matched the old invoices.'}"},
    {"remember", "{'name':'tax-rounding','kind':'decision','supersedes':'tax-per-order','"
                 "description':'Tax is rounded for each line, as the auditors ask','body':'Totals "
                 "can differ by a cent from **before March**.'}"},
    {"remember", "{'name':'seed-first','kind':'gotcha','description':'Tests pass by accident on an "
                 "empty database','body':'Run `make seed` before them.'}"},
    {"remember", "{'name':'short-subjects','kind':'convention','description':'Commit subjects are "
                 "imperative and under 60 characters','body':'The body says why.'}"},
    {"remember", "{'name':'provider-keys','kind':'stage','description':'Live keys from the payment "
                 "provider','body':'Status: blocked\\nGate: human\\n\\nAsked for on Monday.'}"},
    {"remember", "{'name':'partial-refunds','kind':'note','plan':'refunds','tags':['plan-status:"
                 "presented'],'description':'Partial refunds','body':'1. Store refunds by "
                 "line\\n2. Show them on invoices'}"},
    {"task", "{'action':'add','plan':'refunds','title':'Store refunds by line'}"},
    {"task", "{'action':'add','plan':'refunds','title':'Show refunds on invoices'}"},
    {"task", "{'action':'add','title':'Remove the old rounding helper'}"},
    {"trial",
     "{'lab':'slow-totals','title':'Cache tax rates','expected':'Half the time','actual':'The time "
     "goes to the query','outcome':'fail','metrics':{'p95_ms':410}}"},
    {"trial", "{'lab':'slow-totals','title':'Index lines by "
              "order','outcome':'pass','metrics':{'p95_ms':38}}"},
    {"observe", "{'class':'flaky-test','scope_ref':'sample/shop','observation':'The timeout test "
                "fails on a busy machine.'}"},
    {"observe", "{'class':'stale-docs','scope_ref':'sample/shop','observation':'The setup guide "
                "names a script that is gone.'}"},
    {"read", "{'ref':'tax-rounding'}"},
    {"handoff", "{'findings':'Quantities are counted now. Coupons still round "
                "twice.','mishaps':['I used a float despite money-in-cents']}"},
};

static void call_tool(struct stage *stage, const struct play *play, const char *session,
                      const char *tool, const char *arguments)
{
    struct buf body = BUF_INIT;
    stage_json(&body, "{'session_id':%s,'agent':'claude_code','cwd':%s,'arguments':", session,
               play->cwd);
    stage_json(&body, arguments);
    buf_add_char(&body, '}');
    char *target = xasprintf("/api/knowledge/tools/%s", tool);
    stage_post(stage, target, NULL, buf_str(&body));
    free(target);
    buf_release(&body);
}

void demo_send_knowledge(struct stage *stage, const struct cast *cast)
{
    const struct play *play = &cast->plays[0];
    stage_post(stage, "/api/settings", NULL, STR("{\"knowledge\":\"trials=on\"}"));
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        call_tool(stage, play, play->id, calls[i].tool, calls[i].arguments);
    /* A search that two sessions miss gives the gardener something to propose. */
    call_tool(stage, play, play->id, "recall", "{'query':'staging deploy'}");
    call_tool(stage, play, "an-earlier-session", "recall", "{'query':'staging deploy'}");
    stage_post(stage, "/api/knowledge/garden_now", NULL, STR("{}"));
}
