/* /v1/sql */
#include "duration.h"
#include "service.h"
#include "statement.h"

#include "tma1/base/clock.h"
#include "tma1/base/text.h"
#include "tma1/http/form.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_TIMEOUT_MS (60 * MS_PER_SECOND)
#define LONGEST_TIMEOUT_MS MS_PER_DAY
#define FORM_TYPE "application/x-www-form-urlencoded"

struct sql_task {
    struct engine_task task;
    struct service *service;
    struct http_request *request;
    int64_t started_ms;
    struct buf sql;
    size_t waiting_bytes;
    struct batch batch;
    struct buf reply;
    int rc;
    struct error err;
};

static void free_task(struct sql_task *task)
{
    buf_release(&task->sql);
    buf_release(&task->reply);
    free(task);
}

static void repair(struct buf *text)
{
    if (text_clean_length(buf_str(text)) == text->len)
        return;
    struct buf repaired = BUF_INIT;
    text_add_repaired(&repaired, buf_str(text));
    buf_release(text);
    *text = repaired;
}

static void run(struct engine_task *engine_task, struct catalog *catalog, struct reader *reader)
{
    struct sql_task *task = CONTAINER_OF(engine_task, struct sql_task, task);
    task->batch.catalog = catalog;
    task->batch.reader = reader;
    task->batch.output = &task->reply;
    repair(&task->sql);
    buf_add_cstr(&task->reply, "{\"output\":[");
    task->rc = batch_run(&task->batch, buf_str(&task->sql), &task->err);
}

static void done(struct engine_task *engine_task)
{
    struct sql_task *task = CONTAINER_OF(engine_task, struct sql_task, task);
    int64_t elapsed_ms = clock_steady_ms() - task->started_ms;
    task->service->waiting_bytes -= task->waiting_bytes;
    if (task->rc < 0 && task->err.code == FAILURE_INTERRUPTED &&
        atomic_load(&task->service->stopping))
        error_set_code(&task->err, FAILURE_STORAGE, "the store is stopping");
    if (task->rc == 0) {
        buf_printf(&task->reply, "],\"execution_time_ms\":%jd}", (intmax_t)elapsed_ms);
        http_add_header(task->request, "x-greptime-format", "greptimedb_v1");
        http_reply(task->request, 200, "application/json", buf_str(&task->reply));
    } else if (task->err.code == FAILURE_INTERRUPTED) {
        http_reply(task->request, failure_http_status(task->err.code), NULL, STR_EMPTY);
    } else {
        service_fail(task->request, &task->err, elapsed_ms);
    }
    free_task(task);
}

/* A field of the URL, or else of the form. Returns how many there are. */
static size_t get_field(const struct http_request *request, const char *name, struct buf *value)
{
    size_t count = form_get(str_of(request->query), name, value);
    if (count > 0 || strcmp(request->method, "POST") != 0)
        return count;
    return form_get(buf_str(&request->body), name, value);
}

static int read_options(struct sql_task *task, struct buf *value, struct error *err)
{
    const struct http_request *request = task->request;
    struct str database = get_field(request, "db", value) > 0 ? buf_str(value) : STR_EMPTY;
    if (service_check_database(request, database, err) < 0)
        return -1;
    if (get_field(request, "format", value) > 0 && !str_is(buf_str(value), "greptimedb_v1"))
        return error_set_code(err, FAILURE_UNSUPPORTED, "the only format is 'greptimedb_v1'");

    int64_t limit = INT64_MAX;
    if (form_get(str_of(request->query), "limit", value) > 0 &&
        (!str_to_int(buf_str(value), &limit) || limit < 0))
        return error_set_code(err, FAILURE_ARGUMENT, "the limit is not a number of rows");
    task->batch.max_rows = (uint64_t)limit;

    int64_t timeout_ms;
    if (!builtin_parse_duration(str_of(http_header(request, "x-greptime-timeout")), &timeout_ms))
        timeout_ms = DEFAULT_TIMEOUT_MS;
    if (timeout_ms == 0 || timeout_ms > LONGEST_TIMEOUT_MS)
        timeout_ms = LONGEST_TIMEOUT_MS;
    task->batch.deadline.steady_ms = task->started_ms + timeout_ms;
    return 0;
}

static int prepare(struct sql_task *task, bool may_write, struct error *err)
{
    struct buf value = BUF_INIT;
    int rc = read_options(task, &value, err);
    buf_release(&value);
    buf_release(&task->request->body);
    if (rc < 0)
        return -1;
    task->task.writes = batch_writes(buf_str(&task->sql));
    if (task->task.writes && !may_write)
        return error_set_code(err, FAILURE_NOT_PERMITTED,
                              "User is not authorized to perform this action");
    if (!task->task.writes)
        task->batch.deadline.cancelled = &task->service->stopping;
    return 0;
}

void service_sql(struct service *service, struct http_request *request, bool may_write)
{
    const char *text_type = "text/plain; charset=utf-8";
    if (strcmp(request->method, "POST") == 0 && !service_body_is(request, FORM_TYPE)) {
        http_reply(request, 415, text_type, STR("a POST needs the Content-Type " FORM_TYPE));
        return;
    }
    struct sql_task *task = xcalloc(1, sizeof(*task));
    task->task = (struct engine_task){.run = run, .done = done};
    task->service = service;
    task->request = request;
    task->started_ms = clock_steady_ms();
    size_t count = get_field(request, "sql", &task->sql);
    if (count == 1 && prepare(task, may_write, &task->err) == 0) {
        task->waiting_bytes = task->sql.len + sizeof(*task);
        service->waiting_bytes += task->waiting_bytes;
        builtin_engine_submit(service->engine, &task->task);
        return;
    }
    if (count == 0)
        error_set_code(&task->err, FAILURE_ARGUMENT, "sql parameter is required.");
    if (count > 1)
        http_reply(request, 422, text_type, STR("the form has the field `sql` twice"));
    else
        service_fail(request, &task->err, 0);
    free_task(task);
}
