#include "stage.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"
#include "tma1/base/hash.h"
#include "tma1/base/json.h"
#include "tma1/http/client.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REQUEST_TIMEOUT_MS 120000

void stage_json(struct buf *out, const char *pattern, ...)
{
    va_list values;
    va_start(values, pattern);
    char time[CLOCK_TEXT_SIZE];
    for (const char *at = pattern; *at; at++) {
        if (*at != '%') {
            buf_add_char(out, (char)(*at == '\'' ? '"' : *at));
            continue;
        }
        switch (*++at) {
        case 's':
            json_add_string(out, str_of(va_arg(values, const char *)));
            break;
        case 'r':
            buf_add_cstr(out, va_arg(values, const char *));
            break;
        case 'd':
            buf_add_int(out, va_arg(values, int));
            break;
        case 't':
            clock_format(va_arg(values, int64_t), time);
            json_add_string(out, str_of(time));
            break;
        default:
            buf_printf(out, "\"%" PRId64 "\"", va_arg(values, int64_t) * NS_PER_MS);
        }
    }
    va_end(values);
}

struct buf *stage_item(struct buf *list)
{
    if (list->len > 0)
        buf_add_char(list, ',');
    return list;
}

static int append(const char *path, struct str bytes, struct error *err)
{
    char *folder = str_dup(path_parent(str_of(path)));
    int rc = fs_make_dirs(folder, err);
    free(folder);
    if (rc < 0)
        return -1;
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (fd < 0 || fs_write_all(fd, bytes) < 0)
        rc = error_errno(err, "cannot write '%s'", path);
    if (fd >= 0)
        close(fd);
    return rc;
}

void stage_append(struct stage *stage, const char *path, struct str bytes)
{
    char *whole = xasprintf("%s/%s", stage->home, path);
    if (!stage->has_failed)
        stage->has_failed = append(whole, bytes, &stage->failure) < 0;
    free(whole);
}

void stage_post(struct stage *stage, const char *target, const char *header, struct str json)
{
    if (stage->has_failed)
        return;
    char *url = xasprintf("%s%s", stage->url, target);
    const char *const headers[] = {"Content-Type: application/json", header, NULL};
    const struct http_call call = {
        .method = "POST",
        .url = url,
        .headers = headers,
        .body = json,
        .timeout_ms = REQUEST_TIMEOUT_MS,
    };
    struct buf reply = BUF_INIT;
    int status = http_fetch(&call, &reply, &stage->failure);
    if (status > 0 && status != 200)
        error_set(&stage->failure, "%s answered %d: %.200s", target, status, buf_cstr(&reply));
    stage->has_failed = status != 200;
    buf_release(&reply);
    free(url);
}

void stage_export(struct stage *stage, const char *service, const char *signal, struct buf *items)
{
    if (items->len == 0)
        return;
    const char *kind = "Metrics", *list = "metrics";
    if (strcmp(signal, "traces") == 0) {
        kind = "Spans";
        list = "spans";
    } else if (strcmp(signal, "logs") == 0) {
        kind = "Logs";
        list = "logRecords";
    }
    struct buf resource = BUF_INIT, body = BUF_INIT;
    stage_text(&resource, "service.name", service);
    stage_json(&body, "{'resource%r':[{'resource':{'attributes':[%r]},'scope%r':[{%s:[%r]}]}]}",
               kind, buf_cstr(&resource), kind, list, buf_cstr(items));
    char *target = xasprintf("/v1/%s", signal);
    stage_post(stage, target, NULL, buf_str(&body));
    free(target);
    buf_release(&resource);
    buf_release(&body);
    buf_release(items);
}

void stage_text(struct buf *attributes, const char *key, const char *text)
{
    stage_json(stage_item(attributes), "{'key':%s,'value':{'stringValue':%s}}", key, text);
}

void stage_number(struct buf *attributes, const char *key, int number)
{
    stage_json(stage_item(attributes), "{'key':%s,'value':{'intValue':%d}}", key, number);
}

static void add_trace_id(struct buf *out, uint64_t trace)
{
    struct hash hash = {0};
    char digits[HASH_TEXT_SIZE];
    hash_add_int(&hash, (int64_t)trace);
    stage_json(out, ",'traceId':%s", hash_format(hash, digits).ptr);
}

void stage_span(struct buf *spans, const struct stage_span *span, struct buf *attributes)
{
    stage_json(stage_item(spans), "{'name':%s,'startTimeUnixNano':%n,'endTimeUnixNano':%n",
               span->name, span->start_ms, span->start_ms + span->duration_ms);
    add_trace_id(spans, span->trace);
    buf_printf(spans, ",\"spanId\":\"%016" PRIx64 "\"", span->id);
    if (span->parent != 0)
        buf_printf(spans, ",\"parentSpanId\":\"%016" PRIx64 "\"", span->parent);
    if (span->error)
        stage_json(spans, ",'status':{'code':2,'message':%s}", span->error);
    stage_json(spans, ",'attributes':[%r]}", buf_cstr(attributes));
    buf_release(attributes);
}

void stage_log(struct buf *logs, uint64_t trace, int64_t ms, const char *body,
               struct buf *attributes)
{
    stage_json(stage_item(logs), "{'timeUnixNano':%n,'body':{'stringValue':%s}", ms, body);
    add_trace_id(logs, trace);
    stage_json(logs, ",'attributes':[%r]}", buf_cstr(attributes));
    buf_release(attributes);
}

void stage_metric(struct buf *metrics, const struct stage_point *point, struct buf *attributes)
{
    stage_json(stage_item(metrics), "{'name':%s,%s:{'aggregationTemporality':%d,", point->name,
               point->count > 0 ? "histogram" : "sum", point->is_total ? 2 : 1);
    if (point->count > 0)
        stage_json(metrics, "'dataPoints':[{'sum':%d,'count':%d,'bucketCounts':[%d],", point->value,
                   point->count, point->count);
    else
        stage_json(metrics, "'isMonotonic':true,'dataPoints':[{'asDouble':%d,", point->value);
    stage_json(metrics, "'timeUnixNano':%n,'attributes':[%r]}]}}", point->ms, buf_cstr(attributes));
    buf_release(attributes);
}

int stage_pick(uint64_t *state, int least, int most)
{
    *state = hash_bytes(STR_BYTES_OF(*state));
    return least + (int)(*state % (uint64_t)(most - least + 1));
}
