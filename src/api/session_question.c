#include "session_question.h"

#include "tma1/http/form.h"
#include "tma1/store/result.h"
#include "tma1/store/sql.h"

#define CANDIDATES_NAMED 5

/* A whole id beats a prefix; of two agents with the same id, the later session is meant. */
static void choose_session(struct slow_reply *reply)
{
    struct question *question = reply->context;
    struct session_row row;
    struct buf candidates = BUF_INIT;
    size_t count = 0;
    bool is_exact = false;
    for (struct span_cursor rows = result_rows(reply->bodies[READ_FOUND]);
         session_row_next(&rows, &reply->arena, &row);) {
        bool is_whole = str_equal(row.id, question->wanted);
        if (!is_exact || (is_whole && row.last_ms > question->session.last_ms))
            question->session = row;
        is_exact |= is_whole;
        if (++count <= CANDIDATES_NAMED)
            buf_printf(&candidates, "%s%.100s", count > 1 ? ", " : "", row.id.ptr);
    }
    struct error err;
    if (count == 0) {
        error_set(&err, "no session's id begins with '%.200s'", question->wanted.ptr);
        slow_reply_fail(reply, 404, &err);
    } else if (count > 1 && !is_exact) {
        error_set(&err, "%zu sessions' ids begin with '%.200s': %s%s", count, question->wanted.ptr,
                  buf_cstr(&candidates), count > CANDIDATES_NAMED ? ", ..." : "");
        slow_reply_fail(reply, 409, &err);
    } else {
        question->found(reply);
    }
    buf_release(&candidates);
}

void question_start(struct api *api, struct http_request *request, struct filter *filter,
                    slow_step found)
{
    struct slow_reply *reply = slow_reply_new(api, request, filter);
    struct question *question = reply->context = arena_alloc(&reply->arena, sizeof(*question));
    *question = (struct question){.form = str_of(request->query), .found = found};
    question->wanted = form_text(&reply->arena, question->form, "id");
    if (question->wanted.len == 0) {
        struct error err;
        error_set(&err, "'id' is needed: a session's id, or its beginning");
        slow_reply_fail(reply, 400, &err);
        return;
    }
    struct buf conditions = BUF_INIT;
    SQL_RENDER(&conditions, "reports/sessions#id_starts", SQL_ARG_TEXT("id", question->wanted));
    filter_add_conditions(&conditions, &reply->filter, FILTER_AGENT);
    SQL_RENDER(&reply->statements[READ_FOUND], "reports/sessions#rows",
               SQL_ARG_FRAGMENT("conditions", buf_str(&conditions)));
    buf_release(&conditions);
    slow_reply_read(reply, choose_session);
}

bool question_needs(struct slow_reply *reply, const char *name, struct str *text)
{
    const struct question *question = reply->context;
    *text = form_text(&reply->arena, question->form, name);
    if (text->len > 0)
        return true;
    struct error err;
    error_set(&err, "'%s' is needed", name);
    slow_reply_fail(reply, 400, &err);
    return false;
}
