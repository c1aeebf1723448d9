/* One session's conversation, a page at a time. */
#include "parts.h"

#include "tma1/store/sql.h"

#include <stdlib.h>

#define CANDIDATES_MAX 6

enum {
    ID,
    AGENT,
    TITLE,
    CWD,
    LAST,
    COLUMNS
};

struct transcript {
    struct recall recall;
    struct transcript_query query;
    struct session_facts facts;
};

static void finish(struct transcript *transcript, struct writer *out, const struct error *failure)
{
    recall_answer(&transcript->recall, out, failure);
    free(transcript);
}

static const char *note_for_no_messages(const struct message_page *page)
{
    if (page->offset > 0)
        return "there are no messages this far back";
    if (page->type[0] != '\0')
        return "the session has no messages of this type";
    return "no messages are stored: the agent left no transcript, or its text has expired";
}

static void on_messages(const struct str bodies[], const struct error *failure, void *arg)
{
    struct transcript *transcript = arg;
    const struct message_page *page = &transcript->query.page;
    struct session_facts *facts = &transcript->facts;
    struct writer out = {0};
    if (failure) {
        finish(transcript, &out, failure);
        return;
    }
    recall_find_facts(&transcript->recall.arena, bodies[0], facts);
    write_open(&out, NULL, '{');
    write_text(&out, "session_id", facts->id);
    write_text_if_any(&out, "agent_source", facts->agent_source);
    write_text_if_any(&out, "title", facts->title);
    write_text_if_any(&out, "cwd", facts->cwd);
    write_time(&out, "started_at", facts->started_ms);
    recall_write_activity(&out, facts->last_ms, transcript->query.now_ms);
    struct written_page written = recall_write_messages(&out, page, bodies[1]);
    write_int(&out, "message_count", written.count);
    write_int(&out, "offset", page->offset);
    write_bool(&out, "has_more", written.has_more);
    if (written.has_more)
        write_int(&out, "next_offset", page->offset + page->limit);
    if (written.count == 0)
        write_text(&out, "note", str_of(note_for_no_messages(page)));
    write_close(&out, '}');
    finish(transcript, &out, NULL);
}

static void write_candidates(struct transcript *transcript, struct writer *out,
                             struct span_cursor rows)
{
    struct arena *arena = &transcript->recall.arena;
    struct span cells[COLUMNS];
    write_open(out, "candidates", '[');
    while (result_next_row(&rows, cells, COLUMNS)) {
        write_open(out, NULL, '{');
        write_span(out, "session_id", cells[ID]);
        write_span(out, "agent_source", cells[AGENT]);
        write_text_if_any(out, "title", span_text(arena, cells[TITLE]));
        write_text_if_any(out, "cwd", span_text(arena, cells[CWD]));
        recall_write_activity(out, span_int_or(cells[LAST], 0), transcript->query.now_ms);
        write_close(out, '}');
    }
    write_close(out, ']');
}

static void answer_without_session(struct transcript *transcript, struct span_cursor rows,
                                   bool is_ambiguous)
{
    struct writer out = {0};
    write_open(&out, NULL, '{');
    write_text(&out, "session_id", transcript->query.session);
    write_int(&out, "message_count", 0);
    write_int(&out, "offset", transcript->query.page.offset);
    write_bool(&out, "has_more", false);
    if (is_ambiguous)
        write_candidates(transcript, &out, rows);
    write_text(&out, "note",
               is_ambiguous ? STR("several sessions start with this; give more of the id")
                            : STR("no session has this id; search_sessions finds sessions"));
    write_close(&out, '}');
    finish(transcript, &out, NULL);
}

static void on_candidates(const struct str bodies[], const struct error *failure, void *arg)
{
    struct transcript *transcript = arg;
    if (failure) {
        on_messages(NULL, failure, transcript);
        return;
    }
    const struct span_cursor all_rows = result_rows(bodies[0]);
    struct span_cursor rows = all_rows;
    struct span first = {0};
    bool has_one = result_next_row(&rows, &first, 1);
    struct str id = span_text(&transcript->recall.arena, first);
    bool is_ambiguous =
        !str_equal(id, transcript->query.session) && result_next_row(&rows, NULL, 0);
    if (!has_one || is_ambiguous) {
        answer_without_session(transcript, all_rows, is_ambiguous);
        return;
    }
    transcript->facts.id = id;
    struct buf ids = BUF_INIT, statements[2] = {0};
    sql_add_to_list(&ids, id);
    recall_add_facts_query(&statements[0], buf_str(&ids));
    recall_add_messages_query(&statements[1], id, &transcript->query.page);
    buf_release(&ids);
    recall_read(&transcript->recall, statements, COUNT_OF(statements), on_messages, transcript);
}

void recall_transcript(struct store *store, const struct transcript_query *query, recall_done done,
                       void *arg)
{
    struct transcript *transcript = xmalloc(sizeof(*transcript));
    *transcript = (struct transcript){{.store = store, .done = done, .arg = arg}, *query};
    transcript->query.session = arena_copy(&transcript->recall.arena, query->session);
    struct buf sql = BUF_INIT;
    SQL_RENDER(&sql, "reports/transcript#candidates", SQL_ARG_TEXT("start", query->session),
               SQL_ARG_INT("limit", CANDIDATES_MAX));
    recall_read(&transcript->recall, &sql, 1, on_candidates, transcript);
}
