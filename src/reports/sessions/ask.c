#include "tma1/reports/story.h"

#include "tma1/store/result.h"
#include "tma1/store/sql.h"

/* In characters. */
#define OUTLINE_LINE 300
#define OUTLINE_PROSE 4000
#define WHOLE_TEXT 1000000

static void add_session(struct buf *out, const struct session_row *session)
{
    SQL_RENDER(out, "reports/story#of_session", SQL_ARG_TEXT("id", session->id),
               SQL_ARG_TEXT("agent", session->agent));
}

static void ask(struct buf *statement, const char *name, const char *only_name,
                const struct session_row *session, struct story_scope scope)
{
    struct buf of_session = BUF_INIT, only = BUF_INIT, newest = BUF_INIT;
    add_session(&of_session, session);
    /* A tool call has a message too, which is no step of its own. */
    if (scope.is_preview)
        SQL_RENDER(&newest, "reports/story#newest",
                   SQL_ARG_INT("count", INT64_C(2) * STORY_PREVIEW_STEPS));
    if (scope.step.len > 0)
        SQL_RENDER(&only, only_name, SQL_ARG_TEXT("step", scope.step));
    SQL_RENDER(statement, name, SQL_ARG_FRAGMENT("session", buf_str(&of_session)),
               SQL_ARG_FRAGMENT("only", buf_str(&only)),
               SQL_ARG_FRAGMENT("newest", buf_str(&newest)),
               SQL_ARG_INT("line", scope.is_whole ? WHOLE_TEXT : OUTLINE_LINE),
               SQL_ARG_INT("prose", scope.is_whole ? WHOLE_TEXT : OUTLINE_PROSE),
               SQL_ARG_INT("body", scope.is_whole ? WHOLE_TEXT : 0));
    buf_release(&of_session);
    buf_release(&only);
    buf_release(&newest);
}

void story_ask(const struct session_row *session, struct story_scope scope,
               struct buf statements[STORY_READ_COUNT])
{
    const char *only_row = "reports/story#only_row";
    if (scope.step.len == 0 && !scope.is_preview)
        ask(&statements[STORY_CALLS], "reports/story#calls", NULL, session, scope);
    ask(&statements[STORY_TOOLS], "reports/story#tools", "reports/story#only_tool", session, scope);
    ask(&statements[STORY_MESSAGES], "reports/story#messages", only_row, session, scope);
    ask(&statements[STORY_EVENTS], "reports/story#events", only_row, session, scope);
}

/* Unlike result_rows, this does not pass over a long reply: a short one is all that can be empty.
 */
static bool has_rows(struct str body)
{
    const size_t longer_than_any_heading = 16384;
    if (body.len > longer_than_any_heading)
        return true;
    struct span_cursor rows = result_rows(body);
    struct span row;
    return span_next_element(&rows, &row);
}

void story_ask_more(const struct session_row *session, struct story_scope scope,
                    const struct str bodies[STORY_READ_COUNT],
                    struct buf statements[STORY_READ_COUNT])
{
    if (!has_rows(bodies[STORY_MESSAGES]))
        ask(&statements[STORY_HOOK_TEXTS], "reports/story#hook_texts", "reports/story#only_row",
            session, scope);
}

void story_ask_matches(const struct session_row *session, struct str text, struct buf *statement)
{
    struct buf of_session = BUF_INIT;
    add_session(&of_session, session);
    SQL_RENDER(statement, "reports/story#matches",
               SQL_ARG_FRAGMENT("session", buf_str(&of_session)), SQL_ARG_TEXT("text", text));
    buf_release(&of_session);
}
