/* Which lines are errors. A line needs one of the markers, and must not be source code, a passed
 * test, a warning or a count of zero: those are full of the same words. */
#include "derive_lines.h"

#include "tma1/base/alloc.h"
#include "tma1/base/finder.h"

#include <ctype.h>
#include <pthread.h>
#include <string.h>

#define PARAGRAPH_BYTES 300

/* "0 failed", "0 tests failed" and "Failed: 0". */
static bool counts_zero(struct str before, struct str after)
{
    before = str_trim(before);
    if (str_ends(before, " tests"))
        before.len -= strlen(" tests");
    if (str_is(before, "0") || str_ends(before, " 0") || str_ends(before, "(0") ||
        str_ends(before, ",0"))
        return true;
    after = str_trim(str_skip(after, str_starts(after, ":") || str_starts(after, "=")));
    return str_starts(after, "0") && (after.len == 1 || char_is_any(after.ptr[1], " ,;)"));
}

/* Each of these is given the text on either side of a marker, and says whether it counts. */

/* Not the end of a name or a path, as in `on_error:`, nor the start of `error::Kind`. */
static bool starts_alone(struct str before, struct str after)
{
    return (before.len == 0 || !char_is_any(before.ptr[before.len - 1], "_/-")) &&
           !str_starts(after, "::") && !(str_starts(after, ":") && str_ends(before, ":"));
}

static bool is_label(struct str before, struct str after)
{
    return starts_alone(before, after) && !str_starts(after, ":") && !counts_zero(before, after);
}

static bool is_whole_word(struct str before, struct str after)
{
    return starts_alone(before, after) && !counts_zero(before, after) &&
           (before.len == 0 || !isalnum((unsigned char)before.ptr[before.len - 1])) &&
           (after.len == 0 || char_is_any(after.ptr[0], ":,;!)] \t") || str_is(after, ".") ||
            str_starts(after, ". "));
}

/* The name of an exception is raised, not mentioned, when it opens the line or has a message. */
static bool is_raised(struct str before, struct str after)
{
    if (str_starts(after, ": ") || str_starts(after, " [") || str_starts(after, " in thread"))
        return starts_alone(before, after);
    before = str_trim(before);
    return after.len == 0 && (before.len == 0 || str_is(before, "E") || str_ends(before, ":"));
}

static bool precedes_number(struct str before, struct str after)
{
    (void)before;
    return leading_digits(after) > 0;
}

/* pytest: "E   assert 1 == 2". */
static bool opens_assertion(struct str before, struct str after)
{
    return before.len == 0 && str_starts(str_trim(after), "assert ");
}

/* ESLint: "12:5  error  what". */
static bool follows_number(struct str before, struct str after)
{
    (void)after;
    return leading_digits(str_trim(before)) > 0;
}

/* Go's compiler and linters say only "a.go:12:5: what", from the first column. */
static bool is_go_place(struct str before, struct str after)
{
    size_t line_digits = leading_digits(after);
    size_t column_digits = leading_digits(str_skip(after, line_digits + 1));
    return (!str_contains(before, " ") || str_starts(before, "vet: ")) && line_digits > 0 &&
           column_digits > 0 && str_starts(str_skip(after, line_digits + 1 + column_digits), ": ");
}

