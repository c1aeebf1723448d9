#include "unit.h"

#include "tma1/base/sha256.h"

static void every_byte_takes_two_digits(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct buf text = BUF_INIT;
    buf_add_cstr(&text, "id ");
    hex_add(&text, STR("\x00\x0f\xa0\xff"));
    hex_add(&text, (struct str){0});
    assert_string_equal(arena_take(&arena, &text).ptr, "id 000fa0ff");
    assert_null(text.data);
    assert_string_equal(hex_text(&arena, STR("foobar")).ptr, "666f6f626172");
    assert_string_equal(hex_text(&arena, STR_EMPTY).ptr, "");
    arena_release(&arena);
}

/* The example in FIPS 180. */
static void sha256_of_abc(void **state)
{
    (void)state;
    char text[SHA256_TEXT_SIZE];
    assert_str(sha256_format(STR("abc"), text),
               "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_byte_takes_two_digits),
        cmocka_unit_test(sha256_of_abc),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
