#include "transfer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_MAX_REPLY_BYTES ((size_t)256 * 1024 * 1024)
#define MAX_REDIRECTS 10L

static void start_library(void)
{
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        abort();
}

void http_start_library(void)
{
    static uv_once_t once = UV_ONCE_INIT;
    uv_once(&once, start_library);
}

static size_t on_reply_bytes(char *bytes, size_t size, size_t count, void *arg)
{
    struct transfer *transfer = arg;
    size_t len = size * count;
    long status = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
    if (transfer->receive && status / 100 == 2) {
        curl_off_t body_length = -1;
        curl_easy_getinfo(transfer->easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &body_length);
        struct http_piece piece = {(int)status, body_length, {bytes, len}};
        return transfer->receive(&piece, transfer->receive_arg) ? len : 0;
    }
    if (len > transfer->max_reply_bytes - transfer->reply.len) {
        transfer->reply_too_large = true;
        return 0;
    }
    buf_add(&transfer->reply, bytes, len);
    return len;
}

/* form_add leaves alone much that a body may hold but a URL may not. */
static void set_url(CURL *easy, const char *url)
{
    struct buf escaped = BUF_INIT;
    bool in_query = false;
    for (const char *at = url; *at; at++) {
        unsigned char byte = (unsigned char)*at;
        if (in_query && (byte <= ' ' || byte > '~' || strchr("\"<>\\^`{|}", byte)))
            buf_printf(&escaped, "%%%02X", byte);
        else
            buf_add_char(&escaped, *at);
        in_query = in_query || byte == '?';
    }
    curl_easy_setopt(easy, CURLOPT_URL, buf_cstr(&escaped));
    buf_release(&escaped);
#if CURL_AT_LEAST_VERSION(7, 85, 0)
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
#else
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
}

static void set_method_and_body(CURL *easy, const struct http_call *call)
{
    const char *method = call->method ? call->method : "GET";
    if (strcmp(method, "HEAD") == 0) {
        curl_easy_setopt(easy, CURLOPT_NOBODY, 1L);
    } else if (strcmp(method, "GET") != 0 || call->body.len > 0) {
        curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, method);
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)call->body.len);
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, call->body.len > 0 ? call->body.ptr : "");
    }
}

static void follow_redirects(CURL *easy, const char *url)
{
    curl_easy_setopt(easy, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(easy, CURLOPT_MAXREDIRS, MAX_REDIRECTS);
    if (!str_starts(str_of(url), "https:"))
        return;
#if CURL_AT_LEAST_VERSION(7, 85, 0)
    curl_easy_setopt(easy, CURLOPT_REDIR_PROTOCOLS_STR, "https");
#else
    curl_easy_setopt(easy, CURLOPT_REDIR_PROTOCOLS, (long)CURLPROTO_HTTPS);
#endif
}

static void limit_stalls(CURL *easy, uint64_t stall_ms)
{
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, (long)stall_ms);
    curl_easy_setopt(easy, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(easy, CURLOPT_LOW_SPEED_TIME, (long)((stall_ms + 999) / 1000));
}

static void add_header(struct transfer *transfer, const char *line)
{
    transfer->headers = curl_slist_append(transfer->headers, line);
    if (!transfer->headers)
        abort();
}

void transfer_init(struct transfer *transfer, const struct http_call *call)
{
    http_start_library();
    CURL *easy = curl_easy_init();
    if (!easy)
        abort();
    *transfer = (struct transfer){
        .easy = easy,
        .max_reply_bytes = call->max_reply_bytes ? call->max_reply_bytes : DEFAULT_MAX_REPLY_BYTES,
        .receive = call->receive,
        .receive_arg = call->receive_arg,
    };
    set_url(easy, call->url);
    set_method_and_body(easy, call);

    add_header(transfer, "Expect:"); /* removes the header, and the round trip it costs */
    for (const char *const *line = call->headers; line && *line; line++)
        add_header(transfer, *line);
    if (call->bearer && *call->bearer) {
        char *line = xasprintf("Authorization: Bearer %s", call->bearer);
        add_header(transfer, line);
        free(line);
    }
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, transfer->headers);
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "tma1");
    if (call->user) {
        curl_easy_setopt(easy, CURLOPT_USERNAME, call->user);
        curl_easy_setopt(easy, CURLOPT_PASSWORD, call->password ? call->password : "");
    }
    if (!call->use_proxy)
        curl_easy_setopt(easy, CURLOPT_PROXY, "");
    if (call->ca_file)
        curl_easy_setopt(easy, CURLOPT_CAINFO, call->ca_file);
    if (call->trusts_any_certificate) {
        curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, 0L);
        curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, 0L);
    }
    if (call->follow_redirects)
        follow_redirects(easy, call->url);
    if (call->stall_ms > 0)
        limit_stalls(easy, call->stall_ms);

    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)call->timeout_ms);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->cause);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_reply_bytes);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
}

static int errno_of(CURLcode code)
{
    if (code == CURLE_COULDNT_CONNECT)
        return ECONNREFUSED;
    return code == CURLE_OPERATION_TIMEDOUT ? ETIMEDOUT : 0;
}

void transfer_result(const struct transfer *transfer, CURLcode code, struct http_result *result)
{
    *result = (struct http_result){.content_type = "", .body = STR_EMPTY};
    if (transfer->reply_too_large) {
        error_set(&result->error, "the reply is larger than %zu bytes", transfer->max_reply_bytes);
        return;
    }
    if (code != CURLE_OK) {
        const char *cause = transfer->cause[0] ? transfer->cause : curl_easy_strerror(code);
        error_set_code(&result->error, errno_of(code), "%s", cause);
        return;
    }
    long status = 0;
    char *content_type = NULL;
    curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(transfer->easy, CURLINFO_CONTENT_TYPE, &content_type);
    char *location = NULL;
    curl_easy_getinfo(transfer->easy, CURLINFO_REDIRECT_URL, &location);
    result->status = (int)status;
    result->location = location;
    result->body = buf_str(&transfer->reply);
    if (content_type)
        result->content_type = content_type;
}

void transfer_release(struct transfer *transfer)
{
    curl_easy_cleanup(transfer->easy);
    curl_slist_free_all(transfer->headers);
    buf_release(&transfer->reply);
}

int http_fetch(const struct http_call *call, struct buf *reply, struct error *err)
{
    struct transfer transfer;
    struct http_result result;
    transfer_init(&transfer, call);
    transfer_result(&transfer, curl_easy_perform(transfer.easy), &result);
    buf_add_str(reply, result.body);
    transfer_release(&transfer);
    if (result.status == 0)
        return error_set_code(err, result.error.code, "%s", result.error.message);
    return result.status;
}
