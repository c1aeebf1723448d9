#include "absorb.h"

#include "parts.h"

#include <stdlib.h>

#define STEP_ROWS 2000

/* Each needs those before it: a call is placed by its session, and a session by its folder. */
enum stage {
    ABSORB_FOLDERS,
    ABSORB_OPENINGS, /* the gate learns which sessions it withholds */
    ABSORB_THREADS,  /* and which threads are theirs */
    ABSORB_CLAIMS,
    ABSORB_SESSIONS,
    ABSORB_CALLS,
    ABSORB_TOOLS,
    ABSORB_DONE,
};

static bool is_within(int64_t value, int64_t last)
{
    return value >= 0 && value <= last;
}

void absorption_release(struct absorption *absorption)
{
    map_release(&absorption->withheld, NULL);
    map_release(&absorption->withheld_times, NULL);
}

static bool screen_opening(struct merger *merger, struct absorption *absorption, const void *row)
{
    (void)absorption;
    const struct session *other = row;
    (void)gate_pass(merger, &(struct record){.kind = RECORD_ACTIVITY, .origin = other->opening});
    return true;
}

static bool screen_thread(struct merger *merger, struct absorption *absorption, const void *row)
{
    const struct session *other = row;
    const struct origin *opening = &other->opening;
    const struct origin whole = {.agent_source = opening->agent_source,
                                 .session_id = other->merged_into};
    if (other->merged_into.len > 0)
        (void)gate_pass(merger, &(struct record){.kind = RECORD_ACTIVITY,
                                                 .origin = whole,
                                                 .activity.thread_id = opening->session_id});
    if (gate_pass(merger, &(struct record){.kind = RECORD_ACTIVITY, .origin = *opening}))
        return true;
    int64_t key = session_key(opening->agent_source, opening->session_id);
    map_put(&absorption->withheld, number_key(&key), absorption);
    absorption->transfer->withheld_sessions += other->stored_ms != 0;
    return true;
}

static bool is_withheld(const struct absorption *absorption, struct str agent_source, struct str id)
{
    int64_t key = session_key(agent_source, id);
    return map_get(&absorption->withheld, number_key(&key)) != NULL;
}

static bool passes(struct merger *merger, struct absorption *absorption, struct record *record,
                   const struct placement *place)
{
    const struct origin *origin = &record->origin;
    if (is_withheld(absorption, origin->agent_source, origin->session_id))
        return false;
    if (gate_withholds_folder(merger, origin->cwd, origin->time_ms))
        map_put(&absorption->transfer->curtailed, place->session_id, absorption->transfer);
    return gate_pass(merger, record);
}

/* A fork is called after the first prompt that it copied, or after its parent. */
static bool has_withheld_title(const struct absorption *absorption, const struct session *session)
{
    return is_withheld(absorption, session->opening.agent_source, session->parent_id) ||
           (session->title_rank == TITLE_FIRST_PROMPT &&
            map_get(&absorption->withheld_times, number_key(&session->title_ms)));
}

static bool take_session(struct merger *merger, struct absorption *absorption, const void *row)
{
    const struct session *other = row;
    if (!is_within(other->state, SESSION_ENDED) || !is_within(other->opening.rank, RANK_FILE))
        return false;
    const struct origin *opening = &other->opening;
    if (is_withheld(absorption, opening->agent_source, opening->session_id))
        return true;
    struct session *session =
        merger ? session_get(merger, opening->agent_source, opening->session_id) : NULL;
    if (other->stored_ms != 0)
        TALLY(absorption->transfer->sessions, session && session->stored_ms != 0);
    if (!session)
        return true;
    struct session passed = *other;
    if (merger->gate.omits_text || has_withheld_title(absorption, other))
        passed.title = STR_EMPTY;
    session_absorb(merger, session, &passed);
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
        if (!passes(merger, absorption, &record, &entry->place))
            return true;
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
        struct record record = {.kind = RECORD_TOOL, .origin = entry->origin, .tool = *tool};
        if (!passes(merger, absorption, &record, &entry->place))
            return true;
        tool_find(merger, &entry->origin, tool->id, &ours);
        tool_merge(merger, &record);
    }
    TALLY(absorption->transfer->tool_calls, ours.id.len > 0);
    return true;
}

static const struct {
    const char *query;
    const struct fields *fields;
    bool (*take)(struct merger *merger, struct absorption *absorption, const void *row);
} stages[] = {
    [ABSORB_OPENINGS] = {"ledger/sessions#after", &session_fields, screen_opening},
    [ABSORB_THREADS] = {"ledger/sessions#after", &session_fields, screen_thread},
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

static void take_folders(struct merger *merger, struct absorption *absorption)
{
    struct db *from = &absorption->from->db;
    sqlite3_stmt *row = db_bind(from, "ledger/transfer#folders", NULL, 0);
    while (db_next(from, row))
        LEDGER_RUN(merger->ledger, "ledger/transfer#add_folder", TEXT_ARG(db_bytes(row, 0)),
                   TEXT_ARG(db_bytes(row, 1)));
}

static void take_points(struct merger *merger, struct absorption *absorption)
{
    struct db *from = &absorption->from->db;
    sqlite3_stmt *row = db_bind(from, "ledger/transfer#points", NULL, 0);
    while (db_next(from, row)) {
        int64_t session = sqlite3_column_int64(row, 1);
        if (!map_get(&absorption->withheld, number_key(&session)))
            counter_absorb(merger, session, db_bytes(row, 2), db_bytes(row, 0));
    }
}

static void note_withheld_time(const struct message_claim *claim, void *arg)
{
    struct absorption *absorption = arg;
    if (map_get(&absorption->withheld, number_key(&claim->session_key)))
        map_put(&absorption->withheld_times, number_key(&claim->time_ms), absorption);
}

/* An event's claim knows its session only by the key, which is its scope. */
static void take_claims(struct merger *merger, struct absorption *absorption)
{
    struct db *from = &absorption->from->db;
    struct map agents = {0};
    sqlite3_stmt *row = db_bind(from, "ledger/transfer#sessions", NULL, 0);
    while (db_next(from, row)) {
        int64_t key = session_key(db_bytes(row, 0), db_bytes(row, 1));
        free(map_put(&agents, number_key(&key), str_dup(db_bytes(row, 0))));
    }
    row = db_bind(from, "ledger/transfer#claims", NULL, 0);
    while (db_next(from, row)) {
        int64_t scope = sqlite3_column_int64(row, 1);
        const char *agent = map_get(&agents, number_key(&scope));
        claim_absorb(merger, row, str_of(agent), &absorption->withheld,
                     &absorption->transfer->superseded);
    }
    map_release(&agents, free);
    if (absorption->withheld.count > 0)
        message_claims_visit(absorption->from, note_withheld_time, absorption);
}

bool merger_absorb(struct merger *merger, struct absorption *absorption)
{
    if (!merger && absorption->stage < ABSORB_SESSIONS)
        absorption->stage = ABSORB_SESSIONS;
    if (absorption->stage == ABSORB_FOLDERS) {
        take_folders(merger, absorption);
    } else if (absorption->stage == ABSORB_CLAIMS) {
        take_points(merger, absorption);
        take_claims(merger, absorption);
    } else {
        take_rows(merger, absorption);
    }
    if (absorption->rowid == 0)
        absorption->stage++;
    return absorption->stage != ABSORB_DONE && !absorption->from->db.failed;
}
