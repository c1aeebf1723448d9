#include "http_rig.h"

#include "tma1/base/worker.h"
#include "tma1/http/client.h"

#include <errno.h>
#include <stdio.h>

#define CLIENT_TEST(test) cmocka_unit_test_setup_teardown(test, setup, teardown)

static struct http_client *client;

/* The last result, and how many there have been. */
static struct {
    size_t count;
    int status;
    char content_type[64];
    struct buf body;
    struct error error;
} seen;

static void on_done(const struct http_result *result, void *arg)
{
    (void)arg;
    seen.count++;
    seen.status = result->status;
    seen.error = result->error;
    str_copy(seen.content_type, sizeof(seen.content_type), str_of(result->content_type));
    buf_clear(&seen.body);
    buf_add_str(&seen.body, result->body);
}

static int setup(void **state)
{
    int status = rig_setup(state);
    memset(&seen, 0, sizeof(seen));
    rig_listen((struct http_server_options){0});
    client = http_client_new(&rig.loop);
    return status;
}

static void close_client(void)
{
    if (client)
        http_client_close(client);
    client = NULL;
}

static int teardown(void **state)
{
    close_client();
    int status = rig_teardown(state);
    buf_release(&seen.body);
    return status;
}

/* Valid until the next call. */
static const char *url_of(const char *path)
{
    static char url[256];
    (void)snprintf(url, sizeof(url), "http://127.0.0.1:%d%s", rig.port, path);
    return url;
}

static int ask(struct http_call call)
{
    size_t before = seen.count;
    http_client_send(client, &call, on_done, NULL);
    assert_int_equal(seen.count, before);
    RUN_UNTIL(seen.count > before);
    return seen.status;
}

static void sends_each_method(void **state)
{
    (void)state;
    assert_int_equal(ask((struct http_call){.url = url_of("/a?q=x <caf\xC3\xA9>\n%25")}), 200);
    assert_string_equal(buf_cstr(&seen.body), "GET /a [q=x%20%3Ccaf%C3%A9%3E%0A%25]");
    assert_string_equal(seen.content_type, "text/plain");
    assert_int_equal(ask((struct http_call){.method = "POST", .url = url_of("/b")}), 200);
    assert_string_equal(buf_cstr(&seen.body), "POST /b []");
    assert_int_equal(ask((struct http_call){.method = "HEAD", .url = url_of("/c")}), 200);
    assert_int_equal(seen.body.len, 0);
    assert_int_equal(rig_running_timers(), 0);
}

static void copies_a_large_binary_body_and_sends_no_expect(void **state)
{
    (void)state;
    struct buf body = rig_pattern(4 * MIB);
    struct http_call call = {.method = "POST",
                             .url = url_of("/hold"),
                             .headers = (const char *const[]){"Content-Type: a/b", NULL},
                             .body = buf_str(&body),
                             .user = "Aladdin",
                             .password = "open sesame"};
    http_client_send(client, &call, on_done, NULL);
    buf_release(&body);
    RUN_UNTIL(rig.held_count == 1);

    struct http_request *request = rig.held[0];
    body = rig_pattern(4 * MIB);
    assert_true(str_equal(buf_str(&request->body), buf_str(&body)));
    assert_null(http_header(request, "Expect"));
    assert_string_equal(http_header(request, "Content-Type"), "a/b");
    /* The example of RFC 7617. */
    assert_string_equal(http_header(request, "Authorization"),
                        "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==");

    char *long_value = xasprintf("%0*d", 60000, 0);
    http_add_header(request, "X-Long", long_value);
    http_reply(request, 500, NULL, buf_str(&body));
    RUN_UNTIL(seen.count == 1);
    assert_int_equal(seen.status, 500);
    assert_true(str_equal(buf_str(&seen.body), buf_str(&body)));
    free(long_value);
    buf_release(&body);
}

static void count_socket(uv_handle_t *handle, void *count)
{
    if (handle->type == UV_TCP)
        ++*(size_t *)count;
}

static void reuses_its_connection(void **state)
{
    (void)state;
    for (int i = 0; i < 5; i++) {
        assert_int_equal(ask((struct http_call){.url = url_of("/a")}), 200);
        size_t sockets = 0;
        uv_walk(&rig.loop, count_socket, &sockets);
        assert_int_equal(sockets, 2); /* the listener, and one it keeps alive */
    }
}

