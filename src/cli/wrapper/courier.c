/* An event has its id and time from the start, so one that is both sent and spooled is one row. */
#include "courier.h"

#include "../lock.h"
#include "tma1/base/clock.h"
#include "tma1/base/spooling.h"
#include "tma1/http/client.h"
#include "tma1/ingest/own_row.h"

#include <pthread.h>
#include <stdlib.h>
#include <uv.h>

#define REQUEST_MS_MAX 1000
#define FINISH_MS_MAX 50
/* Output past this is dropped while the disk is as slow as the daemon. */
#define QUEUE_BYTES_MAX ((size_t)16 * 1024 * 1024)

struct courier {
    const struct config *config;
    uv_mutex_t lock; /* guards the rest */
    uv_cond_t changed;
    struct buf waiting; /* envelopes */
    struct buf carried; /* those that the thread has taken, which it reads unlocked */
    bool is_spooling;
    bool is_finished;
    int64_t lost;
};

/* Only to the daemon of our own data directory, never to whatever has the port. */
static bool send_to_daemon(const struct config *config, struct str envelopes)
{
    struct lock_holder daemon;
    if (!lock_find_daemon(config, &daemon))
        return false;
    char *url = xasprintf("%s" BUILD_EVENTS_ROUTE, daemon.url);
    const struct http_call call = {
        .method = "POST",
        .url = url,
        .headers = (const char *const[]){"Content-Type: application/octet-stream", NULL},
        .body = envelopes,
        .bearer = daemon.token,
        .timeout_ms = REQUEST_MS_MAX,
    };
    struct buf reply = BUF_INIT;
    struct error err;
    int status = http_fetch(&call, &reply, &err);
    buf_release(&reply);
    free(url);
    return status == 200;
}

/* Returns how many were lost. */
static int64_t send_to_spool(const struct config *config, struct str envelopes)
{
    int64_t lost = 0;
    for (struct envelope event; envelope_take(&envelopes, &event) == ENVELOPE_OK;) {
        if (!spool_keep(config->data_dir, &event)) {
            (void)spool_count_dropped(config->data_dir, 1);
            lost++;
        }
    }
    return lost;
}

static void carry(void *arg)
{
    struct courier *courier = arg;
    uv_mutex_lock(&courier->lock);
    while (!courier->is_finished) {
        if (courier->waiting.len == 0) {
            uv_cond_wait(&courier->changed, &courier->lock);
            continue;
        }
        courier->carried = courier->waiting;
        courier->waiting = BUF_INIT;
        uv_mutex_unlock(&courier->lock);
        bool is_sent = send_to_daemon(courier->config, buf_str(&courier->carried));
        uv_mutex_lock(&courier->lock);
        if (!is_sent && !courier->is_finished) {
            courier->is_spooling = true;
            uv_mutex_unlock(&courier->lock);
            int64_t lost = send_to_spool(courier->config, buf_str(&courier->carried));
            uv_mutex_lock(&courier->lock);
            courier->lost += lost;
            courier->is_spooling = false;
        }
        buf_release(&courier->carried);
        uv_cond_broadcast(&courier->changed);
    }
    uv_mutex_unlock(&courier->lock);
}

struct courier *courier_start(const struct config *config)
{
    struct courier *courier = xcalloc(1, sizeof(*courier));
    courier->config = config;
    /* These fail only for want of memory or threads, which is fatal. The thread is never joined,
     * since a daemon that hangs must not hold up the end of a build. */
    pthread_t thread;
    if (uv_mutex_init(&courier->lock) || uv_cond_init(&courier->changed) ||
        (config && (uv_thread_create(&thread, carry, courier) || pthread_detach(thread))))
        abort();
    return courier;
}

void courier_add(struct courier *courier, const struct build_event *event)
{
    if (!courier->config)
        return;
    struct buf body = BUF_INIT;
    build_event_encode(&body, event);
    const struct envelope row = {event->id, STR(OWN_ROW_SOURCE), event->time_ms, buf_str(&body)};
    uv_mutex_lock(&courier->lock);
    if (courier->waiting.len < QUEUE_BYTES_MAX || !str_is(event->type, "output"))
        envelope_add(&courier->waiting, &row);
    else
        courier->lost++;
    uv_cond_broadcast(&courier->changed);
    uv_mutex_unlock(&courier->lock);
    buf_release(&body);
}

int64_t courier_finish(struct courier *courier)
{
    int64_t deadline_ms = clock_steady_ms() + FINISH_MS_MAX;
    uv_mutex_lock(&courier->lock);
    while (courier->waiting.len + courier->carried.len > 0) {
        int64_t left_ms = deadline_ms - clock_steady_ms();
        if (courier->is_spooling)
            uv_cond_wait(&courier->changed, &courier->lock);
        else if (left_ms > 0)
            (void)uv_cond_timedwait(&courier->changed, &courier->lock, left_ms * NS_PER_MS);
        else
            break;
    }
    courier->is_finished = true;
    int64_t lost = courier->lost + send_to_spool(courier->config, buf_str(&courier->carried)) +
                   send_to_spool(courier->config, buf_str(&courier->waiting));
    uv_mutex_unlock(&courier->lock);
    return lost;
}
