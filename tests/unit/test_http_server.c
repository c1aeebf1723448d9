/* The protocol, as a well-behaved or a merely mistaken client sees it. */
#include "http_rig.h"

#include <errno.h>

static void listen_with_defaults(void)
{
    rig_listen((struct http_server_options){0});
}

static void keeps_a_connection_alive_with_no_timer(void **state)
{
    (void)state;
    listen_with_defaults();
    struct peer *peer = peer_ask("GET /a%20b?x=1?y HTTP/1.1\r\n\r\n");
    peer_expect(peer, 200, "GET /a%20b [x=1?y]");
    assert_true(peer_head_has(peer, "\r\nContent-Type: text/plain\r\n"));
    peer_send(peer, "POST /echo HTTP/1.1\r\nContent-Length: 2\r\n\r\nhi\r\n");
    peer_expect(peer, 200, "hi");
    assert_int_equal(rig_running_timers(), 0);
    peer_send(peer, "DELETE /c HTTP/1.1\r\nConnection: close\r\n\r\n");
    peer_expect(peer, 200, "DELETE /c []");
    assert_true(peer_head_has(peer, "\r\nConnection: close\r\n"));
    peer_expect_end(peer);
}

static void closes_http_1_0_unless_asked_not_to(void **state)
{
    (void)state;
    listen_with_defaults();
    struct peer *peer = peer_ask("GET /a HTTP/1.0\r\nConnection: keep-alive\r\n\r\n");
    peer_expect(peer, 200, "GET /a []");
    assert_true(peer_head_has(peer, "\r\nConnection: keep-alive\r\n"));
    peer_send(peer, "GET /b HTTP/1.0\r\n\r\n");
    peer_expect(peer, 200, "GET /b []");
    peer_expect_end(peer);
}

static void finds_headers(void **state)
{
    (void)state;
    static const char *const expected[][2] = {
        {"x-one", "first"}, {"EMPTY", ""}, {"Blank", ""}, {"Padded", "a  b"}, {"Last", "z"},
    };
    listen_with_defaults();
    struct peer *peer = peer_connect();
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        peer_send(peer, "GET /header?");
        peer_send(peer, expected[i][0]);
        peer_send(peer, " HTTP/1.1\r\nX-One: first\r\nEmpty:\r\nBlank:  \r\nX-One: second\r\n"
                        "Padded: \t a  b \t\r\nLast: z\r\n\r\n");
        peer_expect(peer, 200, expected[i][1]);
    }
    peer_send(peer, "GET /header?value HTTP/1.1\r\nName: value\r\nOther: x\r\n\r\n");
    peer_expect(peer, 404, "");
}

static void reads_requests_split_at_every_byte(void **state)
{
    (void)state;
    listen_with_defaults();
    struct peer *peer = peer_connect();
    struct str requests = STR("POST /echo HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"
                              "3;ext=1\r\none\r\nA\r\n and other\r\n0\r\nContent-Type: x\r\n\r\n"
                              "POST /echo HTTP/1.1\r\nContent-Type: a/b\r\nContent-Length: 3\r\n"
                              "\r\ntwo");
    for (size_t i = 0; i < requests.len; i++) {
        peer_send_bytes(peer, (struct str){requests.ptr + i, 1});
        uv_run(&rig.loop, UV_RUN_NOWAIT);
    }
    peer_expect(peer, 200, "one and other");
    assert_false(peer_head_has(peer, "Content-Type")); /* a trailer is no header */
    peer_expect(peer, 200, "two");
    assert_true(peer_head_has(peer, "Content-Type: a/b\r\n"));
}

static void carries_a_body_of_the_largest_size(void **state)
{
    (void)state;
    listen_with_defaults();
    struct buf body = rig_pattern(RIG_MAX_BODY);
    struct peer *peer = peer_ask("POST /echo HTTP/1.1\r\nContent-Length: 16777216\r\n\r\n");
    peer_send_bytes(peer, buf_str(&body));
    peer_send(peer, "GET /next HTTP/1.1\r\n\r\n");
    assert_int_equal(peer_take_reply(peer), 200);
    assert_true(str_equal(buf_str(&peer->body), buf_str(&body)));
    peer_expect(peer, 200, "GET /next []");
    buf_release(&body);
}

