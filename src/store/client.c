#include "client.h"

#include "tma1/base/clock.h"
#include "tma1/http/client.h"
#include "tma1/http/form.h"
#include "tma1/store/sql.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/queue.h>

#define READ_SECONDS 30
#define READ_GRACE_MS MS_PER_SECOND /* so that the store's own limit ends it first */
#define WRITE_TIMEOUT_MS (70 * MS_PER_SECOND)
#define SWEEP_SECONDS INT64_C(3600)
#define WAITING_READS_MAX 2048
#define TOO_MANY_READS "too many queries are waiting for the store"
#define PROBE_TIMEOUT_MS (10 * MS_PER_SECOND)
#define PRICE_TABLE "tma1_model_pricing"
#define NOT_READY "the store is not ready"

static const uint64_t brief_retry_delays_ms[] = {100, 400, 1600};

struct request {
    struct client *client;
    LIST_ENTRY(request) among_all;
    STAILQ_ENTRY(request) in_queue;
    uv_timer_t timer; /* defers a refusal, or a retry */
    enum request_kind kind;
    enum otlp_signal signal;
    struct buf body;
    struct {
        char *method;
        char *target; /* NULL for any other request */
        char *type_header;
    } prometheus;
    const char *database;
    const struct login *login;
    uint64_t timeout_ms;       /* 0 when it has `limits` instead, which the store is told */
    struct read_limits limits; /* 0 rows takes all */
    bool internal;
    bool writes_prices;
    bool holds_read_slot;
    size_t retries;
    store_done done;
    void *arg;
};

struct client {
    uv_loop_t *loop;
    const struct endpoint *endpoint;
    struct client_hooks hooks;
    struct http_client *http; /* NULL once cancelled */
    bool paused;
    LIST_HEAD(, request) requests;
    STAILQ_HEAD(, request) waiting_reads;
    int max_reads;
    int running_reads;
    int waiting_count;
    uv_timer_t closer;
    void (*closed)(void *arg);
    void *closed_arg;
};

static void dispatch(struct request *request);

static void free_client(uv_handle_t *closer)
{
    struct client *client = closer->data;
    client->closed(client->closed_arg);
    free(client);
}

static void close_when_idle(struct client *client)
{
    uv_handle_t *closer = (uv_handle_t *)&client->closer;
    if (client->closed && LIST_EMPTY(&client->requests) && !uv_is_closing(closer))
        uv_close(closer, free_client);
}

static void free_request(uv_handle_t *timer)
{
    struct request *request = timer->data;
    LIST_REMOVE(request, among_all);
    close_when_idle(request->client);
    buf_release(&request->body);
    free(request->prometheus.method);
    free(request->prometheus.target);
    free(request->prometheus.type_header);
    free(request);
}

static void admit_reads(struct client *client)
{
    while (client->running_reads < client->max_reads && !STAILQ_EMPTY(&client->waiting_reads)) {
        struct request *request = STAILQ_FIRST(&client->waiting_reads);
        STAILQ_REMOVE_HEAD(&client->waiting_reads, in_queue);
        client->waiting_count--;
        client->running_reads++;
        request->holds_read_slot = true;
        dispatch(request);
    }
}

static void finish(struct request *request, const struct store_reply *reply)
{
    request->done(reply, request->arg);
    if (request->holds_read_slot) {
        request->client->running_reads--;
        admit_reads(request->client);
    }
    uv_close((uv_handle_t *)&request->timer, free_request);
}

static void refuse(uv_timer_t *timer)
{
    finish(timer->data, &(struct store_reply){.verdict = STORE_RETRY, .error = NOT_READY});
}

static void refuse_as_busy(uv_timer_t *timer)
{
    finish(timer->data, &(struct store_reply){.verdict = STORE_RETRY, .error = TOO_MANY_READS});
}

/* A read outlives a client that has left, so the limit on connections does not bound these. */
static void queue_read(struct request *request)
{
    struct client *client = request->client;
    if (client->waiting_count >= WAITING_READS_MAX) {
        uv_timer_start(&request->timer, refuse_as_busy, 0, 0);
        return;
    }
    client->waiting_count++;
    STAILQ_INSERT_TAIL(&client->waiting_reads, request, in_queue);
    admit_reads(client);
}

static void retry(uv_timer_t *timer)
{
    dispatch(timer->data);
}

static enum store_verdict final_verdict(enum verdict verdict)
{
    if (verdict == VERDICT_DONE)
        return STORE_DONE;
    return verdict == VERDICT_RETRY || verdict == VERDICT_NO_SCHEMA ? STORE_RETRY : STORE_REJECT;
}

