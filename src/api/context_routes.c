/* What perception knows: the context that MCP tools read, the emit log, and the replay. */
#include "routes.h"

#include "tma1/base/clock.h"
#include "tma1/http/form.h"
#include "tma1/perception/emit_log.h"
#include "tma1/perception/replay.h"

#define DAYS_DEFAULT 7
#define DAYS_MAX 30

static void reply_description(struct str json, void *request)
{
    http_reply(request, 200, JSON_TYPE, json);
}

static void describe(struct api *api, struct http_request *request, enum topic topic)
{
    static const char *const yes[] = {"true", "1", NULL};
    struct arena arena = {0};
    struct str form = str_of(request->query);
    struct inquiry inquiry = {
        .topic = topic,
        .caller.session_id = form_text(&arena, form, "session_id"),
        .caller.tool_use_id = form_text(&arena, form, "tool_use_id"),
        .caller.agent_source = form_text(&arena, form, "agent"),
        .caller.cwd = form_text(&arena, form, "cwd"),
    };
    if (str_is_any(form_text(&arena, form, "verbose"), yes))
        inquiry.action_limit =
            tool_number(form_int(form, "action_limit", 0, 0, INT64_MAX), 50, 1, 200);
    perception_describe(api->perception, &inquiry, reply_description, request);
    arena_release(&arena);
}

static void route_caller(struct api *api, struct http_request *request)
{
    describe(api, request, TOPIC_CALLER);
}

static void route_bundle(struct api *api, struct http_request *request)
{
    describe(api, request, TOPIC_BUNDLE);
}

static void route_session_state(struct api *api, struct http_request *request)
{
    describe(api, request, TOPIC_SESSION);
}

static void route_session_anomalies(struct api *api, struct http_request *request)
{
    describe(api, request, TOPIC_ANOMALIES);
}

static void route_findings(struct api *api, struct http_request *request)
{
    describe(api, request, TOPIC_FINDINGS);
}

static void route_emits(struct api *api, struct http_request *request)
{
    struct str form = str_of(request->query);
    struct buf session = BUF_INIT;
    form_get(form, "session_id", &session);
    int64_t from_ms = form_int(form, "from", clock_now_ms() - MS_PER_DAY, 0, clock_now_ms());
    emit_log_latest(api->store, buf_str(&session), from_ms, form_int(form, "limit", 50, 1, 500),
                    reply_report, request);
    buf_release(&session);
}

static void route_budget(struct api *api, struct http_request *request)
{
    struct str form = str_of(request->query);
    emit_log_budget(api->store, form_int(form, "days", DAYS_DEFAULT, 1, DAYS_MAX),
                    form_int(form, "budget", 5, 1, INT32_MAX), reply_report, request);
}

static void route_follow_rate(struct api *api, struct http_request *request)
{
    struct str form = str_of(request->query);
    emit_log_follow_rate(api->store, form_int(form, "days", DAYS_DEFAULT, 1, DAYS_MAX),
                         form_int(form, "window", 5, 1, 50), reply_report, request);
}

static void route_replay(struct api *api, struct http_request *request)
{
    struct arena arena = {0};
    struct str form = str_of(request->query);
    const struct replay_wish wish = {
        .from_ms = form_int(form, "from", 1, 1, clock_now_ms()),
        .session = form_text(&arena, form, "session"),
        .project = form_text(&arena, form, "project"),
    };
    struct config config = *api->config;
    config.context_threshold =
        form_int(form, "context_threshold", config.context_threshold, 1, INT32_MAX);
    if (rule_modes_parse(form_text(&arena, form, "rules"), config.rule_modes))
        replay_start(api->sync_timer.loop, &config, api->store, api->ingest, &wish, reply_report,
                     request);
    else
        http_reply_error(request, 400,
                         "the rules must be a list such as all=off,test_stuck=inject");
    arena_release(&arena);
}

const struct route context_routes[] = {
    {"/api/anomalies", "GET", route_emits},
    {"/api/anomalies/budget", "GET", route_budget},
    {"/api/anomalies/follow-rate", "GET", route_follow_rate},
    {"/api/context/anomalies", "GET", route_session_anomalies},
    {"/api/context/bundle", "GET", route_bundle},
    {"/api/context/caller", "GET", route_caller},
    {"/api/context/findings", "GET", route_findings},
    {"/api/context/session", "GET", route_session_state},
    {"/api/replay", "GET", route_replay},
    {NULL},
};
