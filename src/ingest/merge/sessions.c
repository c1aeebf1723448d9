/* Sessions: what every record says about its session, and the row that results. */
#include "parts.h"

#include "tma1/base/fs.h"

#include <stdlib.h>

#define THREAD_DEPTH_MAX 32

static const struct field session_table[] = {
    ORIGIN_FIELDS(struct session, opening),
    FIELD(struct session, merged_into, KEPT),
    FIELD(struct session, parent_id, KEPT),
    FIELD(struct session, title, KEPT),
    FIELD(struct session, title_rank, KEPT),
    FIELD(struct session, title_ms, KEPT),
    FIELD(struct session, branch, KEPT),
    FIELD(struct session, branch_ms, KEPT),
    FIELD(struct session, state, KEPT),
    FIELD(struct session, state_ms, KEPT),
    FIELD(struct session, first_ms, KEPT),
    FIELD(struct session, last_ms, KEPT),
    FIELD(struct session, seen_firsthand, KEPT),
    TOTALS_FIELDS(struct session, totals),
    FIELD(struct session, failed_calls, KEPT),
    FIELD(struct session, tool_calls, KEPT),
    FIELD(struct session, failed_tool_calls, KEPT),
    FIELD(struct session, has_counters, KEPT),
    FIELD(struct session, itemises_calls, KEPT),
    FIELD(struct session, stored_ms, KEPT),
    FIELD(struct session, has_filed, KEPT),
    FIELD(struct session, totalled_ms, KEPT),
};

const struct fields session_fields = FIELDS_OF(struct session, session_table);

struct cached_session {
    struct session session;
    struct session as_loaded;
};

static struct hash identity_of(struct str agent_source, struct str id)
{
    struct hash hash = {0};
    hash_add(&hash, agent_source);
    hash_add(&hash, id);
    return hash;
}

int64_t session_key(struct str agent_source, struct str id)
{
    return (int64_t)identity_of(agent_source, id).low;
}

static struct session *find_or_load(struct merger *merger, struct str agent_source, struct str id)
{
    struct hash identity = identity_of(agent_source, id);
    struct str key = STR_BYTES_OF(identity);
    struct cached_session *cached = map_get(&merger->sessions, key);
    if (cached)
        return &cached->session;
    cached = arena_alloc(&merger->arena, sizeof(*cached));
    ledger_load(
        merger->ledger,
        LEDGER_BIND(merger->ledger, "ledger/sessions#find", TEXT_ARG(id), TEXT_ARG(agent_source)),
        &merger->arena, &session_fields, &cached->session);
    cached->session.opening.agent_source = arena_copy(&merger->arena, agent_source);
    cached->session.opening.session_id = arena_copy(&merger->arena, id);
    cached->session.key = (int64_t)identity.low;
    cached->as_loaded = cached->session;
    map_put(&merger->sessions, key, cached);
    return &cached->session;
}

struct session *session_get(struct merger *merger, struct str agent_source, struct str id)
{
    const struct session *last = merger->last_session;
    if (!last || !str_equal(last->opening.session_id, id) ||
        !str_equal(last->opening.agent_source, agent_source))
        merger->last_session = find_or_load(merger, agent_source, id);
    return merger->last_session;
}

struct session *session_of(struct merger *merger, const struct origin *origin)
{
    struct session *session = session_get(merger, origin->agent_source, origin->session_id);
    for (int depth = 0; session->merged_into.len > 0 && depth < THREAD_DEPTH_MAX; depth++)
        session = session_get(merger, origin->agent_source, session->merged_into);
    return session;
}

static void note_time(struct session *session, int64_t time_ms, bool firsthand)
{
    if (time_ms == 0 || (!firsthand && session->seen_firsthand))
        return;
    if (firsthand && !session->seen_firsthand) {
        session->seen_firsthand = true;
        session->first_ms = 0;
        session->last_ms = 0;
    }
    if (session->first_ms == 0 || time_ms < session->first_ms)
        session->first_ms = time_ms;
    if (time_ms > session->last_ms)
        session->last_ms = time_ms;
}

static void note_folder(struct merger *merger, struct session *session, const struct origin *origin)
{
    struct origin *opening = &session->opening;
    if (origin->cwd.len == 0 || (opening->cwd.len > 0 && origin_compare(origin, opening) >= 0))
        return;
    if (!str_equal(origin->cwd, opening->cwd) || !str_equal(origin->branch, opening->branch)) {
        opening->cwd = arena_copy(&merger->arena, origin->cwd);
        opening->branch = arena_copy(&merger->arena, origin->branch);
        session->has_moved |= session->has_filed != 0;
    }
    opening->rank = origin->rank;
    opening->time_ms = origin->time_ms;
    opening->file_created_ms = origin->file_created_ms;
}

