/* Prompts: their scores, a model's reviews of them, and the insights that were saved. */
#include "filtered.h"
#include "slow_reply.h"

#include "tma1/base/clock.h"
#include "tma1/base/mask.h"
#include "tma1/http/form.h"
#include "tma1/reports/prompts.h"
#include "tma1/reports/review.h"
#include "tma1/store/reads.h"

#include <stdlib.h>
#include <string.h>

#define REVIEWS_AT_ONCE 3
#define INSIGHT_PREFIX "/api/insights/"
#define INSIGHT_SERIALS 10000000

static void write_prompts(struct slow_reply *reply)
{
    prompts_write(&reply->out, reply->bodies, &reply->filter);
}

static void score_prompts(struct slow_reply *reply)
{
    slow_reply_write(reply, write_prompts);
}

static void read_work(struct slow_reply *reply)
{
    prompts_ask_work(reply->statements, &reply->filter, reply->bodies[PROMPTS_NEWEST]);
    slow_reply_read(reply, score_prompts);
}

static void read_newest(struct slow_reply *reply)
{
    prompts_ask_newest(&reply->statements[PROMPTS_NEWEST], &reply->filter,
                       reply->bodies[PROMPTS_READ_COUNT]);
    slow_reply_read(reply, read_work);
}

static void read_sessions(struct api *api, struct http_request *request, struct filter *filter)
{
    struct slow_reply *reply = slow_reply_new(api, request, filter);
    prompts_ask_sessions(&reply->statements[PROMPTS_READ_COUNT], &reply->filter);
    slow_reply_read(reply, read_newest);
}

static void route_prompts(struct api *api, struct http_request *request)
{
    route_filtered(api, request, read_sessions);
}

static void route_reviewer(struct api *api, struct http_request *request)
{
    const struct llm_config *llm = &api->config->llm;
    struct writer out = {0};
    write_open(&out, NULL, '{');
    write_bool(&out, "available", llm->api_key != NULL);
    if (llm->api_key) {
        write_text(&out, "provider", str_of(llm_providers[llm->provider].name));
        write_text(&out, "model", str_of(llm_model(llm)));
        write_text(&out, "base_url", str_of(llm_base_url(llm)));
    }
    write_close(&out, '}');
    reply_written(request, &out);
}

struct reviewing {
    struct api *api;
    struct http_request *request;
};

static void on_reviewed(struct str json, const struct error *failure, void *arg)
{
    struct reviewing *reviewing = arg;
    reviewing->api->llm_calls--;
    if (failure)
        http_reply_error(reviewing->request, 502, "%s", failure->message);
    else
        http_reply(reviewing->request, 200, JSON_TYPE, json);
    free(reviewing);
}

/* Secrets in it reach neither a provider nor the store. */
static bool read_masked_body(struct http_request *request, struct span *body)
{
    if (!read_json_body(request, body))
        return false;
    mask_json(request->body.data, request->body.len);
    return true;
}

static void start_review(struct api *api, struct http_request *request,
                         const struct review_kind *kind)
{
    struct span body;
    if (!read_masked_body(request, &body))
        return;
    if (!api->config->llm.api_key) {
        http_reply_error(request, 400, "no API key: set one in Settings, or TMA1_LLM_API_KEY");
        return;
    }
    if (api->llm_calls == REVIEWS_AT_ONCE) {
        http_reply_error(request, 429, "%d reviews are under way: wait for one", REVIEWS_AT_ONCE);
        return;
    }
    if (!api->llm_client)
        api->llm_client = http_client_new(api->sync_timer.loop);
    struct reviewing *reviewing = xmalloc(sizeof(*reviewing));
    *reviewing = (struct reviewing){api, request};
    struct error err;
    if (review_start(api->llm_client, &api->config->llm, kind, body, on_reviewed, reviewing, &err) <
        0) {
        http_reply_error(request, 400, "%s", err.message);
        free(reviewing);
        return;
    }
    api->llm_calls++;
}

static void route_review_prompt(struct api *api, struct http_request *request)
{
    start_review(api, request, &review_of_prompt);
}

static void route_review_sample(struct api *api, struct http_request *request)
{
    start_review(api, request, &review_of_sample);
}

/* "20260102-030405-1234567", in UTC. */
static struct str new_insight_id(struct arena *arena, int64_t now_ms)
{
    char t[CLOCK_TEXT_SIZE];
    clock_format(now_ms, t);
    return arena_printf(arena, "%.4s%.2s%.2s-%.2s%.2s%.2s-%07d", t, t + 5, t + 8, t + 11, t + 14,
                        t + 17, (int)(uv_hrtime() / 100 % INSIGHT_SERIALS));
}

