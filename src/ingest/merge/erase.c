/* Takes sessions out of the ledger, and notes what must not come back through a fork's file. */
#include "parts.h"

#include "tma1/ingest/forget.h"

#include <stdlib.h>
#include <string.h>

struct erasure {
    struct merger *merger;
    struct map ids;   /* to the session, or to the erasure for one that the ledger lacks */
    struct map keys;  /* session_key of each */
    struct map times; /* of their messages */
};

static void bury(struct merger *merger, struct str id)
{
    if (id.len > 0 && !tool_id_is_numbered(id))
        forgotten_add(&merger->gate.forgotten, FORGOTTEN_ITEM, hash_bytes(id), 0);
}

static void erase_work(struct merger *merger, const struct origin *opening, int64_t key)
{
    struct ledger *ledger = merger->ledger;
    sqlite3_stmt *query = LEDGER_BIND(ledger, "ledger/calls#of_session", INT_ARG(key));
    struct call_entry call;
    while (db_next(&ledger->db, query) && fields_unpack(db_bytes(query, 0), &call_fields, &call)) {
        bury(merger, call.call.id);
        bury(merger, call.call.request_id);
        if (!call.is_hidden)
            usage_account(merger, &call, -1, false);
        LEDGER_RUN(ledger, "ledger/privacy#delete_request", TEXT_ARG(call.call.request_id),
                   TEXT_ARG(opening->agent_source));
    }
    db_finish(query);
    query = LEDGER_BIND(ledger, "ledger/tools#of_session", INT_ARG(key));
    struct tool_entry tool;
    while (db_next(&ledger->db, query)) {
        if (fields_unpack(db_bytes(query, 0), &tool_fields, &tool))
            bury(merger, tool.tool.id);
    }
    /* Saving it then makes no row, and no adjustment. */
    *session_get(merger, opening->agent_source, opening->session_id) =
        (struct session){.opening = *opening};
}

static void bury_message(const struct message_claim *claim, void *arg)
{
    struct erasure *erasure = arg;
    if (!map_get(&erasure->keys, number_key(&claim->session_key)))
        return;
    forgotten_add(&erasure->merger->gate.forgotten, FORGOTTEN_ITEM, claim->id_hash, 0);
    map_put(&erasure->times, number_key(&claim->time_ms), erasure);
}

/* A fork is called after the first prompt that it copied, or after its parent. */
static void clear_copied_title(struct erasure *erasure, const struct session *session)
{
    const struct session *parent = map_get(&erasure->ids, session->parent_id);
    bool is_parents =
        parent && (void *)parent != erasure && str_equal(parent->title, session->title);
    bool is_prompt = session->title_rank == TITLE_FIRST_PROMPT &&
                     map_get(&erasure->times, number_key(&session->title_ms));
    if (!is_parents && !is_prompt)
        return;
    const struct origin *opening = &session->opening;
    struct session *fork = session_get(erasure->merger, opening->agent_source, opening->session_id);
    fork->title = STR_EMPTY;
    fork->title_rank = TITLE_STAND_IN;
    fork->title_ms = 0;
}

static void erase_sessions(struct erasure *erasure)
{
    struct merger *merger = erasure->merger;
    struct ledger_rows rows = sessions_load_all(merger);
    struct session *sessions = rows.items;
    for (size_t i = 0; i < rows.count; i++) {
        const struct origin *opening = &sessions[i].opening;
        int64_t key = session_key(opening->agent_source, opening->session_id);
        if (!map_get(&erasure->ids, opening->session_id))
            continue;
        map_put(&erasure->ids, opening->session_id, &sessions[i]);
        map_put(&erasure->keys, number_key(&key), erasure);
        erase_work(merger, opening, key);
    }
    /* A team's server keeps what it was sent, and so keeps it whole. */
    struct rows *team = merger->rows.team;
    merger->rows.team = NULL;
    usage_flush(merger);
    merger->rows.team = team;

    message_claims_visit(merger->ledger, bury_message, erasure);
    for (size_t i = 0; i < rows.count; i++) {
        if (!map_get(&erasure->ids, sessions[i].opening.session_id))
            clear_copied_title(erasure, &sessions[i]);
    }
    free(rows.items);
    merger_flush(merger);
}

static void delete_rows(struct erasure *erasure)
{
    static const char *const by_key[] = {
        "ledger/privacy#delete_calls",  "ledger/privacy#delete_tools", "ledger/privacy#delete_memo",
        "ledger/privacy#delete_claims", "ledger/calls#delete_points",
    };
    struct ledger *ledger = erasure->merger->ledger;
    struct str name;
    for (size_t cursor = 0; map_next(&erasure->keys, &cursor, &name);) {
        int64_t key;
        memcpy(&key, name.ptr, sizeof(key));
        for (size_t i = 0; i < COUNT_OF(by_key); i++)
            LEDGER_RUN(ledger, by_key[i], INT_ARG(key));
    }
    for (size_t cursor = 0; map_next(&erasure->ids, &cursor, &name);)
        LEDGER_RUN(ledger, "ledger/privacy#delete_session", TEXT_ARG(name));
}

void merger_erase(struct merger *merger, const struct forget_order *order)
{
    struct erasure erasure = {merger};
    struct forgotten *forgotten = &merger->gate.forgotten;
    struct str name;
    for (struct str rest = buf_str(&order->sessions); str_split(&rest, '\0', &name);) {
        map_put(&erasure.ids, name, &erasure);
        forgotten_add(forgotten, FORGOTTEN_SESSION, hash_bytes(name), 0);
    }
    erase_sessions(&erasure);
    delete_rows(&erasure);
    for (struct str rest = buf_str(&order->folders); str_split(&rest, '\0', &name);) {
        forgotten_add(forgotten, FORGOTTEN_FOLDER, hash_bytes(name), order->time_ms);
        LEDGER_RUN(merger->ledger, "ledger/privacy#delete_folders", TEXT_ARG(name));
    }
    map_release(&erasure.ids, NULL);
    map_release(&erasure.keys, NULL);
    map_release(&erasure.times, NULL);
}
