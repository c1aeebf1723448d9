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

static void on_sources(const struct source *sources, size_t count, void *arg)
{
    struct visit *visit = arg;
    doctor_see_sources(visit->doctor, sources, count);
    uv_queue_work(visit->loop, &visit->work, examine, on_examined);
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
    ingest_sources(api->ingest, on_sources, visit);
}

const struct route doctor_routes[] = {
    {"/api/doctor", "GET", route_doctor},
    {NULL},
};
