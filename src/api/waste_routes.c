/* GET /api/waste. The store's reads and the audits, which run off the loop, take turns. */
#include "routes.h"

#include "tma1/api/usage.h"
#include "tma1/http/form.h"
#include "tma1/reports/waste.h"
#include "tma1/store/reads.h"

#include <assert.h>
#include <stdlib.h>

#define SESSION_MAX_BYTES 4096

struct asking {
    struct api *api;
    struct http_request *request;
    struct usage_query query;
    struct buf session;
    size_t limit;
    struct prices *prices;
    struct waste *waste;
    struct buf statements[WASTE_READS];
    struct buf bodies[WASTE_READS];
    struct writer out; /* empty until the last round is taken */
    uv_work_t work;
};

static void release(struct asking *asking)
{
    for (size_t i = 0; i < WASTE_READS; i++) {
        buf_release(&asking->statements[i]);
        buf_release(&asking->bodies[i]);
    }
    buf_release(&asking->out.text);
    buf_release(&asking->session);
    waste_free(asking->waste);
    prices_free(asking->prices);
    usage_query_release(&asking->query);
    free(asking);
}

static void take_round(uv_work_t *work)
{
    struct asking *asking = CONTAINER_OF(work, struct asking, work);
    struct str bodies[WASTE_READS];
    for (size_t i = 0; i < WASTE_READS; i++) {
        bodies[i] = buf_str(&asking->bodies[i]);
        buf_clear(&asking->statements[i]);
    }
    waste_take(asking->waste, bodies, asking->prices);
    if (!waste_ask(asking->waste, asking->statements))
        waste_write(&asking->out, asking->waste, asking->limit);
}

static void was_read(const struct str bodies[], const struct error *failure, void *arg);

static void was_taken(uv_work_t *work, int status)
{
    (void)status; /* The work is never cancelled. */
    struct asking *asking = CONTAINER_OF(work, struct asking, work);
    if (asking->out.text.len > 0) {
        http_reply(asking->request, 200, JSON_TYPE, buf_str(&asking->out.text));
        release(asking);
    } else if (asking->api->has_stopped_serving) {
        http_reply_error(asking->request, 503, "the daemon is stopping");
        release(asking);
    } else {
        store_read_all(asking->api->store, asking->statements, WASTE_READS, was_read, asking);
    }
}

static void was_read(const struct str bodies[], const struct error *failure, void *arg)
{
    struct asking *asking = arg;
    if (failure) {
        reply_store_failure(asking->request, failure);
        release(asking);
        return;
    }
    for (size_t i = 0; i < WASTE_READS; i++) {
        buf_clear(&asking->bodies[i]);
        buf_add_str(&asking->bodies[i], bodies[i]);
    }
    int rc = uv_queue_work(asking->api->sync_timer.loop, &asking->work, take_round, was_taken);
    assert(rc == 0);
}

static void was_loaded(const struct error *failure, void *arg)
{
    struct asking *asking = arg;
    if (failure) {
        was_read(NULL, failure, asking);
        return;
    }
    asking->waste = waste_new(&asking->query.filter, buf_str(&asking->session));
    waste_ask(asking->waste, asking->statements);
    store_read_all(asking->api->store, asking->statements, WASTE_READS, was_read, asking);
}

static int read_parameters(struct asking *asking, struct str form, struct error *err)
{
    struct buf limit = BUF_INIT;
    int rc = 0;
    if (form_get(form, "session", &asking->session) > 1)
        rc = error_set(err, "'session' is given more than once");
    else if (asking->session.len > SESSION_MAX_BYTES)
        rc = error_set(err, "session is longer than %d bytes", SESSION_MAX_BYTES);
    else if (form_get(form, "limit", &limit) > 1)
        rc = error_set(err, "'limit' is given more than once");
    else
        rc = waste_parse_limit(buf_str(&limit), &asking->limit, err);
    buf_release(&limit);
    return rc < 0 ? -1 : api_read_usage_query(form, &asking->query, err);
}

static void route_waste(struct api *api, struct http_request *request)
{
    struct asking *asking = xmalloc(sizeof(*asking));
    *asking = (struct asking){.api = api, .request = request};
    struct error err;
    if (read_parameters(asking, str_of(request->query), &err) < 0) {
        http_reply_error(request, 400, "%s", err.message);
        release(asking);
        return;
    }
    asking->prices = ingest_prices(api->ingest);
    filter_load(&asking->query.filter, api->store, was_loaded, asking);
}

const struct route waste_routes[] = {
    {"/api/waste", "GET", route_waste},
    {NULL},
};