static void on_reply(struct request *request, const struct http_result *result)
{
    struct client *client = request->client;
    struct exchange exchange = {request->kind, request->body.len, result->status, result->body};
    struct buf message = BUF_INIT;
    struct judgement judgement = verdict_judge(&exchange, &message);
    if (judgement.verdict == VERDICT_RETRY_BRIEFLY &&
        request->retries < COUNT_OF(brief_retry_delays_ms)) {
        uv_timer_start(&request->timer, retry, brief_retry_delays_ms[request->retries++], 0);
    } else {
        if (judgement.verdict == VERDICT_NO_SCHEMA && !request->internal)
            client->hooks.schema_missing(client->hooks.arg);
        if (judgement.verdict == VERDICT_DONE && request->writes_prices)
            client->hooks.prices_written(client->hooks.arg);
        finish(request, &(struct store_reply){
                            .verdict = final_verdict(judgement.verdict),
                            .status = result->status,
                            .code = judgement.code,
                            .error = buf_cstr(&message),
                            .body = result->body,
                            .rejected = judgement.rejected,
                        });
    }
    buf_release(&message);
}

static void on_result(const struct http_result *result, void *arg)
{
    struct request *request = arg;
    if (result->status != 0 && request->prometheus.target) {
        finish(request, &(struct store_reply){.status = result->status,
                                              .error = "",
                                              .body = result->body,
                                              .content_type = result->content_type});
        return;
    }
    if (result->status != 0) {
        on_reply(request, result);
        return;
    }
    const struct client_hooks *hooks = &request->client->hooks;
    bool slow_query = request->kind == REQUEST_READ && result->error.code == ETIMEDOUT;
    if (!request->internal && !slow_query && result->error.code != ECANCELED)
        hooks->unreachable(result->error.message, hooks->arg);
    finish(request, &(struct store_reply){.verdict = STORE_RETRY, .error = result->error.message});
}

static void dispatch(struct request *request)
{
    struct client *client = request->client;
    const struct endpoint *endpoint = client->endpoint;
    if (!client->http || (client->paused && !request->internal)) {
        uv_timer_start(&request->timer, refuse, 0, 0);
        return;
    }
    char *database = xasprintf("x-greptime-db-name: %s", request->database);
    char *deadline = xasprintf("x-greptime-timeout: %" PRId64 "s", request->limits.seconds);
    uint64_t limit_ms = (uint64_t)(request->limits.seconds * MS_PER_SECOND + READ_GRACE_MS);
    const char *headers[] = {database, NULL, NULL, NULL};
    char *url;
    if (request->kind == REQUEST_OTLP) {
        url = xasprintf("%s/v1/otlp/v1/%s", endpoint->url, otlp_signal_name(request->signal));
        headers[1] = "Content-Type: application/x-protobuf";
        if (request->signal == OTLP_TRACES)
            headers[2] = "x-greptime-pipeline-name: greptime_trace_v1";
    } else if (request->prometheus.target) {
        url = xasprintf("%s/v1/prometheus/api/v1/%s", endpoint->url, request->prometheus.target);
        headers[1] = deadline;
        headers[2] = request->prometheus.type_header;
    } else {
        url = request->limits.rows > 0
                  ? xasprintf("%s/v1/sql?limit=%" PRId64, endpoint->url, request->limits.rows)
                  : xasprintf("%s/v1/sql", endpoint->url);
        headers[1] = "Content-Type: application/x-www-form-urlencoded";
        if (request->timeout_ms == 0)
            headers[2] = deadline;
    }
    struct http_call call = {
        .method = request->prometheus.target ? request->prometheus.method : "POST",
        .url = url,
        .headers = headers,
        .body = buf_str(&request->body),
        .lends_body = true,
        .user = request->login ? request->login->user : NULL,
        .password = request->login ? request->login->password : NULL,
        .timeout_ms = request->timeout_ms == 0 ? limit_ms : request->timeout_ms,
        .use_proxy = endpoint->remote,
        .ca_file = endpoint->ca_file,
    };
    http_client_send(client->http, &call, on_result, request);
    free(url);
    free(deadline);
    free(database);
}

static struct request *request_new(struct client *client, enum request_kind kind,
                                   struct str payload, store_done done, void *arg)
{
    const struct endpoint *endpoint = client->endpoint;
    struct request *request = xmalloc(sizeof(*request));
    *request = (struct request){
        .client = client,
        .kind = kind,
        .database = endpoint->database,
        .login = kind == REQUEST_READ ? &endpoint->reader : &endpoint->writer,
        .timeout_ms = kind == REQUEST_READ ? 0 : WRITE_TIMEOUT_MS,
        .limits.seconds = READ_SECONDS,
        .done = done,
        .arg = arg,
    };
    if (kind == REQUEST_OTLP)
        buf_add_str(&request->body, payload);
    else
        form_add(&request->body, "sql", payload);
    uv_timer_init(client->loop, &request->timer);
    request->timer.data = request;
    LIST_INSERT_HEAD(&client->requests, request, among_all);
    return request;
}

