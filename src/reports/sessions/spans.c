#include "tma1/reports/session_spans.h"

#include "tma1/base/clock.h"
#include "tma1/reports/filter.h"
#include "tma1/store/result.h"
#include "tma1/store/sql.h"

#define SPANS_MAX 20000
/* A span can begin before its session's first record. */
#define MARGIN_MS (10 * MS_PER_MINUTE)
#define OPERATION "\"span_attributes.gen_ai.operation.name\""

/* `quoted` is one of our own names, as SQL writes it. */
static bool has_column(struct str columns, const char *quoted)
{
    struct span column;
    for (struct span_cursor at = result_columns(columns); span_next_element(&at, &column);) {
        if (str_is(span_source(span_get(column, "name")), quoted))
            return true;
    }
    return false;
}

static struct sql_arg column_or_null(const char *name, struct str columns, const char *quoted)
{
    return SQL_ARG_FRAGMENT(name, has_column(columns, quoted)
                                      ? str_of(quoted)
                                      : sql_text("reports/session_spans#absent"));
}

static void add_alternative(struct buf *out, const char *statement, struct str columns,
                            const char *quoted, struct str id)
{
    if (!has_column(columns, quoted))
        return;
    buf_add_char(out, ' ');
    SQL_RENDER(out, statement, SQL_ARG_FRAGMENT("column", str_of(quoted)), SQL_ARG_TEXT("id", id));
}

static void add_names_session(struct buf *out, struct str columns, struct str id)
{
    static const char *const holders[] = {
        "\"span_attributes.session.id\"",      "\"span_attributes.gen_ai.conversation.id\"",
        "\"span_attributes.conversation.id\"", "\"span_attributes.thread.id\"",
        "\"resource_attributes.session.id\"",
    };
    SQL_RENDER(out, "reports/session_spans#is_trace", SQL_ARG_TEXT("id", id));
    for (size_t i = 0; i < COUNT_OF(holders); i++)
        add_alternative(out, "reports/session_spans#or_names", columns, holders[i], id);
}

static void add_during(struct buf *out, const struct session_row *session)
{
    SQL_RENDER(out, "reports/session_spans#during",
               SQL_ARG_INT("from", clock_nanoseconds(session->start_ms - MARGIN_MS)),
               SQL_ARG_INT("to", clock_nanoseconds(session->last_ms + MARGIN_MS)));
}

void session_spans_ask_columns(struct buf *statement)
{
    buf_add_str(statement, sql_text("reports/session_spans#columns"));
}

void session_spans_ask_traces(const struct session_row *session, struct str columns,
                              struct buf *statement)
{
    if (!has_column(columns, "\"span_name\""))
        return;
    struct buf during = BUF_INIT, names = BUF_INIT;
    add_during(&during, session);
    add_names_session(&names, columns, session->id);
    SQL_RENDER(statement, "reports/session_spans#traces",
               SQL_ARG_FRAGMENT("during", buf_str(&during)),
               SQL_ARG_FRAGMENT("names_session", buf_str(&names)));
    buf_release(&during);
    buf_release(&names);
}

void session_spans_ask(const struct session_row *session, struct str columns, struct str traces,
                       struct buf *statement)
{
    struct buf ids = BUF_INIT, during = BUF_INIT, names = BUF_INIT, is_operation = BUF_INIT;
    struct span id;
    for (struct span_cursor rows = result_rows(traces); result_next_row(&rows, &id, 1);)
        sql_add_to_list(&ids, span_raw(id));
    if (ids.len == 0)
        return;
    add_during(&during, session);
    add_names_session(&names, columns, session->id);
    add_alternative(&is_operation, "reports/session_spans#or_has", columns, OPERATION, STR_EMPTY);
    SQL_RENDER(
        statement, "reports/session_spans#spans",
        column_or_null("parent", columns, "\"parent_span_id\""),
        column_or_null("operation", columns, OPERATION),
        column_or_null("tool", columns, "\"span_attributes.gen_ai.tool.name\""),
        column_or_null("tool_use_id", columns, "\"span_attributes.gen_ai.tool.call.id\""),
        SQL_ARG_FRAGMENT("during", buf_str(&during)), SQL_ARG_FRAGMENT("traces", buf_str(&ids)),
        SQL_ARG_FRAGMENT("names_session", buf_str(&names)),
        SQL_ARG_FRAGMENT("is_operation", buf_str(&is_operation)), SQL_ARG_INT("most", SPANS_MAX));
    buf_release(&ids);
    buf_release(&during);
    buf_release(&names);
    buf_release(&is_operation);
}

void session_spans_write(struct writer *out, struct str spans)
{
    write_open(out, NULL, '{');
    result_write_objects(out, "spans", spans);
    write_int(out, "limit", SPANS_MAX);
    write_close(out, '}');
}
