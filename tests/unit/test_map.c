#include "unit.h"

#include "tma1/base/alloc.h"
#include "tma1/base/map.h"

#define KEYS 200

static void a_zeroed_map_is_empty(void **state)
{
    (void)state;
    struct map map = {0};
    size_t cursor = 0;
    assert_null(map_get(&map, STR("a")));
    assert_null(map_remove(&map, STR("a")));
    assert_null(map_next(&map, &cursor, NULL));
    map_release(&map, free);
}

static void keys_are_bytes_and_values_are_freed(void **state)
{
    (void)state;
    struct map map = {0};
    map_put(&map, STR_EMPTY, xstrdup("empty"));
    map_put(&map, STR("\0a"), xstrdup("a"));
    map_put(&map, STR("\0b"), xstrdup("b"));
    assert_string_equal(map_get(&map, (struct str){0}), "empty");
    assert_string_equal(map_get(&map, STR("\0b")), "b");
    map_release(&map, free);
    assert_int_equal(map.count, 0);
}

static void a_new_key_starts_at_zero_and_keeps_its_value(void **state)
{
    (void)state;
    struct map on_heap = {0}, in_arena = {0};
    struct arena arena = {0};
    for (int64_t turn = 0; turn < 3; turn++) {
        int64_t *count = map_get_or_add(&on_heap, STR("a"), sizeof(*count));
        assert_int_equal(*count, turn);
        ++*count;
        count = map_get_or_add_in(&in_arena, STR("a"), sizeof(*count), &arena);
        assert_int_equal(*count, turn);
        ++*count;
    }
    map_release(&on_heap, free);
    map_release(&in_arena, NULL);
    arena_release(&arena);
}

static void it_agrees_with_an_array(void **state)
{
    (void)state;
    static char values[KEYS];
    void *model[KEYS] = {0};
    struct map map = {0};
    uint32_t seed = 1;
    for (int step = 0; step < 50000; step++) {
        seed = seed * 1664525 + 1013904223;
        unsigned char number = (seed >> 16) % KEYS;
        struct str key = {(const char *)&number, 1};
        assert_ptr_equal(map_get(&map, key), model[number]);
        void *value = seed >> 31 ? &values[step % KEYS] : NULL;
        assert_ptr_equal(value ? map_put(&map, key, value) : map_remove(&map, key), model[number]);
        model[number] = value;
    }
    size_t cursor = 0, count = 0;
    struct str key;
    for (void *value; (value = map_next(&map, &cursor, &key)); count++) {
        assert_ptr_equal(value, model[(unsigned char)key.ptr[0]]);
        model[(unsigned char)key.ptr[0]] = NULL;
    }
    assert_int_equal(count, map.count);
    for (size_t i = 0; i < KEYS; i++)
        assert_null(model[i]);
    map_release(&map, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_zeroed_map_is_empty),
        cmocka_unit_test(keys_are_bytes_and_values_are_freed),
        cmocka_unit_test(a_new_key_starts_at_zero_and_keeps_its_value),
        cmocka_unit_test(it_agrees_with_an_array),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
