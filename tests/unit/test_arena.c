#include "unit.h"

#include "tma1/base/arena.h"

#include <stdalign.h>
#include <string.h>

static void pieces_are_aligned_and_apart(void **state)
{
    (void)state;
    const size_t sizes[] = {100000, 1, 4096, 4097, 17, 3000};
    unsigned char *pieces[120];
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        pieces[i] = arena_alloc(&arena, sizes[i % COUNT_OF(sizes)]);
        assert_int_equal((uintptr_t)pieces[i] % alignof(max_align_t), 0);
        memset(pieces[i], (int)i, sizes[i % COUNT_OF(sizes)]);
    }
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        assert_int_equal(pieces[i][0], i);
        assert_int_equal(pieces[i][sizes[i % COUNT_OF(sizes)] - 1], i);
    }
    arena_release(&arena);
}

static void texts_are_terminated(void **state)
{
    (void)state;
    struct arena arena = {0};
    assert_string_equal(arena_copy(&arena, str_head(STR("abc"), 2)).ptr, "ab");
    assert_string_equal(arena_copy(&arena, (struct str){0}).ptr, "");
    arena_release(&arena);
    assert_string_equal(arena_printf(&arena, "%s-%d", "a", 1).ptr, "a-1");
    arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_are_aligned_and_apart),
        cmocka_unit_test(texts_are_terminated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
