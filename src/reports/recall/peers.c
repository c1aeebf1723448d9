/* What other agents did: the sessions in scope, each agent's newest, and then each one's details,
 * which are read apart so that one failure leaves the others. */
#include "parts.h"

#include "tma1/base/clock.h"
#include "tma1/base/map.h"
#include "tma1/store/sql.h"

#include <stdlib.h>

#define RECENT_TOOLS 5
#define FILES_MAX 30
/* Calls name the same files in different company, so more lists are read than files are shown. */
#define FILE_LISTS_MAX 200

enum {
    FACTS,
    TOOLS,
    FILES,
    MESSAGES,
    DETAILS
};

struct peer {
    struct peers *peers;
    struct session_facts facts;
    int64_t active_ms;
    struct str bodies[DETAILS];
    struct str failure;
};

struct peers {
    struct recall recall;
    struct peers_query query;
    struct message_page page;
    struct peer *list; /* newest first */
    size_t count;
    size_t capacity;
    size_t unanswered;
};

static void write_tools(struct writer *out, struct str body)
{
    struct span_cursor rows = result_rows(body), ahead = rows;
    if (!result_next_row(&ahead, NULL, 0))
        return;
    struct span name;
    write_open(out, "recent_tool_names", '[');
    while (result_next_row(&rows, &name, 1))
        write_span(out, NULL, name);
    write_close(out, ']');
}

static void write_files(struct arena *arena, struct writer *out, struct str body)
{
    struct map seen = {0};
    struct span cell, list, path;
    for (struct span_cursor rows = result_rows(body); result_next_row(&rows, &cell, 1);) {
        if (span_parse(span_text(arena, cell), &list, NULL) < 0)
            continue;
        struct span_cursor paths = span_elements(list);
        while (seen.count < FILES_MAX && span_next_element(&paths, &path)) {
            if (map_put(&seen, span_raw(path), out))
                continue;
            if (seen.count == 1)
                write_open(out, "files_touched", '[');
            write_span(out, NULL, path);
        }
    }
    if (seen.count > 0)
        write_close(out, ']');
    map_release(&seen, NULL);
}

static bool is_callers_here(const struct peer *peer)
{
    const struct peers_query *query = &peer->peers->query;
    return query->cwd.len > 0 && str_is(peer->facts.agent_source, query->caller) &&
           str_equal(peer->facts.cwd, query->cwd);
}

static void write_peer(struct writer *out, const struct peer *peer, bool is_latest_for_cwd)
{
    struct peers *peers = peer->peers;
    const struct session_facts *facts = &peer->facts;
    write_open(out, NULL, '{');
    write_text(out, "session_id", facts->id);
    write_text(out, "agent_source", facts->agent_source);
    write_text_if_any(out, "title", facts->title);
    write_time(out, "started_at", facts->started_ms);
    recall_write_activity(out, peer->active_ms, peers->query.scope.now_ms);
    write_int(out, "duration_minutes", (peer->active_ms - facts->started_ms) / MS_PER_MINUTE);
    write_int(out, "tool_call_count", facts->tool_calls);
    write_int(out, "tokens_input", facts->input_tokens);
    write_int(out, "tokens_output", facts->output_tokens);
    write_text_if_any(out, "cwd", facts->cwd);
    recall_write_messages(out, &peers->page, peer->bodies[MESSAGES]);
    write_tools(out, peer->bodies[TOOLS]);
    write_files(&peers->recall.arena, out, peer->bodies[FILES]);
    if (is_latest_for_cwd)
        write_bool(out, "is_latest_for_cwd", true);
    write_close(out, '}');
}

/* Returns how many it wrote, and sets the first. */
static int64_t write_sessions(struct writer *out, const struct peers *peers,
                              const struct peer **newest)
{
    int64_t count = 0;
    bool has_marked = false;
    write_open(out, "sessions", '[');
    for (size_t i = 0; i < peers->count; i++) {
        const struct peer *peer = &peers->list[i];
        if (peer->failure.len > 0)
            continue;
        if (count++ == 0)
            *newest = peer;
        write_peer(out, peer, !has_marked && is_callers_here(peer));
        has_marked = has_marked || is_callers_here(peer);
    }
    write_close(out, ']');
    return count;
}

static void write_failures(struct writer *out, const struct peers *peers)
{
    struct map agents = {0};
    write_open(out, "partial_failures", '{');
    for (size_t i = 0; i < peers->count; i++) {
        const struct peer *peer = &peers->list[i];
        if (peer->failure.len > 0 && !map_put(&agents, peer->facts.agent_source, out))
            write_text(out, peer->facts.agent_source.ptr, peer->failure);
    }
    write_close(out, '}');
    map_release(&agents, NULL);
}

