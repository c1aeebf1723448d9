/* A search takes three steps: the sessions in scope, those with the newest hits, and their
 * snippets. The second works backwards through ever longer stretches of time and stops once it has
 * enough, so a common word is answered from the last days alone. A word that the index knows to be
 * rare is looked up there, for all time at once. */
#include "match.h"
#include "parts.h"

#include "tma1/base/clock.h"
#include "tma1/store/sql.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_STRETCH_MS (2 * MS_PER_DAY)
#define STRETCH_GROWTH 8
#define RARE_ROWS_MAX 2000
/* Later than any row, and still a time that each engine can compare. */
#define END_OF_TIME_MS INT64_C(9000000000000)

struct found {
    struct str session_id;
    int64_t newest_ms;
};

struct search {
    struct recall recall;
    struct search_query query;
    struct match match;
    struct narrowing narrowing;
    bool is_rare;
    int64_t since_ms;
    int64_t looked_from_ms; /* hits from here on are in `found` */
    struct found *found;    /* newest first, with room for one more than the limit */
    size_t found_count;
};

static void look(struct search *search);

static size_t shown_count(const struct search *search)
{
    size_t limit = (size_t)search->query.session_limit;
    return search->found_count < limit ? search->found_count : limit;
}

static void write_snippet(struct search *search, struct writer *out, struct str text)
{
    struct buf snippet = BUF_INIT;
    match_add_snippet(&snippet, &search->match, text);
    write_text(out, "text", buf_str(&snippet));
    buf_release(&snippet);
}

/* Returns the number of hits, of which it wrote the newest. */
static int64_t write_hits(struct search *search, struct writer *out, struct str session_id,
                          struct span_cursor rows)
{
    enum {
        SESSION,
        COUNT,
        TIME,
        ROLE,
        TYPE,
        TOOL,
        CONTENT,
        COLUMNS
    };
    struct arena *arena = &search->recall.arena;
    struct span cells[COLUMNS];
    int64_t count = 0;
    while (result_next_row(&rows, cells, COLUMNS)) {
        if (!str_equal(span_text(arena, cells[SESSION]), session_id))
            continue;
        count = span_int_or(cells[COUNT], 0);
        write_open(out, NULL, '{');
        write_time(out, "ts", span_int_or(cells[TIME], 0));
        write_span(out, "role", cells[ROLE]);
        write_span(out, "message_type", cells[TYPE]);
        write_text_if_any(out, "tool_name", span_text(arena, cells[TOOL]));
        write_snippet(search, out, span_text(arena, cells[CONTENT]));
        write_close(out, '}');
    }
    return count;
}

static void write_session(struct search *search, struct writer *out, const struct found *found,
                          struct str facts_body, struct span_cursor hits)
{
    struct session_facts facts = {.id = found->session_id, .last_ms = found->newest_ms};
    recall_find_facts(&search->recall.arena, facts_body, &facts);
    write_open(out, NULL, '{');
    write_text(out, "session_id", facts.id);
    write_text_if_any(out, "agent_source", facts.agent_source);
    write_text_if_any(out, "title", facts.title);
    write_text_if_any(out, "project", facts.project);
    write_text_if_any(out, "cwd", facts.cwd);
    recall_write_activity(out, facts.last_ms, search->query.scope.now_ms);
    write_time(out, "last_hit_at", found->newest_ms);
    write_open(out, "snippets", '[');
    int64_t count = write_hits(search, out, facts.id, hits);
    if (count == 0) {
        count = 1;
        write_open(out, NULL, '{');
        write_time(out, "ts", found->newest_ms);
        write_text(out, "role", STR("user"));
        write_text(out, "message_type", STR("title"));
        write_snippet(search, out, facts.title);
        write_close(out, '}');
    }
    write_close(out, ']');
    write_int(out, "hit_count", count);
    write_close(out, '}');
}

static const char *note_of(const struct search *search)
{
    if (search->narrowing.is_empty)
        return "no session of this project in that time; try project \"*\" or a larger since_min";
    if (search->found_count == 0)
        return "nothing found; try fewer words, project \"*\" or a larger since_min";
    if (search->found_count > shown_count(search))
        return "older sessions match too; raise limit or narrow the search";
    return "";
}

/* `bodies` is NULL when nothing was found. */
static void on_snippets(const struct str bodies[], const struct error *failure, void *arg)
{
    struct search *search = arg;
    const struct recall_scope *scope = &search->query.scope;
    struct writer out = {0};
    write_open(&out, NULL, '{');
    write_text(&out, "query", search->match.term);
    write_text(&out, "match_mode", str_of(search->match.mode == MATCH_TERM ? "term" : "substring"));
    write_text_if_any(&out, "project", scope->project);
    write_text_if_any(&out, "agent_filter", str_of(scope->agent_source));
    write_int(&out, "since_min", scope->since_min);
    write_int(&out, "count", (int64_t)shown_count(search));
    write_open(&out, "sessions", '[');
    struct span_cursor hits = result_rows(bodies ? bodies[1] : STR_EMPTY);
    for (size_t i = 0; bodies && i < shown_count(search); i++)
        write_session(search, &out, &search->found[i], bodies[0], hits);
    write_close(&out, ']');
    write_bool(&out, "has_more", search->found_count > shown_count(search));
    if (search->narrowing.is_truncated)
        write_bool(&out, "scope_truncated", true);
    write_text_if_any(&out, "note", str_of(note_of(search)));
    write_close(&out, '}');
    recall_answer(&search->recall, &out, failure);
    free(search);
}