void client_read(struct client *client, struct str sql, store_done done, void *arg)
{
    client_read_limited(client, sql, (struct read_limits){.seconds = READ_SECONDS}, done, arg);
}

void client_read_limited(struct client *client, struct str sql, struct read_limits limits,
                         store_done done, void *arg)
{
    struct request *request = request_new(client, REQUEST_READ, sql, done, arg);
    request->limits = limits;
    queue_read(request);
}

void client_ask_prometheus(struct client *client, const struct prometheus_call *call,
                           store_done done, void *arg)
{
    struct request *request = request_new(client, REQUEST_READ, STR_EMPTY, done, arg);
    buf_clear(&request->body);
    buf_add_str(&request->body, call->body);
    request->prometheus.method = xstrdup(call->method);
    request->prometheus.target =
        xasprintf("%s%s%s", call->path, call->query[0] ? "?" : "", call->query);
    if (call->content_type)
        request->prometheus.type_header = xasprintf("Content-Type: %s", call->content_type);
    queue_read(request);
}

/* Its time grows with the store. Cut short, it would be sent again for ever, ahead of every row. */
static bool is_sweeping(struct str sql)
{
    static const char *const verbs[] = {"DELETE ", "ERASE ", "VACUUM", NULL};
    return str_starts_any(sql, verbs) && !str_contains(sql, "\"ts\" IN (");
}

void client_write(struct client *client, struct str sql, store_done done, void *arg)
{
    struct request *request = request_new(client, REQUEST_WRITE, sql, done, arg);
    request->writes_prices = str_contains(sql, PRICE_TABLE);
    if (is_sweeping(sql)) {
        request->timeout_ms = 0;
        request->limits.seconds = SWEEP_SECONDS;
    }
    dispatch(request);
}

void client_send_otlp(struct client *client, enum otlp_signal signal, struct str protobuf,
                      store_done done, void *arg)
{
    struct request *request = request_new(client, REQUEST_OTLP, protobuf, done, arg);
    request->signal = signal;
    dispatch(request);
}

void client_admin_public(struct client *client, struct str sql, store_done done, void *arg)
{
    struct request *request = request_new(client, REQUEST_WRITE, sql, done, arg);
    request->internal = true;
    request->database = "public";
    dispatch(request);
}

void client_admin(struct client *client, struct str sql, store_done done, void *arg)
{
    struct request *request = request_new(client, REQUEST_WRITE, sql, done, arg);
    request->internal = true;
    dispatch(request);
}

void client_probe(struct client *client, bool with_login, store_done done, void *arg)
{
    struct request *request =
        request_new(client, REQUEST_WRITE, sql_text("schema/admin#probe"), done, arg);
    request->internal = true;
    request->timeout_ms = PROBE_TIMEOUT_MS;
    if (!with_login)
        request->login = NULL;
    dispatch(request);
}

struct client *client_new(uv_loop_t *loop, const struct endpoint *endpoint, int max_reads,
                          struct client_hooks hooks)
{
    struct client *client = xmalloc(sizeof(*client));
    *client = (struct client){
        .loop = loop,
        .endpoint = endpoint,
        .hooks = hooks,
        .http = http_client_new(loop),
        .paused = true,
        .max_reads = max_reads > 0 ? max_reads : 1,
    };
    LIST_INIT(&client->requests);
    STAILQ_INIT(&client->waiting_reads);
    uv_timer_init(loop, &client->closer);
    client->closer.data = client;
    return client;
}

void client_set_max_reads(struct client *client, int max_reads)
{
    client->max_reads = max_reads;
    admit_reads(client);
}

void client_set_paused(struct client *client, bool paused)
{
    client->paused = paused;
}

void client_cancel(struct client *client)
{
    struct http_client *http = client->http;
    client->http = NULL;
    http_client_close(http);
    for (struct request *request = LIST_FIRST(&client->requests); request;
         request = LIST_NEXT(request, among_all)) {
        if (uv_is_active((uv_handle_t *)&request->timer))
            uv_timer_start(&request->timer, refuse, 0, 0);
    }
}

void client_close(struct client *client, void (*closed)(void *arg), void *arg)
{
    client->closed = closed;
    client->closed_arg = arg;
    close_when_idle(client);
}