static void finish(struct peers *peers, const struct error *failure)
{
    const struct recall_scope *scope = &peers->query.scope;
    const struct peer *newest = NULL;
    struct writer out = {0};
    write_open(&out, NULL, '{');
    write_text(&out, "project", str_or(scope->project, STR("*")));
    write_text(&out, "agent_filter", str_of(scope->agent_source));
    int64_t count = write_sessions(&out, peers, &newest);
    write_int(&out, "count", count);
    if (newest) {
        write_open(&out, "most_recent_session", '{');
        write_text(&out, "agent_source", newest->facts.agent_source);
        write_text(&out, "session_id", newest->facts.id);
        write_time(&out, "last_activity", newest->active_ms);
        recall_write_ago(&out, "last_activity_ago", newest->active_ms, scope->now_ms);
        write_close(&out, '}');
    }
    if (count < (int64_t)peers->count)
        write_failures(&out, peers);
    if (peers->count == 0)
        write_text(&out, "note",
                   STR("no such session in that time; try a larger since_min or project \"*\""));
    write_close(&out, '}');
    recall_answer(&peers->recall, &out, failure);
    free(peers->list);
    free(peers);
}

static void on_details(const struct str bodies[], const struct error *failure, void *arg)
{
    struct peer *peer = arg;
    struct peers *peers = peer->peers;
    struct arena *arena = &peers->recall.arena;
    if (failure) {
        peer->failure = arena_copy(arena, str_of(failure->message));
    } else {
        for (size_t i = 0; i < DETAILS; i++)
            peer->bodies[i] = arena_copy(arena, bodies[i]);
        recall_find_facts(arena, bodies[FACTS], &peer->facts);
    }
    if (--peers->unanswered == 0)
        finish(peers, NULL);
}

static void ask_for_details(struct peer *peer)
{
    struct peers *peers = peer->peers;
    struct str id = peer->facts.id;
    struct buf ids = BUF_INIT, statements[DETAILS] = {0};
    sql_add_to_list(&ids, id);
    recall_add_facts_query(&statements[FACTS], buf_str(&ids));
    buf_release(&ids);
    SQL_RENDER(&statements[TOOLS], "reports/peers#tools", SQL_ARG_TEXT("session", id),
               SQL_ARG_INT("limit", RECENT_TOOLS));
    SQL_RENDER(&statements[FILES], "reports/peers#files", SQL_ARG_TEXT("session", id),
               SQL_ARG_INT("limit", FILE_LISTS_MAX));
    if (peers->page.limit > 0)
        recall_add_messages_query(&statements[MESSAGES], id, &peers->page);
    recall_read(&peers->recall, statements, DETAILS, on_details, peer);
}

static void on_newest(const struct str bodies[], const struct error *failure, void *arg)
{
    enum {
        AGENT,
        ID,
        ACTIVE,
        COLUMNS
    };
    struct peers *peers = arg;
    struct arena *arena = &peers->recall.arena;
    struct span cells[COLUMNS];
    struct span_cursor rows = result_rows(failure ? STR_EMPTY : bodies[0]);
    while (result_next_row(&rows, cells, COLUMNS)) {
        int64_t active_ms = span_int_or(cells[ACTIVE], 0);
        peers->list = xgrow(peers->list, &peers->capacity, peers->count + 1, sizeof(*peers->list));
        peers->list[peers->count++] = (struct peer){
            .peers = peers,
            .facts.id = span_text(arena, cells[ID]),
            .facts.agent_source = span_text(arena, cells[AGENT]),
            .facts.started_ms = active_ms,
            .active_ms = active_ms,
        };
    }
    peers->unanswered = peers->count;
    for (size_t i = 0; i < peers->count; i++)
        ask_for_details(&peers->list[i]);
    if (peers->count == 0)
        finish(peers, failure);
}

static void on_scope(const struct str bodies[], const struct error *failure, void *arg)
{
    struct peers *peers = arg;
    const struct peers_query *query = &peers->query;
    struct narrowing narrowing = {.is_empty = true};
    if (!failure)
        narrowing = recall_narrow(&peers->recall.arena, &query->scope, bodies[0]);
    if (narrowing.is_empty) {
        finish(peers, failure);
        return;
    }
    const char *left_out = query->scope.agent_source[0] == '\0' ? query->caller : "";
    struct buf sql = BUF_INIT;
    SQL_RENDER(&sql, "reports/peers#newest", SQL_ARG_INT("since", recall_since_ms(&query->scope)),
               SQL_ARG_TEXT("host", query->host), SQL_ARG_TEXT("user", query->user),
               SQL_ARG_FRAGMENT("conditions", narrowing.conditions),
               SQL_ARG_TEXT("left_out", str_of(left_out)), SQL_ARG_INT("limit", query->limit));
    recall_read(&peers->recall, &sql, 1, on_newest, peers);
}

void recall_peers(struct store *store, const struct peers_query *query, recall_done done, void *arg)
{
    struct peers *peers = xmalloc(sizeof(*peers));
    *peers = (struct peers){
        .recall = {.store = store, .done = done, .arg = arg},
        .query = *query,
        .page = {.type = "", .limit = query->message_limit, .chars = query->message_chars},
    };
    struct arena *arena = &peers->recall.arena;
    peers->query.scope.project = arena_copy(arena, query->scope.project);
    peers->query.host = arena_copy(arena, query->host);
    peers->query.user = arena_copy(arena, query->user);
    peers->query.cwd = arena_copy(arena, query->cwd);
    struct buf sql = BUF_INIT;
    recall_add_scope_query(&sql, &query->scope);
    recall_read(&peers->recall, &sql, 1, on_scope, peers);
}
