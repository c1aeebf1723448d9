/* Secrets known by what surrounds them: `user:password` and PEM private keys. */
#include "mask_scan.h"

#define USER_BYTES "-._~%+$@{}"
#define PASSWORD_BYTES "-._~%+$@{}!#^&*()=?,;:"

#define BASE64 "+/="
#define KEY_LINE_MIN 32
/* What may stand before a key's first line (headers) and between two (line numbers, quotes). */
#define FIRST_GAP_MAX 200
#define GAP_MAX 100

static size_t mask_password(struct scan *scan, size_t start, size_t end)
{
    size_t masked = mask_known_token(scan, start);
    if (masked > start || value_is_stand_in(scan_slice(scan, start, end)))
        return masked;
    return scan_hide(scan, start, end);
}

size_t mask_after_scheme(struct scan *scan, size_t start, size_t end)
{
    (void)start;
    size_t colon = scan_run(scan, end, USER_BYTES, MASK_SAMPLE / 2);
    if (scan_byte(scan, colon) != ':')
        return end;
    size_t password = colon + 1;
    size_t after_port = password;
    while (after_port - password < 5 && is_digit(scan_byte(scan, after_port)))
        after_port++;
    if (after_port > password && is_one_of(scan_byte(scan, after_port), "?#,;)"))
        return end;
    size_t at_sign = scan_run(scan, password, PASSWORD_BYTES, MASK_LOOKAHEAD - MASK_SAMPLE);
    while (at_sign > password && scan_byte(scan, at_sign) != '@')
        at_sign--;
    mask_password(scan, password, at_sign);
    return end; /* the user may be a token */
}

/* curl's alone: other programs take `-u user:group`. */
size_t mask_after_user_flag(struct scan *scan, size_t start, size_t end)
{
    size_t user = end;
    while (user - end < 4 && is_one_of(scan_byte(scan, user), scan->is_json ? "'" : "'\""))
        user++;
    if (scan_byte(scan, user) == '\\' && scan_byte(scan, user + 1) == '"')
        user += 2;
    size_t colon = scan_run(scan, user, USER_BYTES, MASK_SAMPLE / 2);
    size_t command = start > MASK_SAMPLE ? start - MASK_SAMPLE : 0;
    if (scan_byte(scan, colon) == ':' && str_contains(scan_slice(scan, command, start), "curl"))
        mask_password(scan, colon + 1, scan_run(scan, colon + 1, "-._~%+$@{}!#^*=?/", MASK_SAMPLE));
    return end - 1;
}

static bool starts_at(const struct scan *scan, size_t at, const char *text)
{
    return str_starts(scan_slice(scan, at, scan->len), text);
}

/* The end of the Base64 at `at`, in which JSON may have escaped a slash. */
static size_t base64_end(const struct scan *scan, size_t at)
{
    at = scan_run(scan, at, BASE64, SIZE_MAX);
    while (starts_at(scan, at, "\\/"))
        at = scan_run(scan, at + 1, BASE64, SIZE_MAX);
    return at;
}

/* Steps over one thing that is no part of a key. Returns `at` where the key's string ends. */
static size_t skip_filler(const struct scan *scan, size_t at)
{
    if (scan->text[at] == '\\') {
        size_t letter = at + 1;
        /* A line break in a string within a string. */
        if (starts_at(scan, at, "\\\\n") || starts_at(scan, at, "\\\\r"))
            letter++;
        size_t end = letter + (scan_byte(scan, letter) == 'u' ? 5 : 1);
        return end <= scan->len && !str_contains(scan_slice(scan, letter + 1, end), "\"") ? end
                                                                                          : at;
    }
    if (scan->text[at] != '"')
        return at + 1;
    if (!scan->is_json)
        return scan_byte(scan, at + 1) == ':' ? at : at + 1;
    /* A patch comes as an array of lines. */
    if (starts_at(scan, at, "\",\""))
        return at + 3;
    return starts_at(scan, at, "\", \"") ? at + 4 : at;
}

static bool is_key_line(struct str run)
{
    bool has_capital = false;
    for (size_t i = 0; i < run.len; i++)
        has_capital |= is_upper(run.ptr[i]);
    return run.len >= KEY_LINE_MIN && has_capital;
}

/* A key's lines are masked one by one, since a tool may have numbered, quoted or cut them. */
size_t mask_private_key(struct scan *scan, size_t start, size_t end)
{
    size_t label_end = scan_run(scan, end, " ", 40);
    if (!str_contains(scan_slice(scan, start, label_end), "PRIVATE KEY") ||
        !starts_at(scan, label_end, "-----"))
        return end;
    size_t at = label_end + 5;
    size_t limit = at + FIRST_GAP_MAX;
    bool has_lines = false;
    size_t short_start = 0; /* a run too short to tell: the last line, if the key ends there */
    size_t short_end = 0;
    while (at < scan->len && at < limit && !starts_at(scan, at, "-----")) {
        size_t next = base64_end(scan, at);
        if (starts_at(scan, next, "\":"))
            break;
        if (is_key_line(scan_slice(scan, at, next))) {
            limit = scan_hide(scan, at, next) + GAP_MAX;
            has_lines = true;
            short_start = short_end = 0;
        } else if (next - at >= 4 && (short_end == 0 || !has_lines)) {
            bool is_line_number =
                next - at < 8 && is_digit(scan->text[next - 1]) && is_digit(scan->text[at]);
            short_start = is_line_number ? short_start : at;
            short_end = is_line_number ? short_end : next;
        } else if (next == at && (next = skip_filler(scan, at)) == at) {
            break;
        }
        at = next;
    }
    bool is_cut =
        short_end == scan->len || (has_lines && is_one_of(scan_byte(scan, short_end), "\"."));
    if (is_cut || (has_lines && starts_at(scan, at, "-----END")))
        scan_hide(scan, short_start, short_end);
    return end;
}
