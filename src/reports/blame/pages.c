#include "pages.h"

#include "trace.h"

#include "tma1/store/result.h"
#include "tma1/store/sql.h"

#define CALLS_PER_READ 50000
#define EDITS_MAX 60000
/* With more sessions than this, reading for all of them beats naming each. */
#define NAMED_SESSIONS_MAX 500

/* Calls and edits both begin with their time, and a key that orders those of one instant. */
struct page_ends {
    size_t count;
    struct span first[2];
    struct span last[2];
};

struct commits *commits_new(struct arena *arena, const struct commits_question *question)
{
    struct commits *commits = arena_alloc(arena, sizeof(*commits));
    *commits = (struct commits){arena, *question};
    return commits;
}

static struct page_ends keep_page(struct arena *arena, const struct result_page **pages,
                                  struct str body)
{
    struct result_page *page = arena_alloc(arena, sizeof(*page));
    *page = (struct result_page){body, *pages};
    *pages = page;
    struct page_ends ends = {0};
    struct span cells[2];
    for (struct span_cursor rows = result_rows(body); result_next_row(&rows, cells, 2);
         ends.count++) {
        for (size_t i = 0; i < COUNT_OF(cells); i++) {
            ends.last[i] = cells[i];
            if (ends.count == 0)
                ends.first[i] = cells[i];
        }
    }
    return ends;
}

/* `row` is where the previous page ended, or NULL. */
static void add_resumption(struct buf *out, struct arena *arena, const char *name,
                           const struct span row[])
{
    if (!row)
        return;
    buf_add_char(out, ' ');
    SQL_RENDER(out, name, SQL_ARG_INT("ms", span_int_or(row[0], 0)),
               SQL_ARG_TEXT("key", span_text(arena, row[1])));
}

static void ask_calls(const struct commits *commits, const struct span after[], struct buf *sql)
{
    struct buf conditions = BUF_INIT;
    (void)filter_add_conditions(&conditions, commits->question.filter, FILTER_ALL);
    add_resumption(&conditions, commits->arena, "reports/blame#later_calls", after);
    SQL_RENDER(sql, "reports/blame#calls", SQL_ARG_FRAGMENT("conditions", buf_str(&conditions)),
               SQL_ARG_INT("most", CALLS_PER_READ));
    buf_release(&conditions);
}

/* Whatever their time, so that the dates asked for move no call to another commit. */
static void ask_edits(const struct commits *commits, const struct span before[], struct buf *sql)
{
    struct buf conditions = BUF_INIT;
    buf_add_str(&conditions, commits->of_sessions);
    (void)filter_add_conditions(&conditions, commits->question.filter,
                                FILTER_PROJECT | FILTER_AGENT);
    add_resumption(&conditions, commits->arena, "reports/blame#earlier_edits", before);
    SQL_RENDER(sql, "reports/blame#edits", SQL_ARG_FRAGMENT("conditions", buf_str(&conditions)),
               SQL_ARG_INT("most", EDITS_PER_READ));
    buf_release(&conditions);
}

/* Returns false when there are none. */
static bool name_sessions(struct commits *commits)
{
    struct map seen = {0};
    struct buf sessions = BUF_INIT, condition = BUF_INIT;
    struct span cells[CALL_SESSION + 1];
    for (const struct result_page *page = commits->calls; page; page = page->next) {
        for (struct span_cursor rows = result_rows(page->body);
             seen.count <= NAMED_SESSIONS_MAX && result_next_row(&rows, cells, COUNT_OF(cells));) {
            if (!map_put(&seen, span_raw(cells[CALL_SESSION]), &seen))
                sql_add_to_list(&sessions, span_text(commits->arena, cells[CALL_SESSION]));
        }
    }
    size_t count = seen.count;
    if (count <= NAMED_SESSIONS_MAX)
        filter_add_among(&condition, sql_text("reports/usage#session"), buf_str(&sessions));
    commits->of_sessions = arena_take(commits->arena, &condition);
    buf_release(&sessions);
    map_release(&seen, NULL);
    return count > 0;
}

static bool take_calls(struct commits *commits, const struct str bodies[], struct buf statements[])
{
    struct page_ends page = keep_page(commits->arena, &commits->calls, bodies[COMMITS_READ_CALLS]);
    if (page.count == CALLS_PER_READ) {
        ask_calls(commits, page.last, &statements[COMMITS_READ_CALLS]);
        return true;
    }
    if (!name_sessions(commits))
        return false;
    struct sql_arg of_sessions = SQL_ARG_FRAGMENT("conditions", commits->of_sessions);
    SQL_RENDER(&statements[COMMITS_READ_TURNS], "reports/blame#turns", of_sessions);
    SQL_RENDER(&statements[COMMITS_READ_TITLES], "reports/usage#titles", of_sessions);
    ask_edits(commits, NULL, &statements[COMMITS_READ_EDITS]);
    commits->stage = COMMITS_AT_EDITS;
    return true;
}

static bool take_edits(struct commits *commits, const struct str bodies[], struct buf statements[])
{
    commits->turns = bodies[COMMITS_READ_TURNS];
    commits->titles = bodies[COMMITS_READ_TITLES];
    struct page_ends page = keep_page(commits->arena, &commits->edits, bodies[COMMITS_READ_EDITS]);
    commits->edit_count += page.count;
    commits->lacks_older_edits = commits->edit_count >= EDITS_MAX;
    if (page.count < EDITS_PER_READ || commits->lacks_older_edits)
        return false;
    ask_edits(commits, page.first, &statements[COMMITS_READ_EDITS]);
    return true;
}

bool commits_ask(struct commits *commits, const struct str bodies[], struct buf statements[])
{
    if (commits->stage == COMMITS_AT_CALLS)
        return take_calls(commits, bodies, statements);
    if (commits->stage == COMMITS_AT_EDITS)
        return take_edits(commits, bodies, statements);
    ask_calls(commits, NULL, &statements[COMMITS_READ_CALLS]);
    commits->stage = COMMITS_AT_CALLS;
    return true;
}