static void runs_calls_side_by_side(void **state)
{
    (void)state;
    http_client_send(client, &(struct http_call){.url = url_of("/hold")}, on_done, NULL);
    for (int i = 0; i < 50; i++)
        http_client_send(client, &(struct http_call){.url = url_of("/a")}, on_done, NULL);
    RUN_UNTIL(seen.count == 50 && rig.held_count == 1);
    http_reply(rig.held[0], 200, NULL, STR("last"));
    RUN_UNTIL(seen.count == 51);
    assert_string_equal(buf_cstr(&seen.body), "last");
}

static void ignores_proxy_variables_unless_asked(void **state)
{
    (void)state;
    assert_int_equal(setenv("http_proxy", url_of(""), 1), 0);
    assert_int_equal(unsetenv("no_proxy") | unsetenv("NO_PROXY"), 0);
    ask((struct http_call){.url = url_of("/a")});
    assert_string_equal(buf_cstr(&seen.body), "GET /a []");
    ask((struct http_call){.url = url_of("/a"), .use_proxy = true});
    assert_true(str_starts(buf_str(&seen.body), "GET http://127.0.0.1:"));
    assert_int_equal(unsetenv("http_proxy"), 0);
}

static void says_why_no_reply_came(void **state)
{
    (void)state;
    assert_int_equal(ask((struct http_call){.url = "file://" FIXTURES "/claude-code/hooks.jsonl"}),
                     0);
    assert_non_null(strstr(seen.error.message, "\"file\""));

    assert_int_equal(ask((struct http_call){.url = url_of("/a"), .max_reply_bytes = 9}), 200);
    assert_int_equal(ask((struct http_call){.url = url_of("/a"), .max_reply_bytes = 8}), 0);
    assert_string_equal(seen.error.message, "the reply is larger than 8 bytes");
    assert_int_equal(seen.body.len, 0);

    assert_int_equal(ask((struct http_call){.url = url_of("/hold"), .timeout_ms = 20}), 0);
    assert_int_equal(seen.error.code, ETIMEDOUT);

    http_server_close(rig.server, 0, NULL, NULL);
    rig.server = NULL;
    assert_int_equal(ask((struct http_call){.url = url_of("/a")}), 0);
    assert_int_equal(seen.error.code, ECONNREFUSED);
    if (rig.held_count > 0)
        http_reply(rig.held[0], 200, NULL, STR_EMPTY);
}

static void send_again(const struct http_result *result, void *arg)
{
    on_done(result, arg);
    http_client_send(client, &(struct http_call){.url = url_of("/a")}, on_done, NULL);
}

static void close_when_done(const struct http_result *result, void *arg)
{
    on_done(result, arg);
    close_client();
}

static void closing_cancels_every_call_once(void **state)
{
    (void)state;
    http_client_send(client, &(struct http_call){.url = url_of("/hold")}, send_again, NULL);
    RUN_UNTIL(rig.held_count == 1);
    http_client_send(client, &(struct http_call){.url = url_of("/a")}, close_when_done, NULL);
    RUN_UNTIL(!client);
    assert_int_equal(seen.count, 3);
    assert_int_equal(seen.status, 0);
    assert_int_equal(seen.error.code, ECANCELED);
    http_reply(rig.held[0], 200, NULL, STR_EMPTY);
}

static void run_fetch(struct job *job)
{
    (void)job;
    seen.status = http_fetch(&(struct http_call){.url = url_of("/a")}, &seen.body, &seen.error);
}

static void end_fetch(struct job *job)
{
    (void)job;
    seen.count++;
}

static void fetch_appends_the_reply_or_fails(void **state)
{
    (void)state;
    struct worker *worker = worker_new(&rig.loop);
    struct job job = {.run = run_fetch, .done = end_fetch};
    buf_add_cstr(&seen.body, "> ");
    worker_submit(worker, &job);
    RUN_UNTIL(seen.count == 1);
    worker_close(worker, NULL, NULL);
    assert_int_equal(seen.status, 200);
    assert_string_equal(buf_cstr(&seen.body), "> GET /a []");

    http_server_close(rig.server, 0, NULL, NULL);
    rig.server = NULL;
    run_fetch(&job);
    assert_int_equal(seen.status, -1);
    assert_int_equal(seen.error.code, ECONNREFUSED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLIENT_TEST(sends_each_method),
        CLIENT_TEST(copies_a_large_binary_body_and_sends_no_expect),
        CLIENT_TEST(reuses_its_connection),
        CLIENT_TEST(runs_calls_side_by_side),
        CLIENT_TEST(ignores_proxy_variables_unless_asked),
        CLIENT_TEST(says_why_no_reply_came),
        CLIENT_TEST(closing_cancels_every_call_once),
        CLIENT_TEST(fetch_appends_the_reply_or_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
