#include "unit.h"

#include "tma1/base/buf.h"

#include <string.h>

static void a_zeroed_buffer_is_empty(void **state)
{
    (void)state;
    struct buf buf = BUF_INIT;
    buf_clear(&buf);
    buf_consume(&buf, 0);
    assert_string_equal(buf_cstr(&buf), "");
    char *text = buf_detach(&buf);
    assert_string_equal(text, "");
    free(text);
    buf_add_str(&buf, (struct str){0});
    assert_string_equal(buf.data, "");
    buf_release(&buf);
    buf_release(&buf);
}

static void adding_and_consuming(void **state)
{
    (void)state;
    struct buf buf = BUF_INIT;
    buf_add_int(&buf, INT64_MIN);
    buf_add_char(&buf, ' ');
    buf_add_int(&buf, 0);
    buf_add_cstr(&buf, " ");
    buf_add_int(&buf, INT64_MAX);
    assert_string_equal(buf.data, "-9223372036854775808 0 9223372036854775807");
    buf_consume(&buf, 21);
    buf_set_len(&buf, 3);
    memcpy(buf_reserve(&buf, 1000), "xy", 2);
    buf_set_len(&buf, buf.len + 2);
    char *text = buf_detach(&buf);
    assert_string_equal(text, "0 9xy");
    assert_null(buf.data);
    free(text);
}

static void printing_at_every_length(void **state)
{
    (void)state;
    for (int width = 1; width < 300; width++) {
        struct buf buf = BUF_INIT;
        buf_add_cstr(&buf, "x");
        buf_printf(&buf, "%0*d", width, 7);
        assert_int_equal(buf.len, width + 1);
        assert_string_equal(buf.data + width, "7");
        buf_release(&buf);
    }
}

static void growing_keeps_the_items(void **state)
{
    (void)state;
    int *items = NULL;
    size_t capacity = 0;
    for (size_t i = 0; i < 1000; i++) {
        items = xgrow(items, &capacity, i + 1, sizeof(*items));
        items[i] = (int)i;
    }
    for (size_t i = 0; i < 1000; i++)
        assert_int_equal(items[i], i);
    free(items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_zeroed_buffer_is_empty),
        cmocka_unit_test(adding_and_consuming),
        cmocka_unit_test(printing_at_every_length),
        cmocka_unit_test(growing_keeps_the_items),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