static void note_branch(struct merger *merger, struct session *session, const struct origin *origin)
{
    bool is_own = origin->rank != RANK_COPY && origin->agent_id.len == 0;
    if (!is_own || origin->branch.len == 0 || origin->time_ms < session->branch_ms)
        return;
    if (!str_equal(origin->branch, session->branch))
        session->branch = arena_copy(&merger->arena, origin->branch);
    session->branch_ms = origin->time_ms;
}

/* The first prompt is the earliest; any other title is the latest of its rank. */
static void note_title(struct merger *merger, struct session *session,
                       const struct activity *activity, int64_t time_ms)
{
    if (activity->title.len == 0 || activity->title_rank < session->title_rank)
        return;
    bool is_prompt =
        activity->title_rank == TITLE_FIRST_PROMPT || activity->title_rank == TITLE_HOOKED_PROMPT;
    bool is_timelier = is_prompt ? time_ms < session->title_ms : time_ms >= session->title_ms;
    if (activity->title_rank == session->title_rank && !is_timelier)
        return;
    session->title = arena_copy(&merger->arena, activity->title);
    session->title_rank = activity->title_rank;
    session->title_ms = time_ms;
}

static void adopt_thread(struct merger *merger, struct session *session, struct str thread_id)
{
    struct session *thread = session_get(merger, session->opening.agent_source, thread_id);
    if (thread == session || thread->merged_into.len > 0)
        return;
    thread->merged_into = session->opening.session_id;
    thread->has_moved |= thread->has_filed != 0;
    note_time(session, thread->first_ms, thread->seen_firsthand);
    note_time(session, thread->last_ms, thread->seen_firsthand);
}

static void note_activity(struct merger *merger, struct session *session,
                          const struct record *record)
{
    const struct activity *activity = &record->activity;
    int64_t time_ms = record->origin.time_ms;
    if (activity->thread_id.len > 0)
        adopt_thread(merger, session, activity->thread_id);
    /* A fork of a fork repeats its grandparent's lines first, so the last one named is nearest. */
    if (activity->parent_id.len > 0 && !str_equal(activity->parent_id, session->parent_id))
        session->parent_id = arena_copy(&merger->arena, activity->parent_id);
    note_title(merger, session, activity, time_ms);
    bool is_later = time_ms > session->state_ms ||
                    (time_ms == session->state_ms && activity->state > session->state);
    if (activity->state != 0 && record->origin.rank != RANK_COPY && is_later) {
        session->state = activity->state;
        session->state_ms = time_ms;
    }
}

void session_note(struct merger *merger, const struct record *record)
{
    const struct origin *origin = &record->origin;
    struct session *session = session_of(merger, origin);
    /* A counter goes on being exported while its session does nothing. */
    bool firsthand = origin->rank != RANK_COPY && record->kind != RECORD_COUNTER;
    note_time(session, origin->time_ms, firsthand);
    note_folder(merger, session, origin);
    note_branch(merger, session, origin);
    if (record->kind == RECORD_ACTIVITY)
        note_activity(merger, session, record);
    if (record->kind == RECORD_CALL && origin->rank == RANK_OTLP)
        session->itemises_calls = true;
}

void session_absorb(struct merger *merger, struct session *session, const struct session *other)
{
    struct record record = {.origin.time_ms = other->state_ms};
    note_time(session, other->first_ms, other->seen_firsthand);
    note_time(session, other->last_ms, other->seen_firsthand);
    note_folder(merger, session, &other->opening);
    note_branch(merger, session,
                &(struct origin){.branch = other->branch, .time_ms = other->branch_ms});
    note_title(merger, session,
               &(struct activity){.title = other->title, .title_rank = other->title_rank},
               other->title_ms);
    record.activity = (struct activity){.parent_id = other->parent_id, .state = other->state};
    note_activity(merger, session, &record);
    if (other->merged_into.len > 0) {
        const struct origin whole = {.agent_source = other->opening.agent_source,
                                     .session_id = other->merged_into};
        adopt_thread(merger, session_of(merger, &whole), session->opening.session_id);
    }
    if (other->totalled_ms > session->totalled_ms) {
        session->totalled_ms = other->totalled_ms;
        session->has_moved |= session->totals.uncounted_calls > 0;
    }
    session->has_counters |= other->has_counters;
    session->itemises_calls |= other->itemises_calls;
}

struct placement session_place(struct merger *merger, const struct origin *origin)
{
    struct session *session = session_of(merger, origin);
    const struct origin *opening = &session->opening;
    bool is_thread = !str_equal(origin->session_id, opening->session_id);
    session->has_filed = true;
    return (struct placement){
        .session_id = opening->session_id,
        .agent_id = str_or(origin->agent_id, is_thread ? origin->session_id : STR_EMPTY),
        .project_root = project_root(merger, origin->cwd, opening->cwd),
        .branch =
            origin->rank == RANK_FILE ? origin->branch : str_or(origin->branch, opening->branch),
    };
}

struct maybe session_cost(const struct session *session)
{
    const struct totals *totals = &session->totals;
    return (struct maybe){totals->cost > 0 || totals->unpriced_calls == 0, totals->cost};
}

