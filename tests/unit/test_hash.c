#include "unit.h"

#include "tma1/base/hash.h"

static uint64_t low_of(struct str first, struct str second)
{
    struct hash hash = {0};
    hash_add(&hash, first);
    hash_add(&hash, second);
    return hash.low;
}

static void it_is_xxh3(void **state)
{
    (void)state;
    assert_int_equal(hash_bytes(STR_EMPTY), UINT64_C(0x2D06800538D394C2));
}

static void boundaries_and_order_count(void **state)
{
    (void)state;
    assert_int_equal(low_of(STR("a"), STR_EMPTY), low_of(STR("a"), (struct str){0}));
    assert_int_not_equal(low_of(STR("ab"), STR("c")), low_of(STR("a"), STR("bc")));
    assert_int_not_equal(low_of(STR("a"), STR_EMPTY), low_of(STR_EMPTY, STR("a")));
    struct hash one = {0}, two = {0};
    hash_add_int(&one, 1);
    hash_add_int(&two, 2);
    assert_int_not_equal(one.high, two.high);
}

static void formatting(void **state)
{
    (void)state;
    char text[HASH_TEXT_SIZE];
    assert_str(hash_format((struct hash){0x0123456789ABCDEF, 0xF}, text),
               "0123456789abcdef000000000000000f");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_xxh3),
        cmocka_unit_test(boundaries_and_order_count),
        cmocka_unit_test(formatting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
