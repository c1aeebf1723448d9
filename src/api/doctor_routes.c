/* GET /api/doctor. What the daemon knows is gathered on the loop, and the rest off it. */
#include "routes.h"

#include "tma1/doctor/doctor.h"
#include "tma1/http/form.h"

#include <stdlib.h>

/* It may outlive the api, so it holds nothing of it. */
struct visit {
    uv_work_t work;
    uv_loop_t *loop;
    struct http_request *request;
    struct doctor *doctor;
    struct str report;
    int awaited; /* answers that must come before the examination */
};

static void examine(uv_work_t *work)
{
    struct visit *visit = CONTAINER_OF(work, struct visit, work);
    visit->report = doctor_examine(visit->doctor);
}

static void on_examined(uv_work_t *work, int status)
{
    (void)status; /* it is never cancelled */
    struct visit *visit = CONTAINER_OF(work, struct visit, work);
    http_add_header(visit->request, "Cache-Control", "no-store");
    http_reply(visit->request, 200, JSON_TYPE, visit->report);
    doctor_free(visit->doctor);
    free(visit);
}

static void note_answer(struct visit *visit)
{
    if (--visit->awaited == 0)
        uv_queue_work(visit->loop, &visit->work, examine, on_examined);
}

static void on_embedding_checked(struct str json, const struct error *failure, void *arg)
{
    (void)failure; /* the examination finds what is wrong with the database */
    struct visit *visit = arg;
    struct buf cause = BUF_INIT;
    span_add_text(&cause, span_get((struct span){json.ptr, json.len}, "error"), SIZE_MAX);
    if (cause.len > 0)
        doctor_see_embedding_failure(visit->doctor, buf_str(&cause));
    buf_release(&cause);
    note_answer(visit);
}

static void on_sources(const struct source *sources, size_t count, void *arg)
{
    struct visit *visit = arg;
    doctor_see_sources(visit->doctor, sources, count);
    note_answer(visit);
}

static void route_doctor(struct api *api, struct http_request *request)
{
    struct doctor *doctor = doctor_new(api->config);
    struct store_status store = store_status(api->store);
    struct ingest_status ingest = ingest_status(api->ingest);
    char *dashboard = api_address(api->config->host, api->port);
    doctor_see_daemon(doctor, api->port, dashboard, &store, &ingest);
    free(dashboard);

    struct arena arena = {0};
    struct str form = str_of(request->query);
    doctor_see_caller(doctor, form_text(&arena, form, "version"),
                      form_text(&arena, form, "folders"));
    arena_release(&arena);

    struct visit *visit = xmalloc(sizeof(*visit));
    *visit = (struct visit){.loop = api->sync_timer.loop, .request = request, .doctor = doctor};
    bool embeds = api->config->embedding.provider != EMBEDDING_NONE;
    visit->awaited = embeds ? 2 : 1;
    if (embeds)
        knowledge_ask(api->knowledge, operation_named(STR("embedding_check")),
                      &(struct asker){.is_owner = true}, (struct span){0}, on_embedding_checked,
                      visit);
    ingest_sources(api->ingest, on_sources, visit);
}

const struct route doctor_routes[] = {
    {"/api/doctor", "GET", route_doctor},
    {NULL},
};
