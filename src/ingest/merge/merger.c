#include "parts.h"

#include <stdlib.h>

#define SWEEP_STEP_ROWS 2000

enum sweep_stage {
    SWEEP_CALLS,
    SWEEP_TOOLS,
    SWEEP_SESSIONS,
    SWEEP_DONE,
};

void merger_add(struct merger *merger, const struct records *records, bool numbers_only)
{
    for (const struct record *given = records->first; given; given = given->next) {
        struct record passed = *given;
        const struct record *record = &passed;
        if (!gate_pass(merger, &passed))
            continue;
        if (record->kind == RECORD_CALL && !standing_admits(merger, record))
            continue;
        session_note(merger, record);
        switch (record->kind) {
        case RECORD_ACTIVITY:
            break;
        case RECORD_CALL:
            call_merge(merger, record, numbers_only);
            break;
        case RECORD_TOOL:
            tool_merge(merger, record);
            break;
        case RECORD_MESSAGE:
            message_merge(merger, record);
            break;
        case RECORD_EVENT:
            event_merge(merger, record);
            break;
        case RECORD_LIMIT:
            limit_merge(merger, record);
            break;
        case RECORD_COUNTER:
            counter_merge(merger, record);
            break;
        }
    }
}

void merger_flush(struct merger *merger)
{
    calls_flush(merger);
    tools_flush(merger);
    matching_flush(merger);
    sessions_flush(merger);
    usage_flush(merger);
    rows_flush(&merger->rows, merger->outbox);
    map_release(&merger->projects, NULL);
    gate_end_transaction(&merger->gate);
    arena_release(&merger->held_call_arena);
    arena_release(&merger->arena);
}

static int64_t resend_sessions(struct merger *merger, sqlite3_stmt *query)
{
    struct ledger_rows rows =
        ledger_load_all(merger->ledger, query, &merger->arena, &session_fields);
    const struct session *sessions = rows.items;
    for (size_t i = 0; i < rows.count; i++) {
        const struct origin *opening = &sessions[i].opening;
        session_get(merger, opening->agent_source, opening->session_id)->resend = true;
    }
    free(rows.items);
    return rows.last_rowid;
}

bool merger_sweep(struct merger *merger, struct sweep *sweep)
{
    static const char *const queries[] = {
        [SWEEP_CALLS] = "ledger/calls#after",
        [SWEEP_TOOLS] = "ledger/tools#after",
        [SWEEP_SESSIONS] = "ledger/sessions#after",
    };
    sqlite3_stmt *query = LEDGER_BIND(merger->ledger, queries[sweep->stage], INT_ARG(sweep->rowid),
                                      INT_ARG(SWEEP_STEP_ROWS));
    if (sweep->stage == SWEEP_CALLS)
        sweep->rowid = calls_refresh(merger, query, sweep->resend);
    else if (sweep->stage == SWEEP_TOOLS)
        sweep->rowid = tools_refresh(merger, query, true);
    else
        sweep->rowid = resend_sessions(merger, query);
    if (sweep->rowid == 0)
        sweep->stage = sweep->resend ? sweep->stage + 1 : SWEEP_DONE;
    return sweep->stage != SWEEP_DONE;
}

bool merger_expire(struct merger *merger)
{
    struct ledger *ledger = merger->ledger;
    struct db_arg before = INT_ARG(merger->text_since_ms);
    tools_refresh(merger,
                  LEDGER_BIND(ledger, "ledger/tools#expired", before, INT_ARG(SWEEP_STEP_ROWS)),
                  false);
    if (LEDGER_RUN(ledger, "ledger/tools#expired", before, INT_ARG(1)))
        return true;
    LEDGER_RUN(ledger, "ledger/claims#expire", before);
    outbox_expire_refused(merger->outbox, merger->text_since_ms);
    return false;
}
