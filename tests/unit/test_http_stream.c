#include "http_rig.h"

#include "tma1/http/stream.h"

static struct stream_hub *hub;

static void join(struct http_request *request, void *arg)
{
    if (str_is(str_of(request->path), "/stream"))
        stream_hub_join(hub, request, str_of(request->query));
    else
        rig_handler(request, arg);
}

static int setup(void **state)
{
    int status = rig_setup(state);
    hub = stream_hub_new(&rig.loop);
    rig_listen((struct http_server_options){.handler = join});
    return status;
}

static int teardown(void **state)
{
    if (hub)
        stream_hub_close(hub);
    return rig_teardown(state);
}

static struct peer *subscribe(const char *topic)
{
    char *request = xasprintf("GET /stream?%s HTTP/1.1\r\n\r\n", topic);
    struct peer *peer = peer_ask(request);
    free(request);
    assert_int_equal(peer_take_head(peer), 200);
    return peer;
}

static void expect_text(struct peer *peer, const char *text)
{
    peer_take(peer, strlen(text), &peer->body);
    assert_string_equal(buf_cstr(&peer->body), text);
}

static void sends_each_reader_its_topic(void **state)
{
    (void)state;
    struct peer *all = subscribe("");
    struct peer *only_b = subscribe("b");
    assert_true(peer_head_has(all, "\r\nContent-Type: text/event-stream\r\n"));
    assert_true(peer_head_has(all, "\r\nCache-Control: no-cache\r\n"));
    assert_true(peer_head_has(all, "\r\nX-Accel-Buffering: no\r\n"));
    stream_hub_send(hub, STR("bb"), STR("1"));
    stream_hub_send(hub, STR_EMPTY, STR("2"));
    stream_hub_send(hub, STR("b"), STR("3"));
    expect_text(all, "data: 1\n\ndata: 2\n\ndata: 3\n\n");
    expect_text(only_b, "data: 3\n\n");
}

static void beats_only_while_someone_reads(void **state)
{
    (void)state;
    stream_hub_set_heartbeat(hub, 5);
    assert_false(stream_hub_has_readers(hub));
    assert_int_equal(rig_running_timers(), 0);
    struct peer *peer = subscribe("");
    assert_true(stream_hub_has_readers(hub));
    expect_text(peer, ": heartbeat\n\n: heartbeat\n\n");
    peer_close(peer);
    RUN_UNTIL(!stream_hub_has_readers(hub));
    assert_int_equal(rig_running_timers(), 0);
}

static void a_burst_reaches_a_healthy_reader(void **state)
{
    (void)state;
    enum {
        COUNT = 2000
    };
    struct peer *peer = subscribe("");
    char *overflow = xasprintf("%0*d", (int)(8 * MIB), 0); /* fills the socket */
    stream_hub_send(hub, STR_EMPTY, str_of(overflow));
    for (int i = 0; i < COUNT; i++)
        stream_hub_send(hub, STR_EMPTY, STR("x"));
    expect_text(peer, "data: ");
    expect_text(peer, overflow);
    expect_text(peer, "\n\n");
    for (int i = 0; i < COUNT; i++)
        expect_text(peer, "data: x\n\n");
    free(overflow);
}

static void a_slow_reader_misses_whole_events(void **state)
{
    (void)state;
    enum {
        COUNT = 1000,
        EVENT_BYTES = 32000
    };
    struct peer *slow = subscribe("");
    struct peer *healthy = subscribe("");
    char *line = xasprintf("%0*d", EVENT_BYTES, 0);
    char *event = xasprintf("data: %s\n\n", line);
    peer_set_reading(slow, false);
    for (int i = 0; i < COUNT; i++) {
        stream_hub_send(hub, STR_EMPTY, str_of(line));
        expect_text(healthy, event);
    }

    peer_set_reading(slow, true);
    RUN_UNTIL(rig_running_timers() == 1); /* its queue is empty, leaving the heartbeat */
    stream_hub_send(hub, STR_EMPTY, STR("end"));
    RUN_UNTIL(str_ends(buf_str(&slow->received), "data: end\n\n"));
    struct str rest = buf_str(&slow->received);
    int received = 0;
    for (; str_starts(rest, event); received++)
        rest = str_skip(rest, strlen(event));
    assert_str(rest, "data: end\n\n");
    assert_in_range(received, 64, COUNT - 1);
    free(event);
    free(line);
}

static void limits_readers(void **state)
{
    (void)state;
    for (int i = 0; i < STREAM_MAX_READERS; i++)
        subscribe("");
    peer_expect(peer_ask("GET /stream HTTP/1.1\r\n\r\n"), 503,
                "{\"error\":\"too many event streams: the limit is 64\"}");
    peer_close(&rig.peers[0]);
    rig_settle();
    subscribe("");
}

static void head_gets_no_stream(void **state)
{
    (void)state;
    struct peer *peer = peer_ask("HEAD /stream HTTP/1.1\r\n\r\n");
    assert_int_equal(peer_take_head(peer), 200);
    peer_expect_end(peer);
    assert_false(stream_hub_has_readers(hub));
}

static void ends_with_its_hub(void **state)
{
    (void)state;
    struct peer *peer = subscribe("");
    stream_hub_close(hub);
    hub = NULL;
    peer_expect_end(peer);
    rig_settle();
}

static void ends_with_its_server(void **state)
{
    (void)state;
    struct peer *peer = subscribe("");
    http_server_close(rig.server, 3600000, NULL, NULL);
    rig.server = NULL;
    stream_hub_send(hub, STR_EMPTY, STR("unsent"));
    peer_expect_end(peer);
    RUN_UNTIL(!stream_hub_has_readers(hub));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(sends_each_reader_its_topic, setup, teardown),
        cmocka_unit_test_setup_teardown(beats_only_while_someone_reads, setup, teardown),
        cmocka_unit_test_setup_teardown(a_burst_reaches_a_healthy_reader, setup, teardown),
        cmocka_unit_test_setup_teardown(a_slow_reader_misses_whole_events, setup, teardown),
        cmocka_unit_test_setup_teardown(limits_readers, setup, teardown),
        cmocka_unit_test_setup_teardown(head_gets_no_stream, setup, teardown),
        cmocka_unit_test_setup_teardown(ends_with_its_hub, setup, teardown),
        cmocka_unit_test_setup_teardown(ends_with_its_server, setup, teardown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
