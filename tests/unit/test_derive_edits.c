#include "unit.h"

#include "tma1/agents/derive.h"

#include <stdio.h>

static void check(struct edits *edits, const char *patch, int64_t added, int64_t removed)
{
    assert_string_equal(buf_cstr(&edits->patch), patch);
    assert_int_equal(edits->lines_added, added);
    assert_int_equal(edits->lines_removed, removed);
    edits_release(edits);
}

static void check_replacement(const char *old_text, const char *new_text, const char *patch,
                              int64_t added, int64_t removed)
{
    struct edits edits = {0};
    edits_add_replacement(&edits, str_of(old_text), str_of(new_text));
    check(&edits, patch, added, removed);
}

static void files_are_absolute_and_listed_once(void **state)
{
    (void)state;
    struct edits edits = {0};
    edits_add_file(&edits, STR_EMPTY, STR("/p"));
    assert_int_equal(edits.files.len, 0);
    edits_add_file(&edits, STR("./src/a.c"), STR("/p/"));
    edits_add_file(&edits, STR("/p/src/a.c"), STR("/other"));
    edits_add_file(&edits, STR("../../../b \"c\""), STR("/p/src"));
    edits_add_file(&edits, STR("a.c"), STR_EMPTY);
    edits_add_file(&edits, STR("C:\\a.c"), STR("/p"));
    assert_string_equal(edits.files.data,
                        "[\"/p/src/a.c\",\"/b \\\"c\\\"\",\"a.c\",\"C:\\\\a.c\"]");
    edits_release(&edits);
    edits_add_file(&edits, STR("/a\n+b"), STR_EMPTY);
    check(&edits, "+++ /a +b\n", 0, 0);
}

static void shared_lines_are_no_change(void **state)
{
    (void)state;
    check_replacement("a\nb\nc\n", "a\nx\ny\nc\n", "@@\n-b\n+x\n+y\n", 2, 1);
    check_replacement("a\nb", "a\nb", "", 0, 0);
    check_replacement("", "a\n\nb", "@@\n+a\n+\n+b\n", 3, 0);
    check_replacement("a\n", "", "@@\n-a\n", 0, 1);
    check_replacement("a\na\n", "a\na\na\n", "@@\n+a\n", 1, 0);
    check_replacement("a", "a\nb", "@@\n+b\n", 1, 0);
    check_replacement("one two", "one too", "@@\n-one two\n+one too\n", 1, 1);
}

static void file_headers_are_not_changes(void **state)
{
    (void)state;
    struct edits edits = {0};
    edits_add_hunks(&edits, STR("diff --git a/q.sql b/q.sql\n--- a/q.sql\n+++ b/q.sql\n"
                                "@@ -1,2 +1,2 @@\n--- comment\n+++ count\n same"));
    check(&edits, "@@ -1,2 +1,2 @@\n--- comment\n+++ count\n same\n", 1, 1);
}

static void apply_patch(void **state)
{
    (void)state;
    struct edits edits = {0};
    edits_add_apply_patch(&edits,
                          STR("apply_patch <<'EOF'\n*** Begin Patch\n"
                              "*** Add File: new.txt\n+one\n+two\n"
                              "*** Update File: a.c\n*** Move to: b.c\n@@ f()\n same\n-old\n+new\n"
                              "*** End of File\n*** Delete File: /gone\n*** End Patch\nEOF\n-x\n"),
                          STR("/p"));
    assert_string_equal(edits.files.data, "[\"/p/new.txt\",\"/p/a.c\",\"/p/b.c\",\"/gone\"]");
    check(&edits,
          "+++ /p/new.txt\n@@\n+one\n+two\n+++ /p/a.c\n+++ /p/b.c\n@@ f()\n same\n-old\n+new\n"
          "+++ /gone\n",
          3, 1);
}

static void the_cap_cuts_the_patch_but_not_the_counts(void **state)
{
    (void)state;
    struct buf text = BUF_INIT;
    for (int i = 0; i < 1000; i++)
        buf_printf(&text, "%098d\n", i);
    struct edits edits = {0};
    edits_add_replacement(&edits, STR_EMPTY, buf_str(&text));
    edits_add_file(&edits, STR("/later"), STR_EMPTY);
    edits_add_replacement(&edits, STR("a"), STR("b"));
    assert_int_equal(edits.patch.len, 3 + (DERIVE_PATCH_MAX - 3) / 100 * 100);
    assert_int_equal(edits.lines_added, 1001);
    assert_int_equal(edits.lines_removed, 1);
    assert_string_equal(edits.files.data, "[\"/later\"]");
    edits_release(&edits);
    buf_release(&text);
}

static void the_list_of_files_ends_at_its_cap(void **state)
{
    (void)state;
    struct edits edits = {0};
    char path[1022]; /* with its quotes and a comma, 1 KiB */
    for (int i = 0; i < 1100; i++) {
        (void)snprintf(path, sizeof(path), "/%01020d", i);
        edits_add_file(&edits, str_of(path), STR_EMPTY);
        edits_add_replacement(&edits, STR_EMPTY, STR("a"));
    }
    edits_add_file(&edits, STR("/short"), STR_EMPTY);
    assert_int_equal(edits.files.len, 1023 * 1024 + 1);
    assert_true(str_ends(buf_str(&edits.files), "01022\"]"));
    assert_int_equal(edits.lines_added, 1100);
    edits_release(&edits);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_are_absolute_and_listed_once),
        cmocka_unit_test(shared_lines_are_no_change),
        cmocka_unit_test(file_headers_are_not_changes),
        cmocka_unit_test(apply_patch),
        cmocka_unit_test(the_cap_cuts_the_patch_but_not_the_counts),
        cmocka_unit_test(the_list_of_files_ends_at_its_cap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
