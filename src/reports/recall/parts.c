#include "parts.h"

#include "tma1/base/clock.h"

#include <inttypes.h>

void recall_read(struct recall *recall, struct buf statements[], size_t count, reads_done done,
                 void *arg)
{
    store_read_all(recall->store, statements, count, done, arg);
    for (size_t i = 0; i < count; i++)
        buf_release(&statements[i]);
}

void recall_answer(struct recall *recall, struct writer *out, const struct error *failure)
{
    recall->done(failure ? STR_EMPTY : buf_str(&out->text), failure, recall->arg);
    buf_release(&out->text);
    arena_release(&recall->arena);
}

void recall_add_facts_query(struct buf *sql, struct str ids)
{
    SQL_RENDER(sql, "reports/recall#facts", SQL_ARG_FRAGMENT("ids", ids));
}

bool recall_find_facts(struct arena *arena, struct str body, struct session_facts *facts)
{
    enum {
        ID,
        AGENT,
        TITLE,
        CWD,
        PROJECT,
        ROOT,
        STARTED,
        LAST,
        TOOLS,
        INPUT,
        OUTPUT,
        COLUMNS
    };
    struct span cells[COLUMNS];
    for (struct span_cursor rows = result_rows(body); result_next_row(&rows, cells, COLUMNS);) {
        if (!str_equal(span_text(arena, cells[ID]), facts->id))
            continue;
        *facts = (struct session_facts){
            .id = facts->id,
            .agent_source = span_text(arena, cells[AGENT]),
            .title = span_text(arena, cells[TITLE]),
            .cwd = span_text(arena, cells[CWD]),
            .project = span_text(arena, cells[PROJECT]),
            .project_root = span_text(arena, cells[ROOT]),
            .started_ms = span_int_or(cells[STARTED], 0),
            .last_ms = span_int_or(cells[LAST], 0),
            .tool_calls = span_int_or(cells[TOOLS], 0),
            .input_tokens = span_int_or(cells[INPUT], 0),
            .output_tokens = span_int_or(cells[OUTPUT], 0),
        };
        return true;
    }
    return false;
}

void recall_write_ago(struct writer *out, const char *name, int64_t then_ms, int64_t now_ms)
{
    int64_t age_ms = now_ms - then_ms;
    struct buf text = BUF_INIT;
    if (age_ms < MS_PER_MINUTE)
        buf_add_cstr(&text, "just now");
    else if (age_ms < MS_PER_HOUR)
        buf_printf(&text, "%" PRId64 "m ago", age_ms / MS_PER_MINUTE);
    else if (age_ms < MS_PER_DAY)
        buf_printf(&text, "%" PRId64 "h ago", age_ms / MS_PER_HOUR);
    else
        buf_printf(&text, "%" PRId64 "d ago", age_ms / MS_PER_DAY);
    write_text(out, name, buf_str(&text));
    buf_release(&text);
}

void recall_write_activity(struct writer *out, int64_t last_ms, int64_t now_ms)
{
    write_time(out, "last_activity_at", last_ms);
    recall_write_ago(out, "last_activity_ago", last_ms, now_ms);
}