static const struct marker {
    const char *text;
    enum error_rank rank;
    bool (*counts)(struct str before, struct str after); /* NULL for always */
} markers[] = {
    {"error[", RANK_DIAGNOSIS, starts_alone},
    {"error:", RANK_DIAGNOSIS, is_label},
    {"error TS", RANK_DIAGNOSIS, precedes_number},
    {"error CS", RANK_DIAGNOSIS, precedes_number},
    {"  error  ", RANK_DIAGNOSIS, follows_number},
    {".go:", RANK_DIAGNOSIS, is_go_place},
    {"E   ", RANK_DIAGNOSIS, opens_assertion},
    {"level=error ", RANK_MENTION, NULL},
    {"parse error", RANK_MENTION, is_whole_word},
    {"panic:", RANK_DIAGNOSIS, is_label},
    {"fatal:", RANK_DIAGNOSIS, is_label},
    {"undefined:", RANK_DIAGNOSIS, is_label},
    {"undefined symbol", RANK_DIAGNOSIS, NULL},
    {"undefined reference to", RANK_DIAGNOSIS, NULL},
    {"import cycle not allowed", RANK_DIAGNOSIS, NULL},
    {"cannot find ", RANK_DIAGNOSIS, NULL},
    {"assertionerror", RANK_DIAGNOSIS, is_raised},
    {"typeerror", RANK_DIAGNOSIS, is_raised},
    {"syntaxerror", RANK_DIAGNOSIS, is_raised},
    {"valueerror", RANK_DIAGNOSIS, is_raised},
    {"runtimeerror", RANK_DIAGNOSIS, is_raised},
    {"exception", RANK_DIAGNOSIS, is_raised},
    {"uncaught", RANK_DIAGNOSIS, is_whole_word},
    {"segmentation fault", RANK_DIAGNOSIS, NULL},
    {"panicked at", RANK_TEST, NULL},
    {"command not found", RANK_MENTION, NULL},
    {"no such file", RANK_MENTION, NULL},
    {"failed", RANK_MENTION, is_whole_word},
    {"failure:", RANK_MENTION, is_label},
    {"fail:", RANK_MENTION, is_label},
    {"fail\t", RANK_MENTION, starts_alone},
    {"--- fail", RANK_MENTION, NULL},
    {": *** ", RANK_MENTION, NULL},
    {"npm error ", RANK_MENTION, NULL},
    {"npm ERR! ", RANK_MENTION, NULL},
};

static struct finder finder;
static pthread_once_t finder_once = PTHREAD_ONCE_INIT;

static void add_markers(void)
{
    for (size_t i = 0; i < COUNT_OF(markers); i++)
        finder_add(&finder, markers[i].text);
}

/* True for "12:code", "12-code", "12<tab>code", "12→code" and "12 | code". */
static bool starts_with_line_number(struct str text)
{
    static const char *const separators[] = {"\t", "→", " |", "|", " │", NULL};
    struct str rest = str_skip(text, leading_digits(text));
    if (rest.len == text.len)
        return false;
    bool is_grep = str_starts(rest, ":") || str_starts(rest, "-");
    return str_starts_any(rest, separators) || (is_grep && leading_digits(str_skip(rest, 1)) == 0);
}

/* grep prints "path:12:code" and "path-12-code"; a compiler puts one space after the place. */
static bool is_search_hit(struct str line)
{
    size_t path_end = 0;
    bool has_extension = false;
    for (; path_end < line.len && !char_is_any(line.ptr[path_end], ": \t("); path_end++) {
        has_extension |= line.ptr[path_end] == '.';
        struct str after = str_skip(line, path_end + 1);
        if (has_extension && line.ptr[path_end] == '-' && leading_digits(after) > 0 &&
            str_starts(str_skip(after, leading_digits(after)), "-"))
            return true;
    }
    struct str rest = str_skip(line, path_end);
    if (!has_extension || !str_starts(rest, ":"))
        return false;
    while (str_starts(rest, ":") && leading_digits(str_skip(rest, 1)) > 0)
        rest = str_skip(rest, 1 + leading_digits(str_skip(rest, 1)));
    if (!str_starts(rest, ":") || str_starts(rest, "::"))
        return false;
    /* The linker's "a.c:(.text+0x5): undefined reference" is no hit. */
    return !str_starts(rest, ":(.") &&
           (!str_starts(rest, ": ") || str_starts(rest, ":  ") || str_starts(rest, ": * "));
}

