#include "unit.h"

#include "../../src/store/client.h"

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_past_the_limit_are_refused_until_there_is_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
