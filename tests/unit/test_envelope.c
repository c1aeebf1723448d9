#include "unit.h"

#include "tma1/base/envelope.h"

#include <string.h>

static struct buf written(struct str body)
{
    struct buf out = BUF_INIT;
    envelope_add(&out, &(struct envelope){STR("id-1"), STR("codex"), 1767323045678, body});
    return out;
}

static enum envelope_status status_of(struct str bytes)
{
    struct str rest = bytes;
    struct envelope envelope;
    enum envelope_status status = envelope_take(&rest, &envelope);
    if (status != ENVELOPE_OK)
        assert_int_equal(rest.len, bytes.len);
    return status;
}

static void envelopes_follow_one_another(void **state)
{
    (void)state;
    struct str body = STR("{\"a\":1}\n\0tma1-event 1 \xFF");
    struct buf journal = written(body);
    envelope_add(&journal, &(struct envelope){STR("2"), STR("pi"), -1, {0}});
    struct str rest = buf_str(&journal);
    struct envelope read;
    assert_int_equal(envelope_take(&rest, &read), ENVELOPE_OK);
    assert_str(read.id, "id-1");
    assert_str(read.source, "codex");
    assert_int_equal(read.time_ms, 1767323045678);
    assert_true(str_equal(read.body, body));
    assert_int_equal(envelope_take(&rest, &read), ENVELOPE_OK);
    assert_int_equal(read.time_ms, -1);
    assert_int_equal(read.body.len, 0);
    assert_int_equal(rest.len, 0);
    buf_release(&journal);
}

/* Files written by earlier releases must stay readable. */
static void the_first_format_is_read(void **state)
{
    (void)state;
    assert_int_equal(
        status_of(STR("tma1-event 1 e1 codex 5 2 dea81bd45662fd39 232dc60e1d54e9cb\n{}\n")),
        ENVELOPE_OK);
}

static void every_beginning_is_partial(void **state)
{
    (void)state;
    struct buf bytes = written(STR("{\"session_id\":\"s\"}"));
    for (size_t len = 0; len < bytes.len; len++)
        assert_int_equal(status_of(str_head(buf_str(&bytes), len)), ENVELOPE_PARTIAL);
    buf_release(&bytes);
}

static void every_flipped_bit_is_noticed(void **state)
{
    (void)state;
    struct buf bytes = written(STR("{\"session_id\":\"s\"}"));
    for (size_t at = 0; at < bytes.len; at++) {
        for (unsigned bit = 0; bit < 8; bit++) {
            ((unsigned char *)bytes.data)[at] ^= 1U << bit;
            enum envelope_status status = status_of(buf_str(&bytes));
            bool is_version = at == strlen("tma1-event ");
            assert_true(status == ENVELOPE_BROKEN || (is_version && status == ENVELOPE_NEWER));
            ((unsigned char *)bytes.data)[at] ^= 1U << bit;
        }
    }
    buf_release(&bytes);
}

static void a_torn_entry_before_a_whole_one_is_broken(void **state)
{
    (void)state;
    struct buf whole = written(STR("{\"session_id\":\"s\"}"));
    for (size_t len = 1; len < whole.len; len++) {
        struct buf bytes = BUF_INIT;
        buf_add(&bytes, whole.data, len);
        buf_add_str(&bytes, buf_str(&whole));
        assert_int_equal(status_of(buf_str(&bytes)), ENVELOPE_BROKEN);
        buf_release(&bytes);
    }
    buf_release(&whole);
}

static void other_content_is_named(void **state)
{
    (void)state;
    assert_int_equal(status_of(STR("tma1-event 2 of another shape")), ENVELOPE_NEWER);
    assert_int_equal(status_of(STR("tma1-event 2\n")), ENVELOPE_NEWER);
    assert_int_equal(status_of(STR("{}")), ENVELOPE_BROKEN);
    assert_int_equal(status_of(STR("\0\0\0\0")), ENVELOPE_BROKEN);
    struct buf endless = BUF_INIT;
    buf_printf(&endless, "tma1-event 1 %0300d", 0);
    assert_int_equal(status_of(buf_str(&endless)), ENVELOPE_BROKEN);
    buf_release(&endless);
}

static void words_and_ids(void **state)
{
    (void)state;
    char first[ENVELOPE_ID_SIZE], second[ENVELOPE_ID_SIZE], long_word[66] = {0};
    envelope_mint_id(first);
    envelope_mint_id(second);
    assert_string_not_equal(first, second);
    assert_true(envelope_is_word(str_of(first)));
    assert_true(envelope_is_word(STR("claude_code-2.x")));
    assert_false(envelope_is_word(STR_EMPTY));
    assert_false(envelope_is_word(STR("a b")));
    assert_false(envelope_is_word(STR("a/b")));
    assert_false(envelope_is_word(STR("é")));
    memset(long_word, 'a', 65);
    assert_false(envelope_is_word(str_of(long_word)));
    assert_true(envelope_is_word((struct str){long_word, 64}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(envelopes_follow_one_another),
        cmocka_unit_test(the_first_format_is_read),
        cmocka_unit_test(every_beginning_is_partial),
        cmocka_unit_test(every_flipped_bit_is_noticed),
        cmocka_unit_test(a_torn_entry_before_a_whole_one_is_broken),
        cmocka_unit_test(other_content_is_named),
        cmocka_unit_test(words_and_ids),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