static bool is_source_code(struct str line)
{
    static const char *const openings[] = {
        "//",       "/*",      "* ",    "**",      "# ",     "##",      "+",       "- ",
        "-\t",      "@@",      "\"",    "'",       "`",      "|",       "> ",      "}",
        "{",        "if ",     "if(",   "elif ",   "else",   "return ", "raise ",  "throw ",
        "except ",  "catch",   "case ", "def ",    "class ", "func ",   "fn ",     "pub ",
        "from ",    "const ",  "let ",  "var ",    "with ",  "echo ",   "export ", "public ",
        "private ", "assert ", "at ",   "File \"", NULL,
    };
    struct str text = str_trim(line);
    bool ends_as_code = char_is_any(text.ptr[text.len - 1], "{(,;") && text.ptr > line.ptr;
    return ends_as_code || str_starts_any(text, openings) || starts_with_line_number(text) ||
           is_search_hit(line);
}

static bool is_good_news(struct str text)
{
    static const char *const openings[] = {
        "ok ",     "ok\t",    "PASS",    "--- PASS", "--- SKIP",     "=== RUN",  "✓",
        "✔",       "√",       "(pass)",  "[ RUN ",   "[       OK ]", "XFAIL",    "SKIPPED",
        "warning", "Warning", "WARN",    "[WARN",    "npm warn",     "npm WARN", "note:",
        "help:",   "hint:",   "= note:", "= help:",  NULL,
    };
    return str_starts_any(text, openings) || str_ends(text, " ... ok") ||
           str_contains(text, " PASSED") || str_contains(text, ": warning") ||
           str_contains(text, " warning: ") || str_contains(text, "Warning: ") ||
           str_contains(text, ": note: ");
}

/* True within quotes, a call or a literal, where a marker is code or data. */
static bool is_quoted(struct str before)
{
    bool quoted = false;
    for (size_t i = 0; i < before.len; i++)
        quoted ^= before.ptr[i] == '"' || before.ptr[i] == '`';
    struct str literal;
    if (str_after(before, "{", &literal) && !str_contains(literal, "}"))
        return true;
    return quoted || str_ends(before, "'") || str_ends(before, "(");
}

/* A commit's subject or a paragraph may mention a failure without reporting one. */
static bool is_prose(struct str text)
{
    size_t hex_digits = str_leading(text, "0123456789abcdef");
    bool is_commit = hex_digits >= 7 && hex_digits > leading_digits(text) &&
                     str_starts(str_skip(text, hex_digits), " ");
    return is_commit || (text.len > PARAGRAPH_BYTES && str_ends(text, ".") &&
                         !str_contains(str_head(text, PARAGRAPH_BYTES / 2), ": "));
}

/* What a build tool says after the real error, the same whatever that was. */
static bool is_closing_remark(struct str text)
{
    static const char *const openings[] = {
        "error: could not compile",
        "error: aborting due to",
        "error: test failed",
        "error: test run failed",
        "error: script ",
        "error: Recipe ",
        "collect2: error",
        "Error: Process completed",
        "Error: Exit code",
        "clang: error: linker",
        NULL,
    };
    return str_starts_any(text, openings);
}

enum error_rank derive_error_rank(struct str line)
{
    (void)pthread_once(&finder_once, add_markers);
    enum error_rank best = RANK_NONE;
    struct finder_match match;
    for (size_t at = 0; finder_find(&finder, line, at, &match); at = match.at + 1) {
        const struct marker *marker = &markers[match.index];
        struct str before = str_head(line, match.at);
        struct str after = str_skip(line, match.at + match.len);
        if (marker->rank > best && (!marker->counts || marker->counts(before, after)) &&
            !is_quoted(before))
            best = marker->rank;
    }
    if (best == RANK_NONE || is_source_code(line) || is_good_news(str_trim(line)) ||
        is_prose(str_trim(line)))
        return RANK_NONE;
    return is_closing_remark(str_trim(line)) ? RANK_MENTION : best;
}