static void ask_for_snippets(struct search *search)
{
    struct arena *arena = &search->recall.arena;
    const struct match *match = &search->match;
    struct buf ids = BUF_INIT, statements[2] = {0};
    for (size_t i = 0; i < shown_count(search); i++)
        sql_add_to_list(&ids, search->found[i].session_id);
    recall_add_facts_query(&statements[0], buf_str(&ids));
    SQL_RENDER(&statements[1], "reports/search#snippets", SQL_ARG_INT("since", search->since_ms),
               SQL_ARG_FRAGMENT("ids", buf_str(&ids)),
               SQL_ARG_FRAGMENT("in_content", match_in_content(arena, match, true)),
               SQL_ARG_FRAGMENT("in_command", match_in_column(arena, match, "command")),
               SQL_ARG_FRAGMENT("in_files", match_in_files(arena, match)),
               SQL_ARG_INT("limit", search->query.snippet_limit));
    buf_release(&ids);
    recall_read(&search->recall, statements, COUNT_OF(statements), on_snippets, search);
}

static void add_found(struct search *search, struct found found)
{
    for (size_t i = 0; i < search->found_count; i++) {
        if (str_equal(search->found[i].session_id, found.session_id))
            return;
    }
    if (search->found_count <= (size_t)search->query.session_limit)
        search->found[search->found_count++] = found;
}

static void on_sessions(const struct str bodies[], const struct error *failure, void *arg)
{
    struct search *search = arg;
    if (failure) {
        on_snippets(NULL, failure, search);
        return;
    }
    struct span cells[2];
    for (struct span_cursor rows = result_rows(bodies[0]); result_next_row(&rows, cells, 2);)
        add_found(search, (struct found){span_text(&search->recall.arena, cells[0]),
                                         span_int_or(cells[1], 0)});
    bool has_enough = search->found_count > shown_count(search);
    if (!has_enough && search->looked_from_ms > search->since_ms) {
        look(search);
    } else if (search->found_count > 0) {
        ask_for_snippets(search);
    } else if (search->match.mode == MATCH_TERM) {
        search->match.mode = MATCH_SUBSTRING;
        search->is_rare = false;
        search->looked_from_ms = END_OF_TIME_MS;
        look(search);
    } else {
        on_snippets(NULL, NULL, search);
    }
}

/* Looks in the stretch before those looked in already. */
static void look(struct search *search)
{
    struct arena *arena = &search->recall.arena;
    const struct match *match = &search->match;
    int64_t now_ms = search->query.scope.now_ms;
    bool is_first = search->looked_from_ms == END_OF_TIME_MS;
    int64_t from_ms = is_first ? now_ms - FIRST_STRETCH_MS
                               : now_ms - (now_ms - search->looked_from_ms) * STRETCH_GROWTH;
    bool is_last = search->is_rare || from_ms <= search->since_ms;
    from_ms = is_last ? search->since_ms : from_ms;
    struct buf sql = BUF_INIT;
    SQL_RENDER(&sql, "reports/search#sessions", SQL_ARG_INT("from", from_ms),
               SQL_ARG_INT("titles_from", is_last ? 0 : from_ms),
               SQL_ARG_INT("before", search->looked_from_ms),
               SQL_ARG_INT("since", search->since_ms),
               SQL_ARG_FRAGMENT("conditions", search->narrowing.conditions),
               SQL_ARG_FRAGMENT("in_content", match_in_content(arena, match, !search->is_rare)),
               SQL_ARG_FRAGMENT("in_call", match_in_call(arena, match, !search->is_rare)),
               SQL_ARG_FRAGMENT("in_title", match_in_column(arena, match, "title")),
               SQL_ARG_INT("limit", search->query.session_limit + 1));
    search->looked_from_ms = from_ms;
    recall_read(&search->recall, &sql, 1, on_sessions, search);
}

static void ask_for_scope(struct search *search);

static void on_scope(const struct str bodies[], const struct error *failure, void *arg)
{
    struct search *search = arg;
    if (failure && !search->match.on_greptime && !search->match.lacks_call_index) {
        search->match.lacks_call_index = true;
        ask_for_scope(search);
        return;
    }
    if (!failure) {
        search->narrowing = recall_narrow(&search->recall.arena, &search->query.scope, bodies[0]);
        struct span_cursor counts = result_rows(bodies[1]);
        struct span count;
        search->is_rare =
            result_next_row(&counts, &count, 1) && span_int_or(count, 0) < RARE_ROWS_MAX;
    }
    if (failure || search->narrowing.is_empty)
        on_snippets(NULL, failure, search);
    else
        look(search);
}

static void ask_for_scope(struct search *search)
{
    struct buf statements[2] = {0};
    recall_add_scope_query(&statements[0], &search->query.scope);
    match_add_count_query(&statements[1], &search->recall.arena, &search->match, RARE_ROWS_MAX);
    recall_read(&search->recall, statements, COUNT_OF(statements), on_scope, search);
}

void recall_search(struct store *store, const struct search_query *query, recall_done done,
                   void *arg)
{
    struct search *search = xmalloc(sizeof(*search));
    *search = (struct search){
        .recall = {.store = store, .done = done, .arg = arg},
        .query = *query,
        .since_ms = recall_since_ms(&query->scope),
        .looked_from_ms = END_OF_TIME_MS,
    };
    struct arena *arena = &search->recall.arena;
    search->query.scope.project = arena_copy(arena, query->scope.project);
    search->match.term = arena_copy(arena, query->term);
    search->match.on_greptime = strcmp(store_status(store).engine, "greptime") == 0;
    search->found = arena_alloc(arena, (size_t)(query->session_limit + 1) * sizeof(struct found));
    ask_for_scope(search);
}
