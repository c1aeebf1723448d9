/* The list of sessions, and one session's story. docs/reference/sessions.md has each route. */
#include "filtered.h"
#include "session_question.h"

#include "tma1/base/clock.h"
#include "tma1/http/form.h"
#include "tma1/reports/session_list.h"
#include "tma1/reports/session_spans.h"
#include "tma1/reports/story.h"
#include "tma1/store/result.h"
#include "tma1/store/sql.h"

#include <stdlib.h>

/* Of models and tools. A shorter session is told whole about as quickly. */
#define PREVIEW_FROM_CALLS 1000

static void write_list(struct slow_reply *reply)
{
    session_list_write(&reply->out, reply->context, &reply->filter, reply->bodies);
}

static void list_was_read(struct slow_reply *reply)
{
    slow_reply_write(reply, write_list);
}

static void ask_list(struct api *api, struct http_request *request, struct filter *filter)
{
    struct slow_reply *reply = slow_reply_new(api, request, filter);
    struct session_list *list = reply->context = arena_alloc(&reply->arena, sizeof(*list));
    struct error err;
    if (session_list_parse(list, str_of(request->query), &reply->arena, &err) < 0) {
        slow_reply_fail(reply, 400, &err);
        return;
    }
    session_list_ask(list, &reply->filter, reply->statements);
    slow_reply_read(reply, list_was_read);
}

static void story_was_read(struct slow_reply *reply)
{
    const struct question *question = reply->context;
    slow_reply_write(reply, question->write);
}

static void ask_more(struct slow_reply *reply)
{
    const struct question *question = reply->context;
    story_ask_more(&question->session, question->scope, reply->bodies, reply->statements);
    slow_reply_read(reply, story_was_read);
}

static void ask_story(struct slow_reply *reply, slow_step write)
{
    struct question *question = reply->context;
    reply->prices = ingest_prices(reply->api->ingest);
    question->write = write;
    story_ask(&question->session, question->scope, reply->statements);
    slow_reply_read(reply, ask_more);
}

static void tell(struct story *story, const struct slow_reply *reply)
{
    const struct question *question = reply->context;
    *story = (struct story){.session = question->session};
    story_read(story, reply->bodies);
    if (question->scope.is_preview) {
        story_keep_newest(story);
        return;
    }
    story_analyse(story, reply->prices);
}

static void write_related(struct slow_reply *reply, const struct session_row *session)
{
    struct session_row row;
    write_open(&reply->out, "related", '[');
    for (struct span_cursor rows = result_rows(reply->bodies[READ_RELATED]);
         session_row_next(&rows, &reply->arena, &row);) {
        if (!str_equal(row.agent, session->agent))
            continue;
        write_open(&reply->out, NULL, '{');
        write_text(&reply->out, "session_id", row.id);
        write_text(&reply->out, "title", row.title);
        write_text(&reply->out, "is",
                   str_of(str_equal(row.id, session->parent_id) ? "parent" : "fork"));
        write_close(&reply->out, '}');
    }
    write_close(&reply->out, ']');
}

static void write_story(struct slow_reply *reply)
{
    const struct question *question = reply->context;
    struct writer *out = &reply->out;
    struct buf resume = BUF_INIT;
    struct story story;
    tell(&story, reply);
    session_row_add_resume(&resume, &story.session);
    write_open(out, NULL, '{');
    write_int(out, "version", 1);
    write_open(out, "session", '{');
    session_row_write(out, &story.session, &reply->filter.projects, clock_now_ms());
    write_close(out, '}');
    write_text_if_any(out, "resume", buf_str(&resume));
    write_related(reply, &story.session);
    if (question->scope.is_preview)
        write_bool(out, "preview", true);
    else
        story_write_analysis(out, &story);
    story_write_steps(out, &story, question->scope.is_whole);
    write_close(out, '}');
    buf_release(&resume);
    story_release(&story);
}

static void ask_json(struct slow_reply *reply)
{
    const struct session_row *session = &((struct question *)reply->context)->session;
    struct buf conditions = BUF_INIT;
    SQL_RENDER(&conditions, "reports/sessions#related", SQL_ARG_TEXT("id", session->id),
               SQL_ARG_TEXT("parent", session->parent_id));
    SQL_RENDER(&reply->statements[READ_RELATED], "reports/sessions#rows",
               SQL_ARG_FRAGMENT("conditions", buf_str(&conditions)));
    buf_release(&conditions);
    ask_story(reply, write_story);
}

static void write_nothing(struct slow_reply *reply)
{
    write_null(&reply->out, NULL);
}

static void ask_outline(struct slow_reply *reply)
{
    struct question *question = reply->context;
    bool is_long =
        question->session.tool_calls + question->session.spent.calls > PREVIEW_FROM_CALLS;
    bool only_previews = str_is(form_text(&reply->arena, question->form, "preview"), "only");
    question->scope.is_preview =
        is_long && (only_previews || form_int(question->form, "preview", 0, 0, 1));
    if (only_previews && !is_long)
        slow_reply_write(reply, write_nothing);
    else
        ask_json(reply);
}

