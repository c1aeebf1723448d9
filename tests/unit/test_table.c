#include "unit.h"

#include "tma1/base/number.h"
#include "tma1/cli/csv.h"
#include "tma1/cli/table.h"
#include "tma1/cli/terminal.h"

#define REPLACEMENT "\xEF\xBF\xBD"

static void assert_written(struct buf *out, const char *expected)
{
    assert_string_equal(buf_cstr(out), expected);
    buf_release(out);
}

static void numbers_are_grouped_and_compacted(void **state)
{
    (void)state;
    static const struct {
        int64_t number;
        const char *grouped, *compact, *dollars;
    } cases[] = {
        {0, "0", "0", "$0.00"},
        {999, "999", "999", "<$0.01"},
        {1005, "1,005", "1.01K", "<$0.01"},
        {99950, "99,950", "100K", "<$0.01"},
        {999500, "999,500", "1.00M", "<$0.01"},
        {5000000, "5,000,000", "5.00M", "$0.01"},
        {-45649999, "-45,649,999", "-45.6M", "-$0.05"},
        {999995000000, "999,995,000,000", "1.00T", "$1,000.00"},
        {INT64_MIN, "-9,223,372,036,854,775,808", "-9.22E", "-$9,223,372,036.85"},
    };
    struct buf out = BUF_INIT;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        number_add_grouped(&out, cases[i].number);
        assert_written(&out, cases[i].grouped);
        number_add_compact(&out, cases[i].number);
        assert_written(&out, cases[i].compact);
        number_add_dollars(&out, cases[i].number);
        assert_written(&out, cases[i].dollars);
    }
}

static void write_sample(size_t width, struct buf *out, struct buf *omitted)
{
    struct table *table = table_new();
    table_add_column(table, (struct table_column){"Name", .kind = TABLE_NAME, .cut_width = 10});
    table_add_column(table, (struct table_column){"Cached tokens", "Cached", .drop_rank = 1});
    table_add_column(table, (struct table_column){"Calls"});
    table_add_text(table, STR("feature/login-form"));
    table_add_count(table, 1234567);
    table_add_count(table, 12);
    table_add_rule(table);
    table_add_text(table, STR("日本語 e\xCC\x81"));
    table_add_count(table, 5);
    table_add_count(table, 1000);
    table_write(table, width, out, omitted);
    table_free(table);
}

static void a_table_gives_up_only_what_it_must(void **state)
{
    (void)state;
    struct buf out = BUF_INIT, omitted = BUF_INIT;
    write_sample(40, &out, &omitted);
    assert_written(&out, "Name                Cached tokens  Calls\n"
                         "------------------  -------------  -----\n"
                         "feature/login-form      1,234,567     12\n"
                         "------------------  -------------  -----\n"
                         "日本語 e\xCC\x81                        5  1,000\n");
    write_sample(39, &out, &omitted);
    assert_written(&out, "Name                Cached  Calls\n"
                         "------------------  ------  -----\n"
                         "feature/login-form   1.23M     12\n"
                         "------------------  ------  -----\n"
                         "日本語 e\xCC\x81                 5  1.00K\n");
    write_sample(25, &out, &omitted);
    assert_true(str_contains(buf_str(&out), "\nfea…n-form   1.23M     12\n"));
    buf_release(&out);
    assert_written(&omitted, "");
    write_sample(24, &out, &omitted);
    assert_true(str_contains(buf_str(&out), "\nfeatu…/login-form     12\n"));
    buf_release(&out);
    assert_written(&omitted, "Cached tokens");
}

static void every_line_fits(void **state)
{
    (void)state;
    for (size_t width = 12; width <= 45; width++) {
        struct buf out = BUF_INIT, omitted = BUF_INIT;
        write_sample(width, &out, &omitted);
        struct str rest = buf_str(&out), first, line;
        assert_true(str_split(&rest, '\n', &first));
        assert_in_range(terminal_width(first), 12, width);
        while (str_split(&rest, '\n', &line))
            assert_int_equal(terminal_width(line), terminal_width(first));
        buf_release(&out);
        buf_release(&omitted);
    }
}

static void cuts_keep_characters_whole(void **state)
{
    (void)state;
    struct buf out = BUF_INIT;
    terminal_add_cut(&out, STR("日本語の名前"), 6, false);
    assert_written(&out, "日本…");
    terminal_add_cut(&out, STR("abcde\xCC\x81xyz"), 5, true);
    assert_written(&out, "a…xyz");
    terminal_add_wrapped(&out, STR("one two three /a/long/path x"), 7);
    assert_written(&out, "one two\nthree\n/a/long/path\nx\n");
}

static void controls_are_made_harmless(void **state)
{
    (void)state;
    /* The last is U+202E, which reverses the rest of a line. */
    static const char hostile[] = {'a',    033,    '[',    'm',    '\n',  '\xC2',
                                   '\x9B', '\xFF', '\xE2', '\x80', '\xAE'};
    struct buf out = BUF_INIT;
    terminal_add_text(&out, (struct str){hostile, sizeof(hostile)});
    assert_written(&out, "a" REPLACEMENT "[m " REPLACEMENT REPLACEMENT REPLACEMENT);
    terminal_add_json(&out, STR("[\n\"é\xC2\x9B\x7F\"]"));
    assert_written(&out, "[\n\"é\\u009b\\u007f\"]");
}

static void csv_is_quoted_and_defused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"plain text", "plain text"},
        {"a,b", "\"a,b\""},
        {"say \"hi\"", "\"say \"\"hi\"\"\""},
        {"two\r\nlines\n", "\"two\r\nlines\n\""},
        {"=1+1", "'=1+1"},
        {"+1", "'+1"},
        {"-x", "'-x"},
        {"@sum(a,b)", "\"'@sum(a,b)\""},
        {" =1", "' =1"},
        {"\t1", "\"'\t1\""},
        {"a;=1", "\"a;=1\""},
        {"a\033b\rc", "\"a" REPLACEMENT "b" REPLACEMENT "c\""},
    };
    struct buf out = BUF_INIT;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        csv_add_text(&(struct csv){&out}, str_of(cases[i][0]));
        assert_written(&out, cases[i][1]);
    }
    struct csv csv = {&out};
    csv_add_text(&csv, STR_EMPTY);
    csv_add_number(&csv, STR("-1.5"));
    csv_end_row(&csv);
    csv_add_text(&csv, STR("next"));
    assert_written(&out, ",-1.5\r\nnext");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_grouped_and_compacted),
        cmocka_unit_test(a_table_gives_up_only_what_it_must),
        cmocka_unit_test(every_line_fits),
        cmocka_unit_test(cuts_keep_characters_whole),
        cmocka_unit_test(controls_are_made_harmless),
        cmocka_unit_test(csv_is_quoted_and_defused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
