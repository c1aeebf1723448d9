#include "http_rig.h"

#include "../../src/store/client.h"
#include "tma1/store/sql.h"

#include <stdlib.h>

static int answered, refused_as_busy;

static void on_done(const struct store_reply *reply, void *arg)
{
    (void)arg;
    assert_int_equal(reply->verdict, STORE_RETRY);
    answered++;
    refused_as_busy += str_starts(str_of(reply->error), "too many queries");
}

static void on_closed(void *arg)
{
    (void)arg;
}

/* The client is paused, so it sends nothing, and each read fails in its turn. */
static void read_many(uv_loop_t *loop, struct client *client, int count)
{
    answered = refused_as_busy = 0;
    for (int i = 0; i < count; i++)
        client_read(client, STR("SELECT 1"), on_done, NULL);
    assert_int_equal(answered, 0);
    uv_run(loop, UV_RUN_DEFAULT);
    assert_int_equal(answered, count);
}

static void reads_past_the_limit_are_refused_until_there_is_room(void **state)
{
    (void)state;
    uv_loop_t loop;
    assert_int_equal(uv_loop_init(&loop), 0);
    const struct endpoint endpoint = {"", "public"};
    struct client *client = client_new(&loop, &endpoint, 4, (struct client_hooks){0});
    read_many(&loop, client, 4 + 2048 + 3);
    assert_int_equal(refused_as_busy, 3);
    read_many(&loop, client, 4 + 2048);
    assert_int_equal(refused_as_busy, 0);
    client_cancel(client);
    client_close(client, on_closed, NULL);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&loop), 0);
}

static void say_time_limit(struct http_request *request, void *arg)
{
    (void)arg;
    http_reply_error(request, 400, "[%.*s]",
                     STR_ARG(str_of(http_header(request, "x-greptime-timeout"))));
}

static void keep_error(const struct store_reply *reply, void *said)
{
    buf_add_cstr(said, reply->error);
}

static void assert_time_limit(struct client *client, struct str sql, const char *expected)
{
    struct buf said = BUF_INIT;
    client_write(client, sql, keep_error, &said);
    RUN_UNTIL(said.len > 0);
    assert_string_equal(buf_cstr(&said), expected);
    buf_release(&said);
}

static void a_removal_that_grows_with_the_store_gets_an_hour(void **state)
{
    (void)state;
    rig_listen((struct http_server_options){.host = "127.0.0.1", .handler = say_time_limit});
    char *url = xasprintf("http://127.0.0.1:%d", rig.port);
    const struct endpoint endpoint = {url, "public"};
    struct client *client = client_new(&rig.loop, &endpoint, 4, (struct client_hooks){0});
    client_set_paused(client, false);
    assert_time_limit(client, sql_text("privacy/forget#delete"), "[3600s]");
    assert_time_limit(client, sql_text("privacy/forget#erase"), "[3600s]");
    assert_time_limit(client, sql_text("privacy/forget#compact"), "[3600s]");
    assert_time_limit(client, sql_text("rows/sessions#delete"), "[]");
    assert_time_limit(client, sql_text("rows/sessions#insert"), "[]");
    client_cancel(client);
    client_close(client, on_closed, NULL);
    free(url);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_past_the_limit_are_refused_until_there_is_room),
        RIG_TEST(a_removal_that_grows_with_the_store_gets_an_hour),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