static struct sql_arg text_column(struct arena *arena, struct span body, const char *name)
{
    return SQL_ARG_TEXT(name, span_text(arena, span_get(body, name)));
}

/* A list is stored as JSON, and may be given as that text. */
static struct sql_arg list_column(struct arena *arena, struct span body, const char *name)
{
    struct span list = span_get(body, name);
    if (span_type(list) == SPAN_STRING && span_parse(span_text(arena, list), &list, NULL) < 0)
        list = (struct span){0};
    struct buf json = BUF_INIT;
    if (span_type(list) == SPAN_ARRAY)
        span_add_compact(&json, list, JSON_BODY_MAX);
    struct str text = arena_copy(arena, str_or(buf_str(&json), STR("[]")));
    buf_release(&json);
    return SQL_ARG_TEXT(name, text);
}

static struct sql_arg count_column(struct span body, const char *name)
{
    double number;
    bool fits = span_double(span_get(body, name), &number) && number >= 0 && number < INT32_MAX;
    return SQL_ARG_INT(name, fits ? (int64_t)(2 * number + 1) / 2 : 0);
}

static void save_insight(struct api *api, struct http_request *request, struct span body)
{
    struct arena arena = {0};
    int64_t now_ms = clock_now_ms();
    struct str id = new_insight_id(&arena, now_ms);
    const struct sql_arg columns[] = {
        SQL_ARG_TEXT("insight_id", id),
        SQL_ARG_TEXT("rubric_version", STR(REVIEW_RUBRIC_VERSION)),
        text_column(&arena, body, "summary"),
        text_column(&arena, body, "top_tip"),
        text_column(&arena, body, "model"),
        text_column(&arena, body, "time_range"),
        list_column(&arena, body, "patterns"),
        list_column(&arena, body, "sample_prompts"),
        count_column(body, "sample_size"),
        count_column(body, "total_prompts"),
        count_column(body, "avg_score"),
    };
    int64_t dropped = ingest_status(api->ingest).dropped;
    ingest_row(api->ingest, "prompt_insights", now_ms, id, columns, COUNT_OF(columns));
    if (ingest_status(api->ingest).dropped > dropped) {
        http_reply_error(request, 503, "cannot save the insight: the queue or the disk is full");
    } else {
        struct writer out = {0};
        write_open(&out, NULL, '{');
        write_text(&out, "insight_id", id);
        write_close(&out, '}');
        reply_when_stored(api, request, &out);
    }
    arena_release(&arena);
}

static void route_save_insight(struct api *api, struct http_request *request)
{
    struct span body;
    if (!read_masked_body(request, &body))
        return;
    struct store_status store = store_status(api->store);
    if (span_raw(span_get(body, "summary")).len == 0)
        http_reply_error(request, 400, "missing summary: expected a text");
    else if (store.state != STORE_READY)
        http_reply_error(request, 503, "cannot save the insight: %s", store.problem);
    else
        save_insight(api, request, body);
}

static void pass_on_rows(const struct str bodies[], const struct error *failure, void *request)
{
    reply_report(failure ? STR_EMPTY : bodies[0], failure, request);
}

static void route_insights(struct api *api, struct http_request *request)
{
    struct buf sql = BUF_INIT;
    if (str_starts(str_of(request->path), INSIGHT_PREFIX))
        SQL_RENDER(&sql, "reports/insights#one",
                   SQL_ARG_TEXT("id", str_of(request->path + strlen(INSIGHT_PREFIX))));
    else
        SQL_RENDER(&sql, "reports/insights#newest",
                   SQL_ARG_INT("most", form_int(str_of(request->query), "limit", 10, 1, 50)));
    store_read_all(api->store, &sql, 1, pass_on_rows, request);
    buf_release(&sql);
}

const struct route prompt_routes[] = {
    {"/api/prompts", "GET", route_prompts},
    {"/api/evaluate", "GET", route_reviewer},
    {"/api/evaluate", "POST", route_review_prompt},
    {"/api/evaluate/summary", "POST", route_review_sample},
    {"/api/insights", "GET", route_insights},
    {"/api/insights", "POST", route_save_insight},
    {INSIGHT_PREFIX, "GET", route_insights},
    {NULL},
};