static struct sql_arg sum_arg(const char *name, const struct totals *totals, int64_t sum)
{
    bool is_known = sum > 0 || totals->calls == 0 || totals->uncounted_calls < totals->calls;
    return maybe_arg(name, SQL_INT, (struct maybe){is_known, sum});
}

static void put_row(struct merger *merger, const struct session *session)
{
    static const char *const states[] = {
        [0] = "idle",
        [SESSION_RUNNING] = "running",
        [SESSION_WAITING] = "waiting",
        [SESSION_IDLE] = "idle",
        [SESSION_ENDED] = "ended",
    };
    const struct origin *opening = &session->opening;
    const struct totals *totals = &session->totals;
    struct str root = project_root(merger, opening->cwd, opening->cwd);
    ROWS_PUT(&merger->rows, TABLE_SESSIONS, SQL_ARG_INT("ts", session->first_ms),
             SQL_ARG_TEXT("agent_source", opening->agent_source),
             SQL_ARG_TEXT("session_id", opening->session_id),
             text_or_null("parent_session_id", session->parent_id),
             text_or_null("title", session->title), text_or_null("cwd", opening->cwd),
             text_or_null("project", path_base(root)), text_or_null("project_root", root),
             text_or_null("branch", str_or(session->branch, opening->branch)),
             SQL_ARG_TEXT("state", str_of(states[session->state])),
             SQL_ARG_INT("last_activity", session->last_ms), SQL_ARG_INT("calls", totals->calls),
             sum_arg("input_tokens", totals, totals->tokens.input),
             sum_arg("output_tokens", totals, totals->tokens.output),
             sum_arg("reasoning_tokens", totals, totals->tokens.reasoning),
             sum_arg("cache_read_tokens", totals, totals->tokens.cache_read),
             sum_arg("cache_write_tokens", totals, totals->tokens.cache_write),
             maybe_arg("cost_usd", SQL_MONEY, session_cost(session)),
             SQL_ARG_INT("unpriced_calls", totals->unpriced_calls),
             SQL_ARG_INT("uncounted_calls", totals->uncounted_calls),
             SQL_ARG_INT("failed_calls", session->failed_calls),
             SQL_ARG_INT("tool_calls", session->tool_calls),
             SQL_ARG_INT("failed_tool_calls", session->failed_tool_calls),
             SQL_ARG_TEXT("host", merger->host), SQL_ARG_TEXT("user", merger->user));
}

static void save(struct merger *merger, struct session *session)
{
    const struct origin *opening = &session->opening;
    bool has_row = opening->session_id.len > 0 && session->merged_into.len == 0 &&
                   (session->seen_firsthand || session->has_filed);
    int64_t row_ms = has_row ? session->first_ms : 0;
    if (session->stored_ms != 0 && session->stored_ms != row_ms)
        ROWS_DELETE(&merger->rows, TABLE_SESSIONS, SQL_ARG_INT("ts", session->stored_ms),
                    SQL_ARG_TEXT("agent_source", opening->agent_source),
                    SQL_ARG_TEXT("session_id", opening->session_id));
    session->stored_ms = row_ms;
    if (row_ms != 0)
        put_row(merger, session);
    if (row_ms != 0 && session->last_ms >= merger->news_since_ms)
        news_add_session(&merger->news, session);
    LEDGER_RUN(merger->ledger, "ledger/sessions#put", TEXT_ARG(opening->session_id),
               TEXT_ARG(opening->agent_source),
               ledger_pack(merger->ledger, &session_fields, session), INT_ARG(session->last_ms));
}

/* Completes what depends on the whole of a session. This can load other sessions. */
static void settle(struct merger *merger, struct session *session)
{
    struct ledger *ledger = merger->ledger;
    if (session->has_moved) {
        const struct origin *opening = &session->opening;
        struct db_arg key = INT_ARG(session_key(opening->agent_source, opening->session_id));
        calls_refresh(merger, LEDGER_BIND(ledger, "ledger/calls#of_session", key), false);
        tools_refresh(merger, LEDGER_BIND(ledger, "ledger/tools#of_session", key), false);
    }
    if (session->has_counters)
        counters_adjust(merger, session);
}

void sessions_flush(struct merger *merger)
{
    size_t count = merger->sessions.count;
    struct cached_session **touched = xcalloc(count, sizeof(struct cached_session *));
    size_t cursor = 0;
    for (size_t i = 0; i < count; i++)
        touched[i] = map_next(&merger->sessions, &cursor, NULL);
    for (size_t i = 0; i < count; i++)
        settle(merger, &touched[i]->session);
    free((void *)touched);

    struct cached_session *cached;
    for (cursor = 0; (cached = map_next(&merger->sessions, &cursor, NULL));) {
        if (cached->session.resend ||
            !fields_equal(&session_fields, &cached->session, &cached->as_loaded))
            save(merger, &cached->session);
    }
    map_release(&merger->sessions, NULL);
    merger->last_session = NULL;
}
