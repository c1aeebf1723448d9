/* OTLP requests for tests, written as JSON with single quotes. */
#ifndef TMA1_TESTS_OTLP_REQUESTS_H
#define TMA1_TESTS_OTLP_REQUESTS_H

#include "unit.h"

#include "tma1/otlp/otlp.h"

#define SPANS(items) "{'resourceSpans': [{'scopeSpans': [{'spans': [" items "]}]}]}"
#define LOG_RECORDS(items) "{'resourceLogs': [{'scopeLogs': [{'logRecords': [" items "]}]}]}"
#define METRICS(items) "{'resourceMetrics': [{'scopeMetrics': [{'metrics': [" items "]}]}]}"

static inline char *with_double_quotes(const char *text)
{
    char *json = xstrdup(text);
    for (char *c = json; *c; c++) {
        if (*c == '\'')
            *c = '"';
    }
    return json;
}

static inline struct otlp_request *decode(struct otlp_body body)
{
    struct error err;
    struct otlp_request *request = otlp_request_decode(&body, &err);
    if (!request)
        fail_msg("%s", err.message);
    return request;
}

static inline struct otlp_request *decode_json(enum otlp_signal signal, const char *text)
{
    char *json = with_double_quotes(text);
    struct otlp_request *request =
        decode((struct otlp_body){signal, str_of(json), .is_json = true});
    free(json); /* a converted request no longer needs it */
    return request;
}

#endif
