#include "tma1/http/stream.h"

#include "connection.h"
#include "reply.h"

#include <stdlib.h>

#define DEFAULT_HEARTBEAT_MS 15000

/* These count only what the reader's socket would not take. The socket gets no second chance
 * until the loop turns, so a few small events are not held against a reader. */
#define BEHIND_EVENTS 64
#define BEHIND_BYTES ((size_t)1024 * 1024)
#define MAX_WAITING_BYTES ((size_t)4 * 1024 * 1024)

struct reader {
    struct stream_hub *hub;
    struct http_connection *connection;
    struct buf topic;
};

struct stream_hub {
    uv_timer_t heartbeat;
    uint64_t heartbeat_ms;
    struct reader readers[STREAM_MAX_READERS]; /* a place is free when it has no connection */
    size_t reader_count;
    bool closing;
};

static bool is_behind(const struct reader *reader)
{
    const struct sender *sender = &reader->connection->sender;
    return sender->waiting.len >= MAX_WAITING_BYTES ||
           (sender->waiting_messages >= BEHIND_EVENTS && sender->waiting.len >= BEHIND_BYTES);
}

static void on_heartbeat(uv_timer_t *timer)
{
    struct stream_hub *hub = timer->data;
    for (size_t i = 0; i < COUNT_OF(hub->readers); i++) {
        struct http_connection *connection = hub->readers[i].connection;
        if (connection && sender_is_empty(&connection->sender))
            http_connection_send(connection, &STR(": heartbeat\n\n"), 1);
    }
}

static void remove_reader(void *arg)
{
    struct reader *reader = arg;
    reader->connection->closed = NULL;
    reader->connection = NULL;
    buf_release(&reader->topic);
    reader->hub->reader_count--;
    if (reader->hub->reader_count == 0)
        uv_timer_stop(&reader->hub->heartbeat);
}

struct stream_hub *stream_hub_new(uv_loop_t *loop)
{
    struct stream_hub *hub = xcalloc(1, sizeof(*hub));
    uv_timer_init(loop, &hub->heartbeat);
    hub->heartbeat.data = hub;
    hub->heartbeat_ms = DEFAULT_HEARTBEAT_MS;
    return hub;
}

void stream_hub_set_heartbeat(struct stream_hub *hub, uint64_t interval_ms)
{
    hub->heartbeat_ms = interval_ms;
}

static void on_closed(uv_handle_t *handle)
{
    free(handle->data);
}

void stream_hub_close(struct stream_hub *hub)
{
    if (hub->closing)
        return;
    hub->closing = true;
    for (size_t i = 0; i < COUNT_OF(hub->readers); i++) {
        struct reader *reader = &hub->readers[i];
        if (reader->connection) {
            http_connection_close(reader->connection);
            remove_reader(reader);
        }
    }
    uv_close((uv_handle_t *)&hub->heartbeat, on_closed);
}

static void add_reader(struct stream_hub *hub, struct http_connection *connection, struct buf topic)
{
    struct reader *reader = hub->readers;
    while (reader->connection)
        reader++;
    *reader = (struct reader){hub, connection, topic};
    connection->closed = remove_reader;
    connection->closed_arg = reader;
    if (hub->reader_count == 0)
        uv_timer_start(&hub->heartbeat, on_heartbeat, hub->heartbeat_ms, hub->heartbeat_ms);
    hub->reader_count++;
}

void stream_hub_join(struct stream_hub *hub, struct http_request *request, struct str topic)
{
    if (hub->closing) {
        http_reply_error(request, 503, "the event stream has ended");
        return;
    }
    if (hub->reader_count == STREAM_MAX_READERS) {
        http_reply_error(request, 503, "too many event streams: the limit is %d",
                         STREAM_MAX_READERS);
        return;
    }
    /* Copied first, as it may point into the request. */
    struct buf own_topic = BUF_INIT;
    buf_add_str(&own_topic, topic);
    http_add_header(request, "Cache-Control", "no-cache");
    http_add_header(request, "X-Accel-Buffering", "no");
    struct http_connection *connection = reply_open_stream(request, "text/event-stream");
    if (connection)
        add_reader(hub, connection, own_topic);
    else
        buf_release(&own_topic);
}

bool stream_hub_has_readers(const struct stream_hub *hub)
{
    return hub->reader_count > 0;
}

void stream_hub_send(struct stream_hub *hub, struct str topic, struct str line)
{
    const struct str event[] = {STR("data: "), line, STR("\n\n")};
    for (size_t i = 0; i < COUNT_OF(hub->readers); i++) {
        struct reader *reader = &hub->readers[i];
        if (!reader->connection || is_behind(reader))
            continue;
        if (reader->topic.len == 0 || str_equal(buf_str(&reader->topic), topic))
            http_connection_send(reader->connection, event, COUNT_OF(event));
    }
}
