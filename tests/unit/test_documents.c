#include "unit.h"

#include "../../src/setup/document.h"

#include <string.h>

struct fixture {
    struct receipt receipt;
    struct document doc;
};

static struct document *open_text(struct fixture *f, enum syntax syntax, const char *text)
{
    *f = (struct fixture){.doc = {syntax, "file", &f->receipt}};
    document_open(&f->doc, str_of(text));
    return &f->doc;
}

static void release(struct fixture *f)
{
    document_release(&f->doc);
    receipt_release(&f->receipt);
}

/* Each is a text, and what it is once a.b is set. */
static void check_edits(enum syntax syntax, const char *const cases[][2], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct fixture f;
        struct document *doc = open_text(&f, syntax, cases[i][0]);
        document_set(doc, "a.b", STR("\"x\""), 1);
        assert_false(doc->failed);
        assert_str(buf_str(&doc->text), cases[i][1]);
        document_remove(doc, "a.b");
        assert_false(doc->failed);
        assert_str(buf_str(&doc->text), cases[i][0]);
        release(&f);
    }
}

static void json_additions_follow_the_layout(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "{\n  \"a\": {\n    \"b\": \"x\"\n  }\n}\n"},
        {"{\"k\":1.0}", "{\"k\":1.0,\"a\":{\"b\":\"x\"}}"},
        {"{ \"a\": { } }", "{ \"a\": {\"b\": \"x\"} }"},
        {"{\r\n\t\"a\": {}\r\n}", "{\r\n\t\"a\": {\r\n\t\t\"b\": \"x\"\r\n\t}\r\n}"},
        {"{\"a\":{\n \"k\":1 // k\n}}", "{\"a\":{\n \"k\":1, // k\n \"b\":\"x\"\n}}"},
        {"{\"a\":{\n \"k\":1,\n}}", "{\"a\":{\n \"k\":1,\n \"b\":\"x\",\n}}"},
        {"{\"a\":{\n\"k\":1/*k*/}}", "{\"a\":{\n\"k\":1,/*k*/\n\"b\":\"x\"}}"},
        {"{\"a\":1,\"\\u0061\":{}}", "{\"a\":1,\"\\u0061\":{\"b\":\"x\"}}"},
    };
    check_edits(SYNTAX_JSON_WITH_COMMENTS, cases, COUNT_OF(cases));
}

static void toml_additions_take_the_form_of_their_table(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"k = 1\r\n", "k = 1\r\n\r\n[a]\r\nb = \"x\"\r\n"},
        {"['a'] # t\nk = 1\n\n# z\n[z]\n", "['a'] # t\nk = 1\nb = \"x\"\n\n# z\n[z]\n"},
        {"a.k = 1\nz = 2\n", "a.k = 1\na.b = \"x\"\nz = 2\n"},
        {"a = { k = 1 }\n", "a = { k = 1, b = \"x\" }\n"},
        {"a = {\n  k = 1, # c\n}\n", "a = {\n  k = 1, b = \"x\", # c\n}\n"},
        {"[a.k]\n", "[a.k]\n\n[a]\nb = \"x\"\n"},
        {"\"a.b\" = 1\n", "\"a.b\" = 1\n\n[a]\nb = \"x\"\n"},
    };
    check_edits(SYNTAX_TOML, cases, COUNT_OF(cases));
}

static void removal_leaves_what_stands_around_it(void **state)
{
    (void)state;
    static const struct {
        enum syntax syntax;
        const char *before;
        const char *after;
    } cases[] = {
        {SYNTAX_JSON, "{\"a\": 1, \"k\": 2, \"a\": 3}", "{\"k\": 2}"},
        {SYNTAX_JSON, "{\"k\": 1\n, \"a\": 2\n, \"z\": 3}", "{\"k\": 1\n,\n \"z\": 3}"},
        {SYNTAX_JSON_WITH_COMMENTS, "{\"k\": 1, // c\n\"a\": 2}", "{\"k\": 1 // c\n}"},
        {SYNTAX_TOML, "a.x = 1\nk = 2\na.y = [\n3]\n", "k = 2\n"},
        {SYNTAX_TOML, "[a.x]\ny = {z = 1}\n[k]\n[a]\n# c\nv = 1\n[[a.w]]\n", "[k]\n# c\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct fixture f;
        struct document *doc = open_text(&f, cases[i].syntax, cases[i].before);
        document_remove(doc, "a");
        assert_false(doc->failed);
        assert_str(buf_str(&doc->text), cases[i].after);
        release(&f);
    }
}

static void toml_strings_read_as_their_text(void **state)
{
    (void)state;
    struct fixture f;
    struct document *doc = open_text(
        &f, SYNTAX_TOML, "a = 'C:\\x'\nb = \"\\u00e9\\t\"\nc = \"\"\"\nx \\\n  y\"\"\"\"\n");
    assert_str(document_text(doc, "a"), "C:\\x");
    assert_str(document_text(doc, "b"), "\xC3\xA9\t");
    assert_str(document_text(doc, "c"), "x y\"");
    release(&f);
}

static void bad_toml_is_refused_with_its_line(void **state)
{
    (void)state;
    static const char *const second_lines[] = {
        "k = 2",     "k.x = 1",        "[k]",      "[[k]]",      "x = 01",      "x = 1__0",
        "x = 1.",    "x = 2026-02-30", "x = \"a",  "x = '''a",   "x = \"\\q\"", "x = [1 2]",
        "x = {a=1",  "x = {a=1,a=2}",  "x",        "= 1",        "x =",         "[x",
        "[x] y = 1", "x = 1 y = 2",    "x = True", "x = '\xFF'",
    };
    for (size_t i = 0; i < COUNT_OF(second_lines); i++) {
        struct fixture f;
        char *text = xasprintf("k = 1\n%s\n", second_lines[i]);
        struct document *doc = open_text(&f, SYNTAX_TOML, text);
        assert_true(doc->failed);
        assert_str(str_head(str_of(doc->error.message), 7), "line 2:");
        release(&f);
        free(text);
    }
}

static void deep_nesting_is_refused(void **state)
{
    (void)state;
    char text[4096] = "a=";
    memset(text + 2, '[', sizeof(text) - 3);
    struct fixture f;
    assert_string_equal(open_text(&f, SYNTAX_TOML, text)->error.message,
                        "line 1: values are nested too deeply");
    release(&f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_additions_follow_the_layout),
        cmocka_unit_test(toml_additions_take_the_form_of_their_table),
        cmocka_unit_test(removal_leaves_what_stands_around_it),
        cmocka_unit_test(toml_strings_read_as_their_text),
        cmocka_unit_test(bad_toml_is_refused_with_its_line),
        cmocka_unit_test(deep_nesting_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
