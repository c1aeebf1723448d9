/* The server's limits, timeouts and closing. */
#include "http_rig.h"

#include <sys/resource.h>

#define HOLD "GET /hold HTTP/1.1\r\n\r\n"
#define TOO_LARGE "{\"error\":\"too large\"}"
#define SHORT_MS 50
#define HOUR_MS 3600000

static void send_pattern(struct peer *peer, size_t len)
{
    struct buf bytes = rig_pattern(len);
    peer_send_bytes(peer, buf_str(&bytes));
    buf_release(&bytes);
}

static void refuses_an_expected_body_without_inviting_it(void **state)
{
    (void)state;
    rig_listen((struct http_server_options){.max_body_bytes = 10});
    struct peer *peer =
        peer_ask("POST /echo HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 11\r\n\r\n");
    peer_expect(peer, 413, TOO_LARGE);
    assert_true(peer_head_has(peer, "Connection: close"));
    peer_expect_end(peer);
}

static void drains_an_oversized_body_so_the_reply_is_seen(void **state)
{
    (void)state;
    static const char *const heads[] = {
        "POST /echo HTTP/1.1\r\nContent-Length: 16777216\r\n\r\n",
        "POST /echo HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1000000\r\n",
    };
    rig_listen((struct http_server_options){.max_body_bytes = MIB});
    for (size_t i = 0; i < COUNT_OF(heads); i++) {
        struct peer *peer = peer_connect();
        peer_set_reading(peer, false);
        peer_send(peer, heads[i]);
        send_pattern(peer, 16 * MIB);
        peer_set_reading(peer, true);
        peer_expect(peer, 413, TOO_LARGE);
        peer_expect_end(peer);
    }
}

static struct peer *ask_with_header_of(int bytes)
{
    char *request = xasprintf("GET /a HTTP/1.1\r\nCookie: %0*d\r\n\r\n", bytes, 0);
    struct peer *peer = peer_ask(request);
    free(request);
    return peer;
}

static void limits_headers(void **state)
{
    (void)state;
    rig_listen((struct http_server_options){0});
    peer_expect(ask_with_header_of(65000), 200, "GET /a []");
    struct peer *peer = ask_with_header_of(66000);
    assert_int_equal(peer_take_reply(peer), 431);
    assert_true(str_contains(buf_str(&peer->body), "64 KiB"));
    peer_expect_end(peer);
}

static void limits_buffered_bodies_but_admits_small_ones(void **state)
{
    (void)state;
    const char *head = "POST /hold HTTP/1.1\r\nContent-Length: 1048576\r\n\r\n";
    rig_listen((struct http_server_options){.max_buffered_bytes = MIB});
    struct peer *first = peer_ask(head);
    send_pattern(first, MIB);
    RUN_UNTIL(rig.held_count == 1);

    struct peer *second = peer_ask(head);
    peer_expect(second, 503, "{\"error\":\"too many large requests at once\"}");
    assert_true(peer_head_has(second, "Retry-After: 1\r\n"));
    peer_expect(peer_ask("POST /echo HTTP/1.1\r\nContent-Length: 2\r\n\r\nhi"), 200, "hi");

    /* Both a reply and a client that leaves give their share back. */
    http_reply(rig.held[0], 200, NULL, STR_EMPTY);
    struct peer *leaver = peer_ask(head);
    send_pattern(leaver, MIB / 2);
    rig_settle();
    assert_int_equal(uv_tcp_close_reset(&leaver->tcp, NULL), 0);
    rig_settle();
    send_pattern(peer_ask(head), MIB);
    RUN_UNTIL(rig.held_count == 2);
    http_reply(rig.held[1], 200, NULL, STR_EMPTY);
}

static void makes_room_by_closing_the_longest_silent(void **state)
{
    (void)state;
    rig_listen((struct http_server_options){.max_connections = 3});
    struct peer *working = peer_ask(HOLD);
    RUN_UNTIL(rig.held_count == 1);
    struct peer *recent = peer_connect();
    struct peer *stalled = peer_ask("GET /a HTTP/1.1\r\n\r\nGET /unfinis");
    peer_expect(stalled, 200, "GET /a []");
    peer_send(recent, "GET /b HTTP/1.1\r\n\r\n");
    peer_expect(recent, 200, "GET /b []");

    rig_settle();
    peer_expect_end(stalled);
    peer_send(recent, "GET /c HTTP/1.1\r\n\r\n");
    peer_expect(recent, 200, "GET /c []");
    http_reply(rig.held[0], 200, NULL, STR("done"));
    peer_expect(working, 200, "done");
}

static void refuses_a_connection_when_all_are_working(void **state)
{
    (void)state;
    rig_listen((struct http_server_options){.max_connections = 1});
    peer_ask(HOLD);
    RUN_UNTIL(rig.held_count == 1);
    for (int i = 0; i < 3; i++)
        peer_expect(peer_ask(HOLD), 503, "{\"error\":\"too many connections at once\"}");
    http_reply(rig.held[0], 200, NULL, STR_EMPTY);
    rig_settle();
}

