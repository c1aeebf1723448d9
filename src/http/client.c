/* libcurl's multi-socket interface on a libuv loop: curl names the sockets and the deadline it
 * waits for, and we report when they come due. */
#include "tma1/http/client.h"

#include "transfer.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/queue.h>

#define KEPT_CONNECTIONS 32L

struct pending_call {
    TAILQ_ENTRY(pending_call) link;
    struct transfer transfer;
    struct buf body;
    http_done done;
    void *arg;
};

struct watch {
    uv_poll_t poll;
    struct http_client *client;
    curl_socket_t socket;
    int events;
};

struct http_client {
    CURLM *multi; /* NULL once closing */
    uv_timer_t timer;
    TAILQ_HEAD(, pending_call) calls;
};

static void finish(struct http_client *client, struct pending_call *call,
                   const struct http_result *result)
{
    TAILQ_REMOVE(&client->calls, call, link);
    call->done(result, call->arg);
    transfer_release(&call->transfer);
    buf_release(&call->body);
    free(call);
}

static void advance(struct http_client *client, curl_socket_t socket, int events)
{
    int count;
    curl_multi_socket_action(client->multi, socket, events, &count);
    while (client->multi) { /* a callback may close the client */
        const CURLMsg *message = curl_multi_info_read(client->multi, &count);
        if (!message)
            break;
        char *owner = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &owner);
        struct pending_call *call = (void *)owner;
        struct http_result result;
        transfer_result(&call->transfer, message->data.result, &result);
        curl_multi_remove_handle(client->multi, call->transfer.easy);
        finish(client, call, &result);
    }
}

static void on_poll(uv_poll_t *poll, int status, int events)
{
    struct watch *watch = poll->data;
    if (status < 0) {
        /* libuv has stopped watching. Let curl try the socket and find the real error. */
        events = watch->events;
        uv_poll_start(poll, events, on_poll);
    }
    int ready = (events & UV_READABLE ? CURL_CSELECT_IN : 0) |
                (events & UV_WRITABLE ? CURL_CSELECT_OUT : 0);
    advance(watch->client, watch->socket, ready);
}

static void on_deadline(uv_timer_t *timer)
{
    advance(timer->data, CURL_SOCKET_TIMEOUT, 0);
}

static void on_watch_closed(uv_handle_t *handle)
{
    free(handle->data);
}

static struct watch *watch_new(struct http_client *client, curl_socket_t socket)
{
    struct watch *watch = xcalloc(1, sizeof(*watch));
    if (uv_poll_init_socket(client->timer.loop, &watch->poll, socket) < 0) {
        free(watch);
        return NULL;
    }
    watch->poll.data = watch;
    watch->client = client;
    watch->socket = socket;
    curl_multi_assign(client->multi, socket, watch);
    return watch;
}

static int set_watch(CURL *easy, curl_socket_t socket, int wanted, void *arg, void *socket_arg)
{
    (void)easy;
    struct http_client *client = arg;
    struct watch *watch = socket_arg;
    if (wanted == CURL_POLL_REMOVE) {
        if (watch)
            uv_close((uv_handle_t *)&watch->poll, on_watch_closed);
        return 0;
    }
    if (!client->multi)
        return 0;
    if (!watch)
        watch = watch_new(client, socket);
    if (!watch)
        return -1;
    watch->events =
        (wanted & CURL_POLL_IN ? UV_READABLE : 0) | (wanted & CURL_POLL_OUT ? UV_WRITABLE : 0);
    uv_poll_start(&watch->poll, watch->events, on_poll);
    return 0;
}

static int set_deadline(CURLM *multi, long timeout_ms, void *arg)
{
    (void)multi;
    struct http_client *client = arg;
    if (timeout_ms < 0)
        uv_timer_stop(&client->timer);
    else
        uv_timer_start(&client->timer, on_deadline, (uint64_t)timeout_ms, 0);
    return 0;
}

struct http_client *http_client_new(uv_loop_t *loop)
{
    http_start_library();
    struct http_client *client = xcalloc(1, sizeof(*client));
    TAILQ_INIT(&client->calls);
    uv_timer_init(loop, &client->timer);
    client->timer.data = client;
    client->multi = curl_multi_init();
    if (!client->multi)
        abort();
    curl_multi_setopt(client->multi, CURLMOPT_MAXCONNECTS, KEPT_CONNECTIONS);
    curl_multi_setopt(client->multi, CURLMOPT_SOCKETFUNCTION, set_watch);
    curl_multi_setopt(client->multi, CURLMOPT_SOCKETDATA, client);
    curl_multi_setopt(client->multi, CURLMOPT_TIMERFUNCTION, set_deadline);
    curl_multi_setopt(client->multi, CURLMOPT_TIMERDATA, client);
    return client;
}

void http_client_send(struct http_client *client, const struct http_call *call, http_done done,
                      void *arg)
{
    struct pending_call *pending = xcalloc(1, sizeof(*pending));
    pending->done = done;
    pending->arg = arg;
    struct http_call own_call = *call;
    if (!call->lends_body) {
        buf_add_str(&pending->body, call->body);
        own_call.body = buf_str(&pending->body);
    }
    transfer_init(&pending->transfer, &own_call);
    curl_easy_setopt(pending->transfer.easy, CURLOPT_PRIVATE, (void *)pending);
    TAILQ_INSERT_TAIL(&client->calls, pending, link);
    /* Adding fails only for want of memory. A call made while closing is cancelled instead. */
    if (client->multi && curl_multi_add_handle(client->multi, pending->transfer.easy) != CURLM_OK)
        abort();
}

static void cancel_calls(struct http_client *client)
{
    struct http_result result = {.content_type = "", .body = STR_EMPTY};
    error_set_code(&result.error, ECANCELED, "the request was cancelled");
    while (!TAILQ_EMPTY(&client->calls))
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it cannot see TAILQ_REMOVE move the head */
        finish(client, TAILQ_FIRST(&client->calls), &result);
}

static void on_closed(uv_handle_t *handle)
{
    cancel_calls(handle->data);
    free(handle->data);
}

void http_client_close(struct http_client *client)
{
    CURLM *multi = client->multi;
    if (!multi)
        return;
    client->multi = NULL;
    for (struct pending_call *call = TAILQ_FIRST(&client->calls); call;
         call = TAILQ_NEXT(call, link))
        curl_multi_remove_handle(multi, call->transfer.easy);
    curl_multi_cleanup(multi);
    uv_close((uv_handle_t *)&client->timer, on_closed);
    cancel_calls(client);
}
