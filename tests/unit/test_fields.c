#include "unit.h"

#include "../../src/ingest/fields.h"

struct sample {
    struct str name;
    struct str owner;
    int64_t count;
    struct maybe code;
    int64_t added_later;
};

static const struct field table[] = {
    FIELD(struct sample, name, BY_ORIGIN),   FIELD(struct sample, owner, OWNER),
    FIELD(struct sample, count, GREATEST),   FIELD(struct sample, code, BY_ORIGIN),
    FIELD(struct sample, added_later, KEPT),
};

static const struct fields fields = FIELDS_OF(struct sample, table);

/* These bytes are in users' ledgers, so they must never change. */
static void test_packed_form(void **state)
{
    (void)state;
    const struct sample row = {STR("ab"), STR_EMPTY, -65, KNOWN(0), 1};
    struct buf packed = BUF_INIT;
    fields_pack(&packed, &fields, &row);
    const unsigned char expected[] = {4, 'a', 'b', 0, 0x81, 0x01, 2, 0, 2};
    assert_int_equal(packed.len, sizeof(expected));
    assert_memory_equal(packed.data, expected, sizeof(expected));
    buf_release(&packed);
}

static void test_extremes_come_back(void **state)
{
    (void)state;
    const struct sample row = {STR("a\0b"), STR("x"), INT64_MIN, KNOWN(INT64_MAX), 0};
    struct buf packed = BUF_INIT;
    fields_pack(&packed, &fields, &row);
    struct sample read;
    assert_true(fields_unpack(buf_str(&packed), &fields, &read));
    assert_true(fields_equal(&fields, &row, &read));
    assert_true(read.count == INT64_MIN && read.code.value == INT64_MAX && read.name.len == 3);
    buf_release(&packed);
}

static void test_older_and_damaged_rows(void **state)
{
    (void)state;
    struct sample read;
    assert_true(fields_unpack(STR("\x02n\x00\x0e\x00"), &fields, &read));
    assert_int_equal(read.count, 7);
    assert_false(read.code.known);
    assert_int_equal(read.added_later, 0);
    assert_false(fields_unpack(STR("\x08n"), &fields, &read));
    assert_false(fields_unpack(STR("\x00\x00\x80"), &fields, &read));
}

static void test_merging_ignores_order(void **state)
{
    (void)state;
    const struct sample better = {.name = STR("file"), .count = 2};
    const struct sample worse = {STR("hook"), STR("subagent"), 340, KNOWN(0)};
    const struct sample expected = {.name = STR("file"), .count = 340, .code = KNOWN(0)};
    for (int better_first = 0; better_first < 2; better_first++) {
        struct sample row = better_first ? better : worse;
        const struct sample *other = better_first ? &worse : &better;
        fields_merge(&fields, BY_ORIGIN, &row, other, !better_first);
        fields_merge(&fields, GREATEST, &row, other, false);
        assert_true(fields_equal(&fields, &row, &expected));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_packed_form),
        cmocka_unit_test(test_extremes_come_back),
        cmocka_unit_test(test_older_and_damaged_rows),
        cmocka_unit_test(test_merging_ignores_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
