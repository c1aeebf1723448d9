/* A pipe into `tail` hides the exit code of half of all failing builds, and passing tests log
 * errors. So a run is judged by how its tools sum it up, and only then by its error lines. */
#include "tma1/agents/derive.h"

#include "derive_lines.h"
#include "tma1/base/text.h"

#include <ctype.h>
#include <string.h>

#define PLACE_MAX_BYTES 512
#define EXTENSION_MAX_BYTES 6
#define SUMMARY_BYTES 1024

static bool ends_phrase(struct str after)
{
    static const char *const sequels[] = {" in ", " |", " (", " =", " generated", " out of ", NULL};
    return after.len == 0 || strchr(",;.:)|", after.ptr[0]) || str_starts_any(after, sequels);
}

/* True when one of `words` follows a number above 0, as in "3 failed". */
static bool counts_any(struct str line, const char *const words[])
{
    for (size_t at = 0; at < line.len; at++) {
        if (line.ptr[at] < '1' || line.ptr[at] > '9' ||
            (at > 0 && !strchr(" (,=\t", line.ptr[at - 1])))
            continue;
        struct str rest = str_skip(line, at + leading_digits(str_skip(line, at)));
        for (size_t i = 0; words[i]; i++) {
            if (str_starts(rest, words[i]) && ends_phrase(str_skip(rest, strlen(words[i]))))
                return true;
        }
    }
    return false;
}

static bool sums_up_failure(struct str line)
{
    static const char *const openings[] = {
        "FAIL\t",
        "FAIL ",
        "FAILED ",
        "FAILED: ",
        "FAILURES!",
        "ERRORS!",
        "Failed!  - ",
        "Failed to compile",
        "Result: FAIL",
        "** BUILD FAILED",
        "** TEST FAILED",
        "[ERROR] Failed to execute goal",
        "error Command failed with exit code",
        "error: test failed",
        "task: Failed to run task",
        "gmake: *** ",
        "BUILD FAILED",
        "[INFO] BUILD FAILURE",
        "Build FAILED",
        "test result: FAILED",
        "error: could not compile",
        "ninja: build stopped",
        "make: *** ",
        "npm error ",
        "npm ERR! ",
        "ELIFECYCLE ",
        NULL,
    };
    static const char *const counted[] = {" failed",   " failing",     " fail",         " failure",
                                          " failures", " test failed", " tests failed", NULL};
    bool is_tap = str_starts(line, "# fail ") || str_starts(line, "ℹ fail ");
    bool is_sub_make = str_starts(line, "make[") || str_starts(line, "gmake[");
    return str_is(line, "FAIL") || str_starts_any(line, openings) || counts_any(line, counted) ||
           (is_tap && !str_ends(line, " 0")) || str_ends(line, " ERROR task failed") ||
           str_ends(line, "Some tests failed.") || (is_sub_make && str_contains(line, "]: *** "));
}

static bool counts_errors(struct str line)
{
    static const char *const counted[] = {" error", " errors", " issues", NULL};
    return counts_any(line, counted) && !str_ends(line, " 0 remaining).");
}

static bool is_missing_program(struct str line)
{
    bool is_dash = str_contains(line, "sh: ") && str_ends(line, ": not found");
    return is_dash || str_contains(line, ": command not found") ||
           str_contains(line, ": No module named ");
}

static bool sums_up_success(struct str line)
{
    static const char *const openings[] = {
        "ok ",     "ok\t",    "PASS", "test result: ok", "BUILD SUCCESS", "[INFO] BUILD SUCCESS",
        "# pass ", "ℹ pass ", NULL};
    static const char *const counted[] = {" passed", " passing", " pass", " tests passed", NULL};
    return str_is(line, "OK") || str_starts_any(line, openings) || counts_any(line, counted);
}

static bool never_ran(struct str output)
{
    static const char *const openings[] = {
        "<tool_use_error>",           "exec_command failed",   "This command requires approval",
        "This Bash command contains", "The user doesn't want", NULL};
    return str_starts_any(output, openings);
}

static bool is_path_byte(char c)
{
    return isalnum((unsigned char)c) || (unsigned char)c >= 0x80 || char_is_any(c, "_-./@+~");
}

static bool is_own_file(struct str path)
{
    size_t extension = 0;
    while (extension < path.len && isalpha((unsigned char)path.ptr[path.len - 1 - extension]))
        extension++;
    return extension > 0 && extension <= EXTENSION_MAX_BYTES && path.len > extension + 1 &&
           path.len <= PLACE_MAX_BYTES && path.ptr[path.len - 1 - extension] == '.' &&
           !str_contains(path, "node_modules/") && !str_contains(path, "site-packages/");
}

