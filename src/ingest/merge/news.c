/* What perception is told of a session, and the memo that it keeps here across restarts. */
#include "parts.h"

#include "tma1/base/clock.h"
#include "tma1/base/json_writer.h"

#include <stdlib.h>

#define MEMO_KEPT_MS MS_PER_DAY
#define RECALLED_SESSIONS_MAX 64
#define RECALLED_CALLS_MAX 500

void news_add_call(struct news *news, const struct call_entry *entry)
{
    const struct call *call = &entry->call;
    bool is_main = entry->place.agent_id.len == 0 && call->purpose.len == 0;
    if (!is_main || entry->is_hidden || entry->origin.rank == RANK_COPY ||
        call_context_size(call) == 0)
        return;
    struct arena *arena = &news->records.arena;
    const struct origin origin = {
        .agent_source = arena_copy(arena, entry->origin.agent_source),
        .session_id = arena_copy(arena, entry->place.session_id),
        .time_ms = entry->origin.time_ms,
        .rank = entry->origin.rank,
    };
    records_add(&news->records, RECORD_CALL, &origin)->call = (struct call){
        .context_tokens = call_context_size(call),
        .context_window = call->context_window,
    };
}

struct session_news *news_add_session(struct news *news, const struct session *session)
{
    struct arena *arena = &news->records.arena;
    struct session_news *added = arena_alloc(arena, sizeof(*added));
    *added = (struct session_news){
        .next = news->sessions,
        .agent_source = arena_copy(arena, session->opening.agent_source),
        .session_id = arena_copy(arena, session->opening.session_id),
        .cwd = arena_copy(arena, session->opening.cwd),
        .state = session->state,
        .state_ms = session->state_ms,
        .last_ms = session->last_ms,
        .tokens = session->totals.tokens,
        .cost = session_cost(session),
    };
    news->sessions = added;
    return added;
}

void memo_encode(struct buf *body, struct str agent_source, struct str session_id, struct str memo)
{
    struct writer out = {0};
    write_open(&out, NULL, '{');
    write_text(&out, "agent_source", agent_source);
    write_text(&out, "session_id", session_id);
    write_text(&out, "memo", memo);
    write_close(&out, '}');
    buf_add_str(body, buf_str(&out.text));
    buf_release(&out.text);
}

void merger_add_memo(struct merger *merger, const struct envelope *envelope)
{
    struct arena *arena = &merger->arena;
    struct span body, agent_source, session_id, memo;
    (void)span_parse(envelope->body, &body, NULL);
    SPAN_PICK(body, {"agent_source", &agent_source}, {"session_id", &session_id}, {"memo", &memo});
    if (gate_withholds_session(merger, span_text(arena, session_id)))
        return;
    int64_t key = session_key(span_text(arena, agent_source), span_text(arena, session_id));
    LEDGER_RUN(merger->ledger, "ledger/news#put_memo", INT_ARG(key), INT_ARG(envelope->time_ms),
               TEXT_ARG(span_text(arena, memo)));
    LEDGER_RUN(merger->ledger, "ledger/news#expire_memos",
               INT_ARG(envelope->time_ms - MEMO_KEPT_MS));
}

static void recall_calls(struct ledger *ledger, struct db_arg key, struct news *news)
{
    sqlite3_stmt *query =
        LEDGER_BIND(ledger, "ledger/news#calls", key, INT_ARG(RECALLED_CALLS_MAX));
    struct call_entry entry;
    while (db_next(&ledger->db, query)) {
        if (fields_unpack(db_bytes(query, 0), &call_fields, &entry))
            news_add_call(news, &entry);
    }
}

static void recall(struct merger *merger, const struct session *session, struct news *news)
{
    struct ledger *ledger = merger->ledger;
    struct session_news *added = news_add_session(news, session);
    struct db_arg key = INT_ARG(session_key(added->agent_source, added->session_id));
    db_load_bytes(&ledger->db, LEDGER_BIND(ledger, "ledger/news#find_memo", key),
                  &news->records.arena, &added->memo);
    tools_recall(merger, LEDGER_BIND(ledger, "ledger/news#tools", key), news);
    recall_calls(ledger, key, news);
}

void merger_recall(struct merger *merger, struct str agent_source, struct str session_id,
                   struct news *news)
{
    struct ledger *ledger = merger->ledger;
    sqlite3_stmt *query =
        session_id.len > 0
            ? LEDGER_BIND(ledger, "ledger/news#named", TEXT_ARG(session_id), TEXT_ARG(agent_source))
            : LEDGER_BIND(ledger, "ledger/news#recent", INT_ARG(merger->news_since_ms),
                          INT_ARG(RECALLED_SESSIONS_MAX));
    struct ledger_rows rows = ledger_load_all(ledger, query, &merger->arena, &session_fields);
    const struct session *sessions = rows.items;
    for (size_t i = 0; i < rows.count; i++) {
        if (sessions[i].merged_into.len == 0)
            recall(merger, &sessions[i], news);
    }
    free(rows.items);
}