static void answers_pipelined_requests_in_order(void **state)
{
    (void)state;
    enum {
        COUNT = 5000
    };
    listen_with_defaults();
    struct buf text = BUF_INIT;
    for (int i = 0; i < COUNT; i++)
        buf_printf(&text, "GET /%d HTTP/1.1\r\n\r\n", i);
    struct peer *peer = peer_ask(buf_cstr(&text));
    for (int i = 0; i < COUNT; i++) {
        buf_clear(&text);
        buf_printf(&text, "GET /%d []", i);
        peer_expect(peer, 200, buf_cstr(&text));
    }
    buf_release(&text);
}

static void answers_a_half_closed_client_after_a_late_reply(void **state)
{
    (void)state;
    listen_with_defaults();
    struct peer *alone = peer_ask("GET /hold HTTP/1.1\r\n\r\n");
    peer_end_sending(alone);
    RUN_UNTIL(rig.held_count == 1);
    struct peer *piped = peer_ask("GET /hold HTTP/1.1\r\n\r\nGET /after HTTP/1.1\r\n\r\n");
    peer_end_sending(piped);
    RUN_UNTIL(rig.held_count == 2);
    rig_settle();

    size_t handled = rig.handled;
    http_reply(rig.held[0], 200, NULL, STR("one"));
    http_reply(rig.held[1], 200, NULL, STR("two"));
    assert_int_equal(rig.handled, handled); /* no handler runs inside a reply */
    peer_expect(alone, 200, "one");
    peer_expect_end(alone);
    peer_expect(piped, 200, "two");
    peer_expect(piped, 200, "GET /after []");
    peer_expect_end(piped);
}

static void keeps_a_request_whose_client_has_gone(void **state)
{
    (void)state;
    listen_with_defaults();
    struct peer *peer = peer_ask("POST /hold HTTP/1.1\r\nA: b\r\nContent-Length: 2\r\n\r\nhi");
    RUN_UNTIL(rig.held_count == 1);
    assert_int_equal(uv_tcp_close_reset(&peer->tcp, NULL), 0);
    rig_settle();
    assert_string_equal(http_header(rig.held[0], "a"), "b");
    assert_string_equal(buf_cstr(&rig.held[0]->body), "hi");
    http_reply(rig.held[0], 200, NULL, STR("late"));
}

static void invites_an_expected_body(void **state)
{
    (void)state;
    listen_with_defaults();
    struct peer *peer =
        peer_ask("POST /echo HTTP/1.1\r\nExpect: 100-Continue\r\nContent-Length: 4\r\n\r\n");
    assert_int_equal(peer_take_head(peer), 100);
    peer_send(peer, "bo");
    rig_settle();
    peer_send(peer, "dy");
    peer_expect(peer, 200, "body");
}

static void ignores_an_offer_to_upgrade(void **state)
{
    (void)state;
    listen_with_defaults();
    struct peer *peer = peer_ask("POST /echo HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n"
                                 "Content-Length: 2\r\n\r\nhiGET /next HTTP/1.1\r\n\r\n");
    peer_expect(peer, 200, "hi");
    peer_expect(peer, 200, "GET /next []");
}

static void sends_no_body_where_none_belongs(void **state)
{
    (void)state;
    listen_with_defaults();
    struct peer *peer = peer_ask("HEAD /a HTTP/1.1\r\n\r\nGET /hold HTTP/1.1\r\n\r\n"
                                 "GET /b HTTP/1.1\r\n\r\n");
    assert_int_equal(peer_take_head(peer), 200);
    assert_true(peer_head_has(peer, "Content-Length: 10\r\n"));
    RUN_UNTIL(rig.held_count == 1);
    http_reply(rig.held[0], 304, NULL, STR("unsent"));
    assert_int_equal(peer_take_head(peer), 304);
    assert_false(peer_head_has(peer, "Content-Length"));
    peer_expect(peer, 200, "GET /b []");
}

