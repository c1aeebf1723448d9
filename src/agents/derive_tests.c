/* How each test runner reports a failed test. */
#include "derive_lines.h"

#include <string.h>

#define MOCHA_DEPTH_MAX 8

static bool take(struct str *rest, const char *prefix)
{
    if (!str_starts(*rest, prefix))
        return false;
    *rest = str_skip(*rest, strlen(prefix));
    return true;
}

static bool take_number(struct str *rest)
{
    size_t digits = leading_digits(*rest);
    *rest = str_skip(*rest, digits);
    return digits > 0;
}

/* What precedes the first `mark`, or all of `text`. */
static struct str before(struct str text, const char *mark)
{
    struct str after;
    if (str_after(text, mark, &after))
        text.len -= after.len + strlen(mark);
    return str_trim(text);
}

/* A test's own title, so that it has one name whether or not its suites are printed with it. */
static struct str last_part(struct str text, const char *separator)
{
    struct str after;
    while (str_after(text, separator, &after))
        text = after;
    return text;
}

/* Drops a final "(12 ms)", "[0.5ms]" or "12ms". */
static struct str without_duration(struct str name)
{
    struct str rest = name;
    rest.len -= str_ends(rest, ")") || str_ends(rest, "]");
    if (!str_ends(rest, "s"))
        return name;
    rest.len -= str_ends(rest, "ms") ? 2 : 1;
    rest.len -= str_ends(rest, " ");
    size_t number_end = rest.len;
    while (rest.len > 0 && (leading_digits(str_skip(rest, rest.len - 1)) || str_ends(rest, ".")))
        rest.len--;
    if (rest.len == number_end)
        return name;
    rest.len -= str_ends(rest, "(") || str_ends(rest, "[");
    return str_ends(rest, " ") ? str_trim(rest) : name;
}

/* go test: "--- FAIL: TestName (0.00s)". cargo test -q: "---- name stdout ----". */
static struct str after_dashes(const struct test_reader *reader, struct str line)
{
    if (take(&line, "--- FAIL: "))
        return before(line, " ");
    bool is_cargo = !reader->in_cargo_successes && str_ends(line, " stdout ----");
    return is_cargo && take(&line, "---- ") ? before(line, " stdout ----") : STR_EMPTY;
}

/* pytest: "FAILED tests/a.py::test_b - why". unittest: "FAIL: test_b (a.Case.test_b)".
 * nextest: "FAIL [ 0.1s] crate name". vitest: "FAIL  a.test.ts > suite > name". */
static struct str after_verdict(struct str line)
{
    struct str name;
    if (take(&line, "FAILED ") || take(&line, "ERROR ")) {
        name = before(line, " - ");
        return str_contains(before(name, " "), ".py::") ? name : STR_EMPTY;
    }
    if (take(&line, "FAIL: ") || take(&line, "ERROR: ")) {
        bool has_case = str_starts(str_skip(line, before(line, " ").len), " (");
        return str_starts(line, "test") && has_case ? line : STR_EMPTY;
    }
    if (take(&line, "FAIL [") && str_after(line, "s] ", &name)) {
        if (str_starts(name, "("))
            str_after(name, ") ", &name);
        return name;
    }
    return take(&line, "FAIL ") && str_contains(line, " > ") ? last_part(line, " > ") : STR_EMPTY;
}

/* gtest and cmocka: "[  FAILED  ] Suite.Name (3 ms)", but not their count of failures. */
static struct str after_bracket(struct str line)
{
    if (!take(&line, "[  FAILED  ] ") || str_ends(line, "listed below:"))
        return STR_EMPTY;
    return before(before(line, ", where"), " ");
}

/* TAP: "not ok 3 - name # comment". A test marked TODO is expected to fail. */
static struct str after_not_ok(struct str line)
{
    if (!take(&line, "not ok ") || !take_number(&line) || str_contains(line, "# TODO") ||
        str_contains(line, "# SKIP"))
        return STR_EMPTY;
    take(&line, " -");
    return before(line, " # ");
}

/* Other programs print bullets too, and jest puts them before some headings of its own. */
static bool is_jest_title(const struct test_reader *reader, struct str title)
{
    return reader->in_jest_file && !str_is(title, "Console") && !str_starts(title, "Test suite ") &&
           !str_ends(title, ":");
}