/* The number in ":12", "(12,5)" or `", line 12`, at the start of `after`. */
static struct str line_number_at(struct str after)
{
    static const char *const joints[] = {":", "(", "\", line "};
    for (size_t i = 0; i < COUNT_OF(joints); i++) {
        struct str rest = str_skip(after, strlen(joints[i]));
        if (str_starts(after, joints[i]))
            return str_head(rest, leading_digits(rest));
    }
    return STR_EMPTY;
}

struct places {
    struct buf list; /* JSON strings, with commas between them; no path needs an escape */
    size_t count;
};

static void list_place(struct places *places, struct str path, struct str number)
{
    if (places->count == DERIVE_PLACES_MAX)
        return;
    struct buf entry = BUF_INIT;
    buf_printf(&entry, "\"%.*s%c", STR_ARG(path), number.len > 0 ? ':' : '"');
    if (!str_contains(buf_str(&places->list), entry.data)) {
        if (number.len > 0)
            buf_printf(&entry, "%.*s\"", STR_ARG(number));
        buf_printf(&places->list, "%s%s", places->count++ > 0 ? "," : "", entry.data);
    }
    buf_release(&entry);
}

/* An error line names any file on it; another line, as in a stack trace, only one with its line
 * number. Returns whether some file had a number. */
static bool list_places(struct places *places, struct str line, bool is_error)
{
    bool has_number = false;
    if (!str_contains(line, "."))
        return false;
    while (line.len > 0) {
        size_t len = 0;
        while (len < line.len && is_path_byte(line.ptr[len]))
            len++;
        struct str path = str_head(line, len);
        struct str number = line_number_at(str_skip(line, len));
        path.len -= str_ends(path, ".");
        if ((is_error || number.len > 0) && is_own_file(path)) {
            list_place(places, path, number);
            has_number |= number.len > 0;
        }
        line = str_skip(line, len + 1);
    }
    return has_number;
}

enum verdict derive_verdict(struct str output, struct buf *places)
{
    if (never_ran(output))
        return VERDICT_UNFINISHED;
    struct buf scratch = BUF_INIT;
    struct test_reader reader = {0};
    struct places named = {0};
    bool has_failed = false, has_passed = false, has_error = false, has_placed_error = false;
    bool ends_well = false;
    struct str line;
    while (str_split(&output, '\n', &line)) {
        line = derive_visible_text(line, &scratch);
        struct str text = str_trim(line);
        if (text.len == 0)
            continue;
        bool is_failure = derive_failed_test(&reader, text).len > 0 || sums_up_failure(text);
        bool is_error = derive_error_rank(line) >= RANK_TEST;
        bool is_placed =
            !str_contains(text, "warning") && list_places(&named, text, is_error || is_failure);
        has_failed |= is_failure;
        bool has_count = counts_errors(text);
        bool is_success = !is_failure && !has_count && sums_up_success(text);
        has_passed |= is_success;
        ends_well = is_success || (ends_well && !is_failure);
        has_error |= is_error || has_count || is_missing_program(text);
        /* A test's own log lines are indented; a compiler's or linter's are not. */
        has_placed_error |= is_error && is_placed && text.ptr == line.ptr;
    }
    if (named.count > 0) {
        buf_add_char(places, '[');
        text_add_repaired(places, buf_str(&named.list));
        buf_add_char(places, ']');
    }
    buf_release(&named.list);
    buf_release(&scratch);
    /* A test that passed on a retry, or only logged a failure: a true exit code knows better. */
    if (has_failed)
        return ends_well ? VERDICT_ERRORS : VERDICT_FAILED;
    return has_placed_error || (has_error && !has_passed) ? VERDICT_ERRORS : VERDICT_NONE;
}

enum verdict derive_summary(struct str output)
{
    if (output.len > SUMMARY_BYTES &&
        !str_after(str_skip(output, output.len - SUMMARY_BYTES), "\n", &output))
        return VERDICT_NONE;
    struct buf places = BUF_INIT;
    enum verdict verdict = derive_verdict(output, &places);
    buf_release(&places);
    return verdict;
}

bool derive_names_cause(struct str signature)
{
    return signature.len > 0 && derive_error_rank(signature) >= RANK_TEST;
}