static void write_export(struct slow_reply *reply)
{
    const struct question *question = reply->context;
    struct story story;
    tell(&story, reply);
    session_export(&reply->out.text, &story, question->export);
    story_release(&story);
}

static void ask_export(struct slow_reply *reply)
{
    static const char *const formats[] = {"text", "markdown", "json", NULL};
    struct question *question = reply->context;
    struct str format = str_or(form_text(&reply->arena, question->form, "format"), STR("text"));
    struct str zone =
        str_or(form_text(&reply->arena, question->form, "timezone"), STR("localtime"));
    struct error err;
    if (!str_is_any(format, formats))
        error_set(&err, "no format '%.40s': use text, markdown or json", format.ptr);
    else
        reply->zone = zone_load(zone, &err);
    if (!reply->zone) {
        slow_reply_fail(reply, 400, &err);
        return;
    }
    question->scope.is_whole = true;
    question->export = (struct export_options){
        .is_markdown = str_is(format, "markdown"),
        .is_full = form_int(question->form, "full", 0, 0, 1),
        .zone = reply->zone,
    };
    if (str_is(format, "json")) {
        ask_json(reply);
        return;
    }
    reply->content_type =
        question->export.is_markdown ? "text/markdown; charset=utf-8" : "text/plain; charset=utf-8";
    http_add_header(reply->request, "X-Content-Type-Options", "nosniff");
    ask_story(reply, write_export);
}

static void write_step(struct slow_reply *reply)
{
    struct story story = {.session = ((struct question *)reply->context)->session};
    story_read(&story, reply->bodies);
    write_open(&reply->out, NULL, '{');
    story_write_steps(&reply->out, &story, true);
    write_close(&reply->out, '}');
    story_release(&story);
}

static void ask_step(struct slow_reply *reply)
{
    struct question *question = reply->context;
    question->scope.is_whole = true;
    if (question_needs(reply, "step", &question->scope.step))
        ask_story(reply, write_step);
}

static void write_matches(struct slow_reply *reply)
{
    struct span id;
    write_open(&reply->out, NULL, '{');
    write_open(&reply->out, "steps", '[');
    for (struct span_cursor rows = result_rows(reply->bodies[READ_FIRST]);
         result_next_row(&rows, &id, 1);)
        write_span(&reply->out, NULL, id);
    write_close(&reply->out, ']');
    write_close(&reply->out, '}');
}

static void ask_matches(struct slow_reply *reply)
{
    struct question *question = reply->context;
    struct str text;
    if (!question_needs(reply, "q", &text))
        return;
    story_ask_matches(&question->session, text, &reply->statements[READ_FIRST]);
    question->write = write_matches;
    slow_reply_read(reply, story_was_read);
}

static void write_spans(struct slow_reply *reply)
{
    session_spans_write(&reply->out, reply->bodies[READ_THIRD]);
}

static void ask_spans(struct slow_reply *reply)
{
    struct question *question = reply->context;
    session_spans_ask(&question->session, reply->bodies[READ_FIRST], reply->bodies[READ_SECOND],
                      &reply->statements[READ_THIRD]);
    question->write = write_spans;
    slow_reply_read(reply, story_was_read);
}

static void ask_traces(struct slow_reply *reply)
{
    const struct question *question = reply->context;
    session_spans_ask_traces(&question->session, reply->bodies[READ_FIRST],
                             &reply->statements[READ_SECOND]);
    slow_reply_read(reply, ask_spans);
}

static void ask_span_columns(struct slow_reply *reply)
{
    session_spans_ask_columns(&reply->statements[READ_FIRST]);
    slow_reply_read(reply, ask_traces);
}

static void ask_about_session(struct api *api, struct http_request *request, struct filter *filter)
{
    static const struct {
        const char *ending;
        slow_step ask;
    } parts[] = {
        {"/export", ask_export},      {"/step", ask_step}, {"/matches", ask_matches},
        {"/spans", ask_span_columns}, {"", ask_outline},
    };
    size_t i = 0;
    while (!str_ends(str_of(request->path), parts[i].ending))
        i++;
    question_start(api, request, filter, parts[i].ask);
}

static void route_list(struct api *api, struct http_request *request)
{
    route_filtered(api, request, ask_list);
}

static void route_session(struct api *api, struct http_request *request)
{
    route_filtered(api, request, ask_about_session);
}

const struct route session_routes[] = {
    {"/api/sessions", "GET", route_list},
    {"/api/session", "GET", route_session},
    {"/api/session/export", "GET", route_session},
    {"/api/session/matches", "GET", route_session},
    {"/api/session/spans", "GET", route_session},
    {"/api/session/step", "GET", route_session},
    {NULL},
};