/* jest: "● suite › name". jest, vitest and node mark each failed test with a cross. */
static struct str after_symbol(const struct test_reader *reader, struct str line)
{
    if (take(&line, "● "))
        return str_contains(line, " › ") || is_jest_title(reader, line) ? last_part(line, " › ")
                                                                        : STR_EMPTY;
    if (take(&line, "✕ "))
        return without_duration(line);
    if (!take(&line, "× ") && !take(&line, "✖ "))
        return STR_EMPTY;
    /* Linters and installers use these two as well, but give no duration. */
    struct str name = without_duration(line);
    return name.len < line.len ? last_part(name, " > ") : STR_EMPTY;
}

/* mocha: "1) suite", then a line for each inner suite, then "name:". */
static struct str in_mocha_title(struct test_reader *reader, struct str line)
{
    bool is_last = str_ends(line, ":");
    reader->mocha_title_lines = is_last ? 0 : reader->mocha_title_lines - 1;
    return is_last ? str_head(line, line.len - 1) : STR_EMPTY;
}

/* ctest: "3/9 Test #3: name ....***Failed", and its list "3 - name (Failed)". */
static struct str after_number(struct test_reader *reader, struct str line)
{
    struct str name;
    take_number(&line);
    if (str_is(line, " failing"))
        reader->in_mocha_failures = true;
    if (reader->in_mocha_failures && take(&line, ") ")) {
        reader->mocha_title_lines = MOCHA_DEPTH_MAX;
        return in_mocha_title(reader, line);
    }
    if (reader->in_ctest_failures && take(&line, " - "))
        return before(line, " (");
    if (str_starts(line, "/") && str_contains(line, " Test ") && str_contains(line, "***") &&
        !str_contains(line, "***Skipped") && !str_contains(line, "(Disabled)") &&
        str_after(line, ": ", &name))
        return before(before(name, "***"), " .");
    return STR_EMPTY;
}

/* rspec: "rspec ./spec/a_spec.rb:4 # description". */
static struct str after_rspec(struct str line)
{
    struct str name;
    bool is_rspec = take(&line, "rspec ./") || take(&line, "rspec './");
    return is_rspec && str_after(line, " # ", &name) ? name : STR_EMPTY;
}

static struct str by_first_byte(struct test_reader *reader, struct str line)
{
    switch ((unsigned char)line.ptr[0]) {
    case '-':
        return after_dashes(reader, line);
    case 'F':
        reader->in_jest_file |= str_starts(line, "FAIL ");
        return after_verdict(line);
    case 'E':
        return after_verdict(line);
    case '[':
        return after_bracket(line);
    case 'n':
        return after_not_ok(line);
    case 0xE2:
    case 0xC3:
        return after_symbol(reader, line);
    case '(': /* bun */
        return take(&line, "(fail) ") ? last_part(without_duration(line), " > ") : STR_EMPTY;
    case 'r':
        return after_rspec(line);
    case 's':
    case 'f':
        if (str_equal(line, STR("successes:")) || str_equal(line, STR("failures:")))
            reader->in_cargo_successes = line.ptr[0] == 's';
        return STR_EMPTY;
    case 'T':
        reader->in_ctest_failures |= str_equal(line, STR("The following tests FAILED:"));
        return STR_EMPTY;
    default:
        return leading_digits(line) > 0 ? after_number(reader, line) : STR_EMPTY;
    }
}

struct str derive_failed_test(struct test_reader *reader, struct str line)
{
    if (reader->mocha_title_lines > 0)
        return in_mocha_title(reader, line);
    char last = line.ptr[line.len - 1];
    /* cargo test: "test a::b ... FAILED". pytest -v: "a.py::test_b FAILED [ 50%]". */
    if (last == 'D' && str_ends(line, " ... FAILED") && take(&line, "test "))
        return before(line, " ... ");
    if ((last == 'D' || last == ']') && str_contains(line, " FAILED") &&
        str_contains(before(line, " "), ".py::"))
        return before(line, " FAILED");
    return by_first_byte(reader, line);
}
