/* /v1/otlp/v1/traces, logs and metrics. A request is stored whole or not at all. */
#include "otlp_write.h"
#include "service.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define TRACE_PIPELINE "greptime_trace_v1"

struct otlp_task {
    struct engine_task task;
    struct service *service;
    struct http_request *request;
    struct otlp_body body;
    int status;
    struct buf reply;
    struct error err;
};

static int status_of_bad_body(int code)
{
    if (code == EFBIG)
        return 413;
    return code == ENOTSUP ? 415 : 400;
}

static void run(struct engine_task *engine_task, struct catalog *catalog, struct reader *reader)
{
    (void)reader;
    struct otlp_task *task = CONTAINER_OF(engine_task, struct otlp_task, task);
    struct otlp_request *decoded = otlp_request_decode(&task->body, &task->err);
    if (!decoded) {
        task->status = status_of_bad_body(task->err.code);
        return;
    }
    int rc = catalog_begin(catalog, &task->err);
    if (rc == 0)
        rc = catalog_end(catalog, otlp_write(catalog, decoded, &task->reply, &task->err),
                         &task->err);
    task->status = rc == 0 ? 200 : failure_http_status(task->err.code);
    otlp_request_free(decoded);
}

static void done(struct engine_task *engine_task)
{
    struct otlp_task *task = CONTAINER_OF(engine_task, struct otlp_task, task);
    task->service->waiting_bytes -= task->body.bytes.len;
    if (task->status == 200)
        http_reply(task->request, 200, "application/x-protobuf", buf_str(&task->reply));
    else
        http_reply_error(task->request, task->status, "%s", task->err.message);
    buf_release(&task->reply);
    free(task);
}

static int check_request(const struct http_request *request, enum otlp_signal signal,
                         bool may_write, struct error *err)
{
    const char *pipeline = http_header(request, "x-greptime-pipeline-name");
    if (!may_write)
        return error_set_code(err, FAILURE_NOT_PERMITTED,
                              "User is not authorized to perform this action");
    if (service_body_is(request, "application/json"))
        return error_set_code(err, FAILURE_ARGUMENT,
                              "Unsupported content type 'application/json': send protobuf");
    if (signal == OTLP_TRACES && !pipeline)
        return error_set_code(err, FAILURE_ARGUMENT, "Pipeline is required for this API.");
    if (signal == OTLP_TRACES && strcmp(pipeline, TRACE_PIPELINE) != 0)
        return error_set_code(err, FAILURE_ARGUMENT, "the only pipeline is '" TRACE_PIPELINE "'");
    return service_check_database(request, STR_EMPTY, err);
}

void service_otlp(struct service *service, struct http_request *request, enum otlp_signal signal,
                  bool may_write)
{
    struct error err = {0};
    if (check_request(request, signal, may_write, &err) < 0) {
        http_reply_error(request, failure_http_status(err.code), "%s", err.message);
        return;
    }
    struct otlp_task *task = xcalloc(1, sizeof(*task));
    task->task = (struct engine_task){.writes = true, .run = run, .done = done};
    task->service = service;
    task->request = request;
    task->body = (struct otlp_body){
        .signal = signal,
        .bytes = buf_str(&request->body),
        .encoding = str_of(http_header(request, "Content-Encoding")),
    };
    service->waiting_bytes += task->body.bytes.len;
    builtin_engine_submit(service->engine, &task->task);
}
