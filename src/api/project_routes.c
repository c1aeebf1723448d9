/* A project's builds, outside changes and index, as the MCP tools give them. */
#include "routes.h"

#include "tma1/base/clock.h"
#include "tma1/http/form.h"
#include "tma1/sensors/project_json.h"

#define SINCE_MINUTES_MAX (INT64_C(10) * 366 * 24 * 60)

static int64_t minutes_of(const struct http_request *request)
{
    int64_t minutes =
        form_int(str_of(request->query), "since_min", CHANGES_DEFAULT_MINUTES, 1, INT64_MAX);
    return minutes < SINCE_MINUTES_MAX ? minutes : SINCE_MINUTES_MAX;
}

static void answer(const struct project_view *view, struct str problem, void *arg)
{
    struct http_request *request = arg;
    if (!view) {
        http_reply_error(request, 503, "the folder could not be read in time");
        return;
    }
    struct writer out = {0};
    int64_t now_ms = clock_now_ms();
    if (str_ends(str_of(request->path), "/changes"))
        project_write_changes_since(&out, NULL, view, minutes_of(request), problem, now_ms);
    else if (str_ends(str_of(request->path), "/state"))
        project_write_state(&out, NULL, view, now_ms);
    else if (view->build.last_event_ms > 0 || view->has_history || problem.len == 0)
        project_write_build(&out, NULL, view, now_ms);
    if (out.text.len > 0)
        http_reply(request, 200, JSON_TYPE, buf_str(&out.text));
    else
        http_reply_error(request, 503, "%.*s", STR_ARG(problem));
    buf_release(&out.text);
}

static void route_project(struct api *api, struct http_request *request)
{
    struct arena arena = {0};
    const struct project_question question = {
        .cwd = form_text(&arena, str_of(request->query), "cwd"),
        .tag = form_text(&arena, str_of(request->query), "tag"),
        .since_ms = clock_now_ms() - minutes_of(request) * MS_PER_MINUTE,
    };
    if (str_starts(question.cwd, "/") && question.cwd.len < PATH_MAX_BYTES)
        sensors_ask(api->sensors, &question, answer, request);
    else
        http_reply_error(request, 400, "'cwd' must be the absolute path of a folder");
    arena_release(&arena);
}

static void route_build_events(struct api *api, struct http_request *request)
{
    struct str rest = buf_str(&request->body);
    struct arena arena = {0};
    struct envelope envelope;
    struct build_event event;
    bool is_valid = true;
    while (is_valid && rest.len > 0) {
        is_valid = envelope_take(&rest, &envelope) == ENVELOPE_OK &&
                   build_event_decode(&arena, &envelope, &event) &&
                   event.time_ms < clock_now_ms() + MS_PER_DAY;
        if (is_valid)
            sensors_take_build_event(api->sensors, &event);
        arena_clear(&arena);
    }
    arena_release(&arena);
    if (is_valid)
        http_reply(request, 200, JSON_TYPE, STR("{}"));
    else
        http_reply_error(request, 400, "the body is not what 'tma1 build' of this release sends");
}

const struct route project_routes[] = {
    {BUILD_EVENTS_ROUTE, "POST", route_build_events},
    {"/api/project/build", "GET", route_project},
    {"/api/project/changes", "GET", route_project},
    {"/api/project/state", "GET", route_project},
    {NULL},
};
