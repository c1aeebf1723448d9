#include "tma1/store/verdict.h"

#include "tma1/base/json.h"
#include "tma1/base/text.h"
#include "tma1/otlp/otlp.h"

#define MESSAGE_MAX 2048

/* A proxy's sign-in page also comes with status 200. Rows are too many to be parsed twice. */
static bool is_sql_result(const struct exchange *exchange)
{
    if (exchange->kind == REQUEST_READ)
        return str_starts(str_trim(exchange->body), "{");
    struct span root;
    return span_parse(exchange->body, &root, NULL) == 0 && span_given(span_get(root, "output"));
}

static struct judgement judge_success(const struct exchange *exchange, struct buf *message)
{
    if (exchange->kind == REQUEST_OTLP)
        return (struct judgement){.rejected = otlp_reply_rejected(exchange->body, message)};
    if (is_sql_result(exchange))
        return (struct judgement){VERDICT_DONE};
    buf_add_cstr(message, "the reply did not come from a store");
    return (struct judgement){VERDICT_RETRY};
}

/* Returns the error code. Some failures come as plain text, or with no body at all. */
static int read_failure(const struct exchange *exchange, struct buf *message)
{
    struct span root = {0};
    int64_t code = 0;
    if (span_parse(exchange->body, &root, NULL) == 0 && span_given(span_get(root, "error"))) {
        span_add_text(message, span_get(root, "error"), MESSAGE_MAX);
        span_int(span_get(root, "code"), &code);
        return (int)code;
    }
    buf_printf(message, "HTTP status %d", exchange->status);
    struct str text = text_cut(str_trim(exchange->body), MESSAGE_MAX);
    if (text.len > 0) {
        buf_add_cstr(message, ": ");
        text_add_repaired(message, text);
    }
    return 0;
}

/* The OTLP routes give no codes, so a missing database shows only in their words. */
static bool lacks_schema(const struct exchange *exchange, int code, struct str message)
{
    if (exchange->kind == REQUEST_OTLP && str_starts(message, "Failed to find schema"))
        return true;
    return exchange->kind != REQUEST_READ && (code == CODE_NO_TABLE || code == CODE_NO_DATABASE);
}

static enum verdict judge_failure(const struct exchange *exchange, int code, struct str message)
{
    switch (exchange->status) {
    case 400:
        return lacks_schema(exchange, code, message) ? VERDICT_NO_SCHEMA : VERDICT_REJECT;
    case 413:
    case 415:
    case 422:
        return VERDICT_REJECT;
    case 429:
        return exchange->sent_bytes > VERDICT_BODY_LIMIT ? VERDICT_REJECT : VERDICT_RETRY;
    case 500:
        if (!str_starts(exchange->body, "{"))
            return VERDICT_RETRY; /* from a proxy */
        if (code == CODE_INTERNAL || code == CODE_OUT_OF_MEMORY || code == 0)
            return VERDICT_RETRY_BRIEFLY;
        return VERDICT_REJECT;
    default:
        /* A refused login, a wrong address, a timeout, a busy store: none is the request's fault.
         */
        return VERDICT_RETRY;
    }
}

struct judgement verdict_judge(const struct exchange *exchange, struct buf *message)
{
    if (exchange->status == 200)
        return judge_success(exchange, message);
    int code = read_failure(exchange, message);
    return (struct judgement){judge_failure(exchange, code, buf_str(message)), code};
}
