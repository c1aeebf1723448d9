/* The value that a secret name introduces: where it ends, and whether it is one. */
#include "mask_scan.h"

struct quote quote_at(const struct scan *scan, size_t at)
{
    size_t backslashes = 0;
    while (scan_byte(scan, at + backslashes) == '\\')
        backslashes++;
    struct quote quote = {scan_byte(scan, at + backslashes), NO_QUOTE, at + backslashes + 1};
    if (quote.mark == '"' || quote.mark == '\'')
        quote.depth = __builtin_ctzll(~(unsigned long long)backslashes);
    return quote;
}

/* Where a value ends: at a quote that closes it or what it lies in, or at the end of the line.
 * `opening` is NULL for a value that runs on to the end of its line. */
static size_t find_value_end(const struct scan *scan, size_t start, const struct quote *opening,
                             size_t max_len)
{
    size_t at = start;
    while (at < scan->len && at - start < max_len && !is_one_of(scan->text[at], "\r\n")) {
        struct quote next = quote_at(scan, at);
        bool escaped = next.end - at > 1;
        if (next.end > scan->len || (escaped && is_one_of(next.mark, "nr")))
            break;
        if (next.mark == '"' && (!opening || opening->mark != '"' || next.depth <= opening->depth))
            break;
        if (next.mark == '\'' && (!opening || opening->mark == '\''))
            break;
        at = next.end;
    }
    return at;
}

static size_t count_bytes(struct str value, bool (*test)(char c))
{
    size_t count = 0;
    for (size_t i = 0; i < value.len; i++)
        count += test(value.ptr[i]);
    return count;
}

static bool is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\n';
}

static bool is_secret(enum secrecy secrecy, struct str value)
{
    bool has_space = count_bytes(value, is_space) > 0;
    bool fits = false;
    switch (secrecy) {
    case SECRECY_NONE:
        break;
    case SECRECY_IF_RANDOM:
    case SECRECY_AUTHORIZATION:
        fits = !has_space && value_looks_random(value);
        break;
    case SECRECY_KEY:
        fits = !has_space && count_bytes(value, is_alnum) >= 8;
        break;
    case SECRECY_PASSWORD:
    case SECRECY_PHRASE:
        fits = (!has_space || secrecy == SECRECY_PHRASE) && count_bytes(value, is_alnum) >= 4;
        break;
    case SECRECY_COOKIE:
        fits = value.len >= 16 && str_contains(value, "=") && count_bytes(value, is_digit) > 0 &&
               !str_contains(value, "(") && !str_contains(value, " =");
        break;
    }
    /* Between two strings that are joined, code looks quoted: "password=" + input + "&". */
    return fits && !is_one_of(value.ptr[0], " ,)") &&
           !(str_starts(value, "+") && str_ends(value, "+")) && !value_is_stand_in(value);
}

/* Masks what follows "Bearer ", "Basic " and the like. Returns its end, or `at`. */
static size_t mask_credentials(struct scan *scan, size_t at, enum secrecy secrecy)
{
    static const char others[] = "-._~+/=:";
    size_t end = mask_known_token(scan, at);
    if (end > at)
        return end;
    end = scan_run(scan, at, others, MASK_SAMPLE);
    struct str sample = scan_slice(scan, at, end);
    bool is_word = count_bytes(sample, is_lower) == sample.len;
    if (is_word || is_one_of(scan_byte(scan, end), "*(") || !is_secret(secrecy, sample))
        return at;
    return scan_hide(scan, at, scan_run(scan, at, others, SIZE_MAX));
}

size_t mask_after_bearer(struct scan *scan, size_t start, size_t end)
{
    (void)start;
    return mask_credentials(scan, end, SECRECY_IF_RANDOM);
}

/* Returns the end of what it masked when the value keeps a visible prefix, else `start`. */
static size_t mask_prefixed(struct scan *scan, enum secrecy secrecy, size_t start)
{
    static const char *const schemes[] = {"bearer", "basic", "token", "bot", "apikey", NULL};
    size_t word_end = scan_run(scan, start, "", 8);
    if (secrecy == SECRECY_AUTHORIZATION && scan_byte(scan, word_end) == ' ') {
        for (size_t i = 0; schemes[i]; i++) {
            if (str_is_nocase(scan_slice(scan, start, word_end), schemes[i]))
                return mask_credentials(scan, word_end + 1, SECRECY_KEY);
        }
    }
    return mask_known_token(scan, start);
}

size_t mask_literal(struct scan *scan, enum secrecy secrecy, size_t start, size_t end)
{
    size_t masked = mask_prefixed(scan, secrecy, start);
    if (masked > start || !is_secret(secrecy, str_head(scan_slice(scan, start, end), MASK_SAMPLE)))
        return masked;
    return scan_hide(scan, start, end);
}

size_t mask_quoted(struct scan *scan, enum secrecy secrecy, size_t start,
                   const struct quote *opening)
{
    size_t end = mask_prefixed(scan, secrecy, start);
    if (end > start)
        return end;
    end = find_value_end(scan, start, opening, MASK_SAMPLE);
    struct quote closing = quote_at(scan, end);
    bool is_name = closing.depth != NO_QUOTE && scan_byte(scan, closing.end) == ':';
    if (is_name || !is_secret(secrecy, str_head(scan_slice(scan, start, end), MASK_SAMPLE)))
        return start;
    return scan_hide(scan, start, find_value_end(scan, start, opening, SIZE_MAX));
}

size_t mask_unquoted(struct scan *scan, enum secrecy secrecy, size_t start, bool is_data)
{
    static const char others[] = "-_.+/=~!@#$%^*:?";
    if (secrecy == SECRECY_COOKIE)
        return mask_quoted(scan, secrecy, start, NULL);
    size_t end = mask_prefixed(scan, secrecy, start);
    if (end > start)
        return end;
    end = scan_run(scan, start, others, MASK_SAMPLE);
    struct str sample = scan_slice(scan, start, end);
    char after = scan_byte(scan, end);
    if (is_one_of(after, "([{<") || !is_secret(secrecy, sample))
        return start;
    if ((!is_data || is_one_of(after, ",)")) && value_may_be_code(sample))
        return start;
    return scan_hide(scan, start, scan_run(scan, start, others, SIZE_MAX));
}
