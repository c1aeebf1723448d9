#include "absorb.h"

#include "parts.h"

#include <stdlib.h>

#define STEP_ROWS 2000

/* Each needs those before it: a call is placed by its session, and a session by its folder. */
enum stage {
    ABSORB_CONTEXT,
    ABSORB_SESSIONS,
    ABSORB_CALLS,
    ABSORB_TOOLS,
    ABSORB_DONE,
};

static bool is_within(int64_t value, int64_t last)
{
    return value >= 0 && value <= last;
}

static bool take_session(struct merger *merger, struct absorption *absorption, const void *row)
{
    const struct session *other = row;
    if (!is_within(other->state, SESSION_ENDED) || !is_within(other->opening.rank, RANK_FILE))
        return false;
    const struct origin *opening = &other->opening;
    struct session *session =
        merger ? session_get(merger, opening->agent_source, opening->session_id) : NULL;
    if (other->stored_ms != 0)
        TALLY(absorption->transfer->sessions, session && session->stored_ms != 0);
    if (session)
        session_absorb(merger, session, other);
    return true;
}

static bool take_call(struct merger *merger, struct absorption *absorption, const void *row)
{
    const struct call_entry *entry = row;
    const struct call *call = &entry->call;
    if (!is_within(call->status, CALL_ADJUSTMENT) || !is_within(entry->origin.rank, RANK_FILE))
        return false;
    /* It is worked out again from the counters. */
    if (call->status == CALL_ADJUSTMENT)
        return true;
    bool is_known = merger && LEDGER_RUN(merger->ledger, "ledger/calls#find", TEXT_ARG(call->id),
                                         TEXT_ARG(entry->origin.agent_source));
    if (merger) {
        struct record record = {.kind = RECORD_CALL, .origin = entry->origin, .call = *call};
        record.call.standing = standing_in(absorption->from, &record);
        if (str_equal(call->id, call->request_id))
            record.call.id = STR_EMPTY;
        if (standing_admits(merger, &record))
            call_merge(merger, &record, !entry->is_in_messages);
        else
            is_known = true;
    }
    if (!entry->is_hidden && call->status >= CALL_OK)
        TALLY(absorption->transfer->calls, is_known);
    return true;
}

static bool take_tool(struct merger *merger, struct absorption *absorption, const void *row)
{
    const struct tool_entry *entry = row;
    const struct tool *tool = &entry->tool;
    if (!is_within(tool->kind, TOOL_MCP) || !is_within(tool->outcome, OUTCOME_DENIED) ||
        !is_within(tool->verdict, VERDICT_COUNT - 1) || !is_within(entry->origin.rank, RANK_FILE))
        return false;
    struct tool ours = {0};
    if (merger) {
        tool_find(merger, &entry->origin, tool->id, &ours);
        tool_merge(merger,
                   &(struct record){.kind = RECORD_TOOL, .origin = entry->origin, .tool = *tool});
    }
    TALLY(absorption->transfer->tool_calls, ours.id.len > 0);
    return true;
}

static const struct {
    const char *query;
    const struct fields *fields;
    bool (*take)(struct merger *merger, struct absorption *absorption, const void *row);
} stages[] = {
    [ABSORB_SESSIONS] = {"ledger/sessions#after", &session_fields, take_session},
    [ABSORB_CALLS] = {"ledger/calls#after", &call_fields, take_call},
    [ABSORB_TOOLS] = {"ledger/tools#after", &tool_fields, take_tool},
};

static void take_rows(struct merger *merger, struct absorption *absorption)
{
    struct ledger *from = absorption->from;
    const struct fields *fields = stages[absorption->stage].fields;
    struct arena own = {0};
    sqlite3_stmt *query = LEDGER_BIND(from, stages[absorption->stage].query,
                                      INT_ARG(absorption->rowid), INT_ARG(STEP_ROWS));
    struct ledger_rows rows = ledger_load_all(from, query, merger ? &merger->arena : &own, fields);
    for (size_t i = 0; i < rows.count && !from->db.failed; i++) {
        const char *row = (const char *)rows.items + i * fields->row_size;
        if (!stages[absorption->stage].take(merger, absorption, row))
            db_fail(&from->db, "a row is damaged");
    }
    absorption->rowid = rows.last_rowid;
    free(rows.items);
    arena_release(&own);
}

static void take_context(struct merger *merger, struct absorption *absorption)
{
    struct db *from = &absorption->from->db;
    sqlite3_stmt *row = db_bind(from, "ledger/transfer#folders", NULL, 0);
    while (db_next(from, row))
        LEDGER_RUN(merger->ledger, "ledger/transfer#add_folder", TEXT_ARG(db_bytes(row, 0)),
                   TEXT_ARG(db_bytes(row, 1)));
    row = db_bind(from, "ledger/transfer#points", NULL, 0);
    while (db_next(from, row))
        counter_absorb(merger, sqlite3_column_int64(row, 1), db_bytes(row, 2), db_bytes(row, 0));
}

/* An event's claim knows its session only by the key, which is its scope. */
static void take_claims(struct merger *merger, struct absorption *absorption)
{
    struct db *from = &absorption->from->db;
    struct map agents = {0};
    sqlite3_stmt *row = db_bind(from, "ledger/transfer#sessions", NULL, 0);
    while (db_next(from, row)) {
        int64_t key = session_key(db_bytes(row, 0), db_bytes(row, 1));
        free(map_put(&agents, (struct str){(const char *)&key, sizeof(key)},
                     str_dup(db_bytes(row, 0))));
    }
    row = db_bind(from, "ledger/transfer#claims", NULL, 0);
    while (db_next(from, row)) {
        int64_t scope = sqlite3_column_int64(row, 1);
        const char *agent = map_get(&agents, (struct str){(const char *)&scope, sizeof(scope)});
        claim_absorb(merger, row, str_of(agent), &absorption->transfer->superseded);
    }
    map_release(&agents, free);
}

bool merger_absorb(struct merger *merger, struct absorption *absorption)
{
    if (absorption->stage != ABSORB_CONTEXT) {
        take_rows(merger, absorption);
    } else if (merger) {
        take_context(merger, absorption);
        take_claims(merger, absorption);
    }
    if (absorption->rowid == 0)
        absorption->stage++;
    return absorption->stage != ABSORB_DONE && !absorption->from->db.failed;
}
