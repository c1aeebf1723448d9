/* The signature is the first line of the best rank. It has to come out the same when a failure
 * repeats, so whatever differs between two runs is taken out of it. */
#include "tma1/agents/derive.h"

#include "derive_lines.h"
#include "tma1/base/json.h"
#include "tma1/base/text.h"

#include <ctype.h>
#include <string.h>

/* Only this much of a line is read: a longer one is data, or says what it is about early on. */
#define LINE_MAX_BYTES 1024
#define IMPORT_CYCLE "import cycle not allowed"
#define ESCAPE '\033'

/* `text` starts with ESC. Returns what follows the colour code, link or cursor movement. */
static struct str skip_escape(struct str text)
{
    size_t at = 2;
    if (str_starts(text, "\033[")) {
        while (at < text.len && text.ptr[at] < '@')
            at++;
        at++;
    } else if (str_starts(text, "\033]")) {
        while (at < text.len && text.ptr[at] != '\a' && text.ptr[at] != ESCAPE)
            at++;
        at += at < text.len && text.ptr[at] == '\a';
    } else if (str_starts(text, "\033(")) {
        at++;
    }
    return str_skip(text, at);
}

struct str derive_visible_text(struct str line, struct buf *scratch)
{
    while (line.len > 0 && isspace((unsigned char)line.ptr[line.len - 1]))
        line.len--;
    struct str overwritten;
    while (line.len > 0 && memchr(line.ptr, '\r', line.len))
        str_split(&line, '\r', &overwritten);
    line = text_cut(line, LINE_MAX_BYTES);
    if (line.len == 0 || !memchr(line.ptr, ESCAPE, line.len))
        return line;
    buf_clear(scratch);
    while (line.len > 0) {
        const char *escape = memchr(line.ptr, ESCAPE, line.len);
        size_t plain = escape ? (size_t)(escape - line.ptr) : line.len;
        buf_add(scratch, line.ptr, plain);
        line = skip_escape(str_skip(line, plain));
    }
    return buf_str(scratch);
}

static bool ends_word(struct str text, size_t at)
{
    return at >= text.len || !(isalnum((unsigned char)text.ptr[at]) || text.ptr[at] == '_');
}

/* The length of a leading "12ms", "0.31 s" or "1m30s", else 0. */
static size_t duration_length(struct str text)
{
    static const char *const units[] = {"seconds", "secs", "sec", "ms", "µs", "us", "ns", "s"};
    if (leading_digits(text) == 0)
        return 0;
    size_t len = str_leading(text, "0123456789.");
    if (str_starts(str_skip(text, len), "m") && leading_digits(str_skip(text, len + 1)) > 0)
        len += 1 + str_leading(str_skip(text, len + 1), "0123456789.");
    len += str_starts(str_skip(text, len), " ");
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (str_starts(str_skip(text, len), units[i]) && ends_word(text, len + strlen(units[i])))
            return len + strlen(units[i]);
    }
    return 0;
}

/* The length of a leading "2026-01-02T03:04:05Z", "2026/01/02" or "03:04:05.678", else 0. */
static size_t instant_length(struct str text)
{
    size_t digits = leading_digits(text);
    if (digits != 2 && digits != 4)
        return 0;
    size_t len = str_leading(text, "0123456789-/:.+TZ");
    bool has_parts = len >= digits + 6 && text.ptr[digits] == text.ptr[digits + 3];
    return has_parts && strchr(digits == 2 ? ":" : "-/", text.ptr[digits]) ? len : 0;
}

/* The length of a leading duration, instant or thread id, with any brackets around it, else 0. */
static size_t timing_length(struct str text)
{
    size_t bracket = str_starts(text, "(") || str_starts(text, "[");
    struct str inner = str_skip(text, bracket);
    size_t len = instant_length(inner) ? instant_length(inner) : duration_length(inner);
    if (bracket && str_starts(str_skip(inner, leading_digits(inner)), ") panicked"))
        len = leading_digits(inner);
    if (len == 0 || !bracket)
        return len;
    return str_leading(str_skip(inner, len), ")]") > 0 ? len + 2 : 0;
}

/* The length of a leading "0x7ffc1a2b3c40", else 0. */
static size_t address_length(struct str text)
{
    size_t digits = str_starts(text, "0x") ? str_leading(str_skip(text, 2), "0123456789abcdef") : 0;
    return digits >= 8 ? digits + 2 : 0;
}

/* Appends a line without timings, addresses and runs of spaces. */
static void add_steady_text(struct buf *out, struct str line)
{
    /* Go puts before this whichever link of the cycle it met last. */
    if (str_ends(line, ": " IMPORT_CYCLE))
        line = STR(IMPORT_CYCLE);
    struct buf steady = BUF_INIT;
    char previous = ' ';
    while (line.len > 0) {
        size_t timing = strchr(" ([=", previous) ? timing_length(line) : 0;
        if (timing > 0) {
            line = str_skip(line, timing);
        } else if (address_length(line) > 0) {
            buf_add_cstr(&steady, "0x");
            line = str_skip(line, address_length(line));
            previous = 'x';
        } else {
            char c = (char)((unsigned char)line.ptr[0] < ' ' ? ' ' : line.ptr[0]);
            if (c != ' ' || previous != ' ')
                buf_add_char(&steady, c);
            line = str_skip(line, 1);
            previous = c;
        }
    }
    size_t start = out->len;
    text_add_repaired(out, str_trim(buf_str(&steady)));
    buf_set_len(out, start + text_cut(str_skip(buf_str(out), start), DERIVE_SIGNATURE_MAX).len);
    buf_release(&steady);
}

struct test_list {
    struct buf names; /* JSON strings, with commas between them */
    size_t count;
};

static void list_test(struct test_list *list, struct str name)
{
    if (list->count == DERIVE_TESTS_MAX)
        return;
    struct buf quoted = BUF_INIT;
    json_add_string(&quoted, text_cut(name, DERIVE_SIGNATURE_MAX));
    if (!str_contains(buf_str(&list->names), buf_cstr(&quoted))) {
        if (list->count++ > 0)
            buf_add_char(&list->names, ',');
        buf_add_str(&list->names, buf_str(&quoted));
    }
    buf_release(&quoted);
}

void derive_failure(struct str output, struct buf *signature, struct buf *tests)
{
    struct buf scratch = BUF_INIT;
    struct test_reader reader = {0};
    struct test_list failed = {0};
    enum error_rank best = RANK_NONE;
    size_t signature_start = signature->len;
    struct str line;
    while (str_split(&output, '\n', &line)) {
        line = derive_visible_text(line, &scratch);
        struct str trimmed = str_trim(line);
        if (trimmed.len == 0)
            continue;
        enum error_rank rank = RANK_NONE;
        struct str test = derive_failed_test(&reader, trimmed);
        if (test.len > 0) {
            list_test(&failed, test);
            rank = RANK_TEST;
        } else if (best < RANK_DIAGNOSIS) {
            rank = derive_error_rank(line);
        }
        if (rank > best) {
            best = rank;
            buf_set_len(signature, signature_start);
            add_steady_text(signature, trimmed);
        }
    }
    if (failed.count > 0)
        buf_printf(tests, "[%s]", buf_cstr(&failed.names));
    buf_release(&failed.names);
    buf_release(&scratch);
}
