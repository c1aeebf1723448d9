/* Secrets known by their name: assignments, flags, headers and JSON members. */
#include "mask_scan.h"

#define NAME_MAX_LEN 64
#define SPACES_MAX 40
#define NO_QUOTE (-1)

/* A quote and the backslashes before it. Its depth is the number of strings it lies within:
 * 0 for ", 1 for \", 2 for \\\". */
struct quote {
    char mark;
    int depth; /* NO_QUOTE when something else follows the backslashes */
    size_t end;
};

static struct quote quote_at(const struct scan *scan, size_t at)
{
    size_t backslashes = 0;
    while (scan_byte(scan, at + backslashes) == '\\')
        backslashes++;
    struct quote quote = {scan_byte(scan, at + backslashes), NO_QUOTE, at + backslashes + 1};
    if (quote.mark == '"' || quote.mark == '\'')
        quote.depth = __builtin_ctzll(~(unsigned long long)backslashes);
    return quote;
}

static bool is_json_structure(const struct scan *scan, struct quote quote)
{
    return scan->is_json && quote.mark == '"' && quote.depth == 0;
}

static size_t skip_spaces(const struct scan *scan, size_t at)
{
    size_t end = at;
    while (end - at < SPACES_MAX && is_one_of(scan_byte(scan, end), " \t"))
        end++;
    return end;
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

static size_t mask_quoted(struct scan *scan, enum secrecy secrecy, size_t start,
                          const struct quote *opening)
{
    size_t end = find_value_end(scan, start, opening, MASK_SAMPLE);
    struct quote closing = quote_at(scan, end);
    bool is_name = closing.depth != NO_QUOTE && scan_byte(scan, closing.end) == ':';
    if (is_name)
        return start;
    if (end - start >= MASK_SAMPLE &&
        is_secret(secrecy, scan_slice(scan, start, start + MASK_SAMPLE)))
        end = find_value_end(scan, start, opening, SIZE_MAX);
    return mask_literal(scan, secrecy, start, end);
}

/* `is_data` says that the syntax around the value leaves no room for an expression. */
static size_t mask_unquoted(struct scan *scan, enum secrecy secrecy, size_t start, bool is_data)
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

struct name {
    struct str text;
    bool is_flag;
    bool is_parameter; /* of an address or a connection string */
};

static struct name name_ending_at(const struct scan *scan, size_t word, size_t end)
{
    size_t start = word;
    while (end - start < NAME_MAX_LEN &&
           (is_alnum(scan_byte(scan, start - 1)) || is_one_of(scan_byte(scan, start - 1), "_-")))
        start--;
    char before = scan_byte(scan, start - 1);
    if (before == '\\' && start < word) /* the letter of an escape */
        start++;
    return (struct name){
        .text = scan_slice(scan, start, end),
        .is_flag = scan->text[start] == '-',
        .is_parameter = is_one_of(before, "?&;"),
    };
}

/* Returns what follows `=`, `:`, `:=`, `=>` or `: Type =`, or `at` when none is there. */
static size_t skip_operator(const struct scan *scan, size_t at)
{
    size_t sign = skip_spaces(scan, at);
    char first = scan_byte(scan, sign);
    char second = scan_byte(scan, sign + 1);
    if (!is_one_of(first, "=:") || first == second)
        return at;
    if (second == (first == ':' ? '=' : '>'))
        return sign + 2;
    if (first == '=')
        return sign + 1;
    if (sign > at) /* a conditional: `hidden ? "password" : "text"` */
        return at;
    size_t type_end = scan_run(scan, skip_spaces(scan, sign + 1), "&", 16);
    bool is_typed = str_starts(scan_slice(scan, type_end, scan->len), " = ");
    return is_typed ? type_end + 2 : sign + 1;
}

/* "name": "value", env["NAME"] = "value" and ["--name", "value"]. An unquoted value is left
 * alone: it is a number or an expression. */
static size_t mask_after_quoted_name(struct scan *scan, enum secrecy secrecy, struct name name,
                                     struct quote closing)
{
    bool in_structure = is_json_structure(scan, closing);
    size_t at = closing.end + (scan_byte(scan, closing.end) == ']');
    size_t value = skip_operator(scan, at);
    if (name.is_flag && scan_byte(scan, closing.end) == ',')
        value = closing.end + 1;
    else if (in_structure && scan_byte(scan, skip_spaces(scan, at)) == ':')
        value = skip_spaces(scan, at) + 1;
    struct quote opening = quote_at(scan, skip_spaces(scan, value));
    if (value == at || opening.depth == NO_QUOTE ||
        in_structure != is_json_structure(scan, opening))
        return 0;
    return mask_quoted(scan, secrecy, opening.end, &opening);
}

static size_t mask_after_bare_name(struct scan *scan, enum secrecy secrecy, struct name name,
                                   size_t name_end)
{
    size_t after_operator = skip_operator(scan, name_end);
    size_t value = skip_spaces(scan, after_operator);
    if (after_operator == name_end && !(str_starts(name.text, "--") && value == name_end + 1))
        return 0;
    struct quote opening = quote_at(scan, value);
    if (is_json_structure(scan, opening))
        return 0;
    if (opening.depth != NO_QUOTE)
        return mask_quoted(scan, secrecy, opening.end, &opening);
    bool is_tight = value == name_end + 1 && scan->text[name_end] == '=';
    bool is_setting = name.is_flag || name.is_parameter || name_is_shouted(name.text);
    return mask_unquoted(scan, secrecy, value, is_tight && is_setting);
}

size_t mask_after_name(struct scan *scan, size_t start, size_t end)
{
    if (!is_one_of(scan_byte(scan, end), "=: \t\"'\\"))
        return end;
    struct name name = name_ending_at(scan, start, end);
    struct quote closing = quote_at(scan, end);
    if (closing.depth == NO_QUOTE && !name.is_flag && skip_operator(scan, end) == end)
        return end;
    enum secrecy secrecy = secrecy_of_name(name.text);
    if (name.is_parameter && str_is(name.text, "key"))
        secrecy = SECRECY_IF_RANDOM;
    if (secrecy == SECRECY_NONE)
        return end;
    size_t next = closing.depth == NO_QUOTE ? mask_after_bare_name(scan, secrecy, name, end)
                                            : mask_after_quoted_name(scan, secrecy, name, closing);
    return next > end ? next : end;
}
