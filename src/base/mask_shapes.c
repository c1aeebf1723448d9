/* Secrets known by what surrounds them: `user:password` and PEM private keys. */
#include "mask_scan.h"

#include <string.h>

#define USER_BYTES "-._~%+$@{}"
#define PASSWORD_BYTES "-._~%+$@{}!#^&*()=?,;:"

#define BASE64 "+/="
#define KEY_LINE_MIN 32
/* What may stand before a key's first line (headers) and between two (line numbers, quotes). */
#define FIRST_GAP_MAX 200
#define GAP_MAX 100

static void mask_password(struct scan *scan, size_t start, size_t end)
{
    struct str password = scan_slice(scan, start, end);
    if (!value_is_variable(password) && !str_contains(password, "****") &&
        mask_known_token(scan, start) == start)
        scan_hide(scan, start, end);
}

/* The last '@' from `start` up to `end`, or `start`. */
static size_t find_at_sign(const struct scan *scan, size_t start, size_t end)
{
    while (end > start && scan_byte(scan, end) != '@')
        end--;
    return end;
}

/* A token may stand in the place of both user and password. */
static size_t mask_lone_user(struct scan *scan, size_t start, size_t end)
{
    size_t at_sign = find_at_sign(scan, start, end);
    if (value_looks_random(scan_slice(scan, start, at_sign)))
        mask_password(scan, start, at_sign);
    return start;
}

/* A slash ends a password, unless it is one in Base64. */
static size_t find_password_end(const struct scan *scan, size_t start, bool may_be_port)
{
    size_t end = scan_run(scan, start, PASSWORD_BYTES, MASK_LOOKAHEAD - MASK_SAMPLE);
    size_t at_sign = find_at_sign(scan, start, end);
    if (at_sign > start || may_be_port)
        return at_sign;
    end = scan_run(scan, start, BASE64, MASK_SAMPLE);
    bool is_base64 = scan_byte(scan, end) == '@' && scan_byte(scan, start) != '/' &&
                     value_looks_random(scan_slice(scan, start, end));
    return is_base64 ? end : start;
}

size_t mask_after_scheme(struct scan *scan, size_t start, size_t end)
{
    (void)start;
    size_t colon = scan_run(scan, end, USER_BYTES, MASK_SAMPLE / 2);
    if (scan_byte(scan, colon) != ':')
        return mask_lone_user(scan, end, colon);
    size_t password = colon + 1;
    size_t after_port = password;
    while (after_port - password < 5 && is_digit(scan_byte(scan, after_port)))
        after_port++;
    if (after_port > password && is_one_of(scan_byte(scan, after_port), "?#,;)"))
        return end;
    bool may_be_port = after_port > password && scan_byte(scan, after_port) == '/';
    mask_password(scan, password, find_password_end(scan, password, may_be_port));
    return end; /* the user may be a token */
}

/* curl's alone: other programs take `-u user:group`. */
size_t mask_after_user_flag(struct scan *scan, size_t start, size_t end)
{
    struct quote quote = quote_at(scan, end);
    size_t user = quote.depth == NO_QUOTE || is_json_structure(scan, quote) ? end : quote.end;
    size_t colon = scan_run(scan, user, USER_BYTES, MASK_SAMPLE / 2);
    size_t command = start > MASK_SAMPLE ? start - MASK_SAMPLE : 0;
    if (scan_byte(scan, colon) == ':' && str_contains(scan_slice(scan, command, start), "curl"))
        mask_password(scan, colon + 1, scan_run(scan, colon + 1, "-._~%+$@{}!#^*=?/", MASK_SAMPLE));
    return end - 1;
}

static bool starts_at(const struct scan *scan, size_t at, const char *text)
{
    return str_starts(scan_from(scan, at), text);
}

/* The end of the Base64 at `at`, in which JSON may have escaped a slash. */
static size_t base64_end(const struct scan *scan, size_t at)
{
    at = scan_run(scan, at, BASE64, SIZE_MAX);
    while (starts_at(scan, at, "\\/"))
        at = scan_run(scan, at + 1, BASE64, SIZE_MAX);
    return at;
}

static bool ends_member_name(const struct scan *scan, size_t at)
{
    struct quote quote = quote_at(scan, at);
    return quote.mark == '"' && scan_byte(scan, quote.end) == ':';
}

/* Steps over one thing that is no part of a key. Returns `at` where the key's string ends. */
static size_t skip_filler(const struct scan *scan, size_t at)
{
    struct quote next = quote_at(scan, at);
    if (is_json_structure(scan, next)) {
        /* A patch comes as an array of lines. */
        if (starts_at(scan, next.end, ",\""))
            return next.end + 2;
        return starts_at(scan, next.end, ", \"") ? next.end + 3 : at;
    }
    return next.mark == 'u' ? scan_run(scan, next.end, "", 4) : next.end;
}

static bool is_key_line(const struct scan *scan, size_t start, size_t end)
{
    bool has_capital = false;
    for (size_t at = start; at < end; at++)
        has_capital |= is_upper(scan->text[at]);
    return end - start >= KEY_LINE_MIN && has_capital && scan_byte(scan, start - 1) != '_';
}

static bool may_be_last_line(struct str run)
{
    int64_t line_number;
    return run.len >= 4 && !str_to_int(run, &line_number);
}

/* True when the text, or the string within it, ends at `at` but for white space or dots. */
static bool is_cut_at(const struct scan *scan, size_t at)
{
    for (int fillers = 0; fillers < 4 && at < scan->len; fillers++) {
        struct quote next = quote_at(scan, at);
        bool is_escape = next.end - at > 1 && is_one_of(next.mark, "nr");
        if (!is_escape && !is_one_of(next.mark, ". \r\n"))
            return next.mark == '"' || next.end > scan->len;
        at = next.end;
    }
    return at >= scan->len;
}

/* A key's lines are masked one by one, since a tool may have numbered, quoted or cut them. */
size_t mask_private_key(struct scan *scan, size_t start, size_t end)
{
    size_t label_end = scan_run(scan, end, " ", 40);
    if (!str_contains(scan_slice(scan, start, label_end), "PRIVATE KEY") ||
        !starts_at(scan, label_end, "-----"))
        return end;
    size_t body = label_end + strlen("-----");
    size_t at = body;
    size_t limit = at + FIRST_GAP_MAX;
    bool has_lines = false;
    size_t short_start = 0; /* the run after the last full line: the key may end with it */
    size_t short_end = 0;
    while (at < scan->len && at < limit && !starts_at(scan, at, "-----")) {
        size_t next = base64_end(scan, at);
        if (starts_at(scan, at, "****")) /* masked before */
            return end;
        if (ends_member_name(scan, next))
            break;
        if (is_key_line(scan, at, next)) {
            limit = scan_hide(scan, at, next) + GAP_MAX;
            has_lines = true;
            short_start = short_end = 0;
        } else if (short_end == 0 && may_be_last_line(scan_slice(scan, at, next))) {
            short_start = at;
            short_end = next;
        } else if (next == at && (next = skip_filler(scan, at)) == at) {
            break;
        }
        at = next;
    }
    bool is_first_line = !has_lines && short_start - body <= 6 && short_end - short_start >= 8;
    if (((has_lines || is_first_line) && is_cut_at(scan, short_end)) ||
        (has_lines && starts_at(scan, at, "-----END")))
        scan_hide(scan, short_start, short_end);
    return end;
}