static void keeps_text_as_text_in_headers_and_errors(void **state)
{
    (void)state;
    listen_with_defaults();
    struct peer *peer = peer_ask("GET /hold HTTP/1.1\r\n\r\n");
    RUN_UNTIL(rig.held_count == 1);
    http_add_header(rig.held[0], "X-Note", "a\r\nb: c");
    http_reply_error(rig.held[0], 404, "no \"%s\"", "such\nthing");
    peer_expect(peer, 404, "{\"error\":\"no \\\"such\\nthing\\\"\"}");
    assert_true(peer_head_has(peer, "\r\nX-Note: a  b: c\r\n"));
    assert_true(peer_head_has(peer, "\r\nContent-Type: application/json\r\n"));
}

static void names_the_fault_in_a_malformed_request(void **state)
{
    (void)state;
    static const char *const faults[][2] = {
        {"hello there\r\n\r\n", "method"},
        {"GET / HTTP/1.1\r\nNo colon\r\n\r\n", "header"},
        {"POST / HTTP/1.1\r\nContent-Length: x\r\n\r\n", "Content-Length"},
        {"POST / HTTP/1.1\r\nContent-Length: 99999999999999999999\r\n\r\n", "Content-Length"},
        {"POST / HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n", "Encoding"},
        {"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n", "chunk"},
        {"POST / HTTP/1.1\r\nContent-Length: 9\r\n\r\nshort", "before it is complete"},
    };
    listen_with_defaults();
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        struct peer *peer = peer_ask(faults[i][0]);
        peer_end_sending(peer);
        assert_int_equal(peer_take_reply(peer), 400);
        assert_true(str_starts(buf_str(&peer->body), "{\"error\":\"malformed request: "));
        assert_true(str_contains(buf_str(&peer->body), faults[i][1]));
        peer_expect_end(peer);
    }
    assert_int_equal(rig.handled, 0);
}

static void says_why_it_cannot_listen(void **state)
{
    (void)state;
    listen_with_defaults();
    struct error err;
    struct http_server_options options = {.host = "127.0.0.1", .port = rig.port};
    assert_null(http_server_listen(&rig.loop, &options, &err));
    assert_int_equal(err.code, EADDRINUSE);
    char *expected =
        xasprintf("cannot listen on port %d of '127.0.0.1': the port is already in use", rig.port);
    assert_string_equal(err.message, expected);
    free(expected);

    options.host = "not a host";
    assert_null(http_server_listen(&rig.loop, &options, &err));
    assert_non_null(strstr(err.message, "'not a host': the host is neither"));
}

static void listens_on_an_ipv6_literal(void **state)
{
    (void)state;
    static const char *const hosts[] = {"::1", "[::1]"};
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        struct error err;
        const struct http_server_options options = {.host = hosts[i]};
        struct http_server *server = http_server_listen(&rig.loop, &options, &err);
        if (!server && (err.code == EADDRNOTAVAIL || err.code == EAFNOSUPPORT))
            skip();
        assert_non_null(server);
        assert_true(http_server_port(server) > 0);
        http_server_close(server, 0, NULL, NULL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(keeps_a_connection_alive_with_no_timer),
        RIG_TEST(closes_http_1_0_unless_asked_not_to),
        RIG_TEST(finds_headers),
        RIG_TEST(reads_requests_split_at_every_byte),
        RIG_TEST(carries_a_body_of_the_largest_size),
        RIG_TEST(answers_pipelined_requests_in_order),
        RIG_TEST(answers_a_half_closed_client_after_a_late_reply),
        RIG_TEST(keeps_a_request_whose_client_has_gone),
        RIG_TEST(invites_an_expected_body),
        RIG_TEST(ignores_an_offer_to_upgrade),
        RIG_TEST(sends_no_body_where_none_belongs),
        RIG_TEST(keeps_text_as_text_in_headers_and_errors),
        RIG_TEST(names_the_fault_in_a_malformed_request),
        RIG_TEST(says_why_it_cannot_listen),
        RIG_TEST(listens_on_an_ipv6_literal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