static void leaves_half_the_descriptors_alone(void **state)
{
    (void)state;
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, usual.rlim_max}), 0);
    rig_listen((struct http_server_options){0});
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &usual), 0);
    for (int i = 0; i < 32; i++)
        peer_connect();
    rig_settle();
    peer_expect_end(&rig.peers[0]);
    peer_send(&rig.peers[1], "GET /a HTTP/1.1\r\n\r\n");
    peer_expect(&rig.peers[1], 200, "GET /a []");
}

static void times_out_a_stalled_client_but_not_a_handler(void **state)
{
    (void)state;
    rig_listen((struct http_server_options){.stall_timeout_ms = SHORT_MS});
    struct peer *idle = peer_connect();
    struct peer *working = peer_ask(HOLD);
    RUN_UNTIL(rig.held_count == 1);
    struct peer *stalled = peer_ask("POST /echo HTTP/1.1\r\nContent-Length: 9\r\n\r\nshort");
    assert_int_equal(peer_take_reply(stalled), 408);
    RUN_UNTIL(rig_running_timers() == 0);

    http_reply(rig.held[0], 200, NULL, STR("done"));
    peer_expect(working, 200, "done");
    peer_send(idle, "GET /a HTTP/1.1\r\n\r\n");
    peer_expect(idle, 200, "GET /a []");
}

static void queues_one_reply_for_a_client_that_does_not_read(void **state)
{
    (void)state;
    rig_listen((struct http_server_options){.stall_timeout_ms = SHORT_MS});
    struct peer *peer = peer_connect();
    peer_set_reading(peer, false);
    peer_send(peer, "GET /large HTTP/1.1\r\n\r\nGET /large HTTP/1.1\r\n\r\n");
    RUN_UNTIL(rig.handled > 0 && rig_running_timers() == 0);
    peer_set_reading(peer, true);
    RUN_UNTIL(peer->ended);
    assert_true(peer->received.len < RIG_LARGE_REPLY);
    assert_int_equal(rig.handled, 1);
}

static void set_flag(void *flag)
{
    *(bool *)flag = true;
}

static void close_server(uint64_t grace_ms, bool *closed)
{
    http_server_close(rig.server, grace_ms, set_flag, closed);
    rig.server = NULL;
    assert_false(*closed);
}

static void closing_lets_work_finish(void **state)
{
    (void)state;
    bool closed = false;
    rig_listen((struct http_server_options){0});
    struct peer *idle = peer_connect();
    struct peer *sending = peer_ask("POST /echo HTTP/1.1\r\nContent-Length: 2\r\n\r\nh");
    struct peer *working = peer_ask(HOLD);
    rig_settle();
    close_server(HOUR_MS, &closed);
    peer_expect_end(idle);

    peer_send(sending, "i");
    peer_expect(sending, 200, "hi");
    assert_true(peer_head_has(sending, "Connection: close"));
    assert_false(closed);
    http_reply(rig.held[0], 200, NULL, STR("done"));
    peer_expect(working, 200, "done");
    peer_expect_end(working);
    RUN_UNTIL(closed);
}

static void a_request_outlives_its_server(void **state)
{
    (void)state;
    bool closed = false;
    rig_listen((struct http_server_options){0});
    struct peer *peer = peer_ask(HOLD);
    RUN_UNTIL(rig.held_count == 1);
    close_server(1, &closed);
    RUN_UNTIL(closed);
    peer_expect_end(peer);
    assert_string_equal(rig.held[0]->path, "/hold");
    http_reply_error(rig.held[0], 503, "stopping");
}

static void close_then_reply(struct http_request *request, void *closed)
{
    close_server(HOUR_MS, closed);
    http_reply(request, 200, NULL, STR("bye"));
}

static void a_handler_may_close_the_server(void **state)
{
    (void)state;
    bool closed = false;
    rig_listen((struct http_server_options){.handler = close_then_reply, .arg = &closed});
    struct peer *peer = peer_ask(HOLD HOLD);
    peer_expect(peer, 200, "bye");
    peer_expect_end(peer);
    peer_close(peer);
    RUN_UNTIL(closed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(refuses_an_expected_body_without_inviting_it),
        RIG_TEST(drains_an_oversized_body_so_the_reply_is_seen),
        RIG_TEST(limits_headers),
        RIG_TEST(limits_buffered_bodies_but_admits_small_ones),
        RIG_TEST(makes_room_by_closing_the_longest_silent),
        RIG_TEST(refuses_a_connection_when_all_are_working),
        RIG_TEST(leaves_half_the_descriptors_alone),
        RIG_TEST(times_out_a_stalled_client_but_not_a_handler),
        RIG_TEST(queues_one_reply_for_a_client_that_does_not_read),
        RIG_TEST(closing_lets_work_finish),
        RIG_TEST(a_request_outlives_its_server),
        RIG_TEST(a_handler_may_close_the_server),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
