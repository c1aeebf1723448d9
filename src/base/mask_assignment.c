/* Secrets known by their name: assignments, flags, headers and JSON members. */
#include "mask_scan.h"

#define NAME_MAX_LEN 64
#define SPACES_MAX 40

size_t scan_skip_spaces(const struct scan *scan, size_t at)
{
    size_t end = at;
    while (end - at < SPACES_MAX && is_one_of(scan_byte(scan, end), " \t"))
        end++;
    return end;
}

struct name {
    struct str text;
    bool is_flag;
    bool is_parameter; /* of an address or a connection string */
    bool is_setting;   /* it opens a line or follows a word, as an argument of a call does not */
};

static struct name name_ending_at(const struct scan *scan, size_t word, size_t end)
{
    size_t start = word;
    while (end - start < NAME_MAX_LEN &&
           (is_alnum(scan_byte(scan, start - 1)) || is_one_of(scan_byte(scan, start - 1), "_-")))
        start--;
    char before = scan_byte(scan, start - 1);
    bool opens_line = is_one_of(before, "\n\\") || start == 0;
    bool follows_word = before == ' ' && is_alnum(scan_byte(scan, start - 2));
    if (before == '\\' && start < word) /* the letter of an escape */
        start++;
    return (struct name){
        .text = scan_slice(scan, start, end),
        .is_flag = scan->text[start] == '-',
        .is_parameter = is_one_of(before, "?&;"),
        .is_setting = opens_line || follows_word,
    };
}

/* Returns what follows `=`, `:`, `:=`, `?=`, `=>` or `: Type =`, or `at` when none is there. */
static size_t skip_operator(const struct scan *scan, size_t at)
{
    size_t sign = scan_skip_spaces(scan, at);
    char first = scan_byte(scan, sign);
    char second = scan_byte(scan, sign + 1);
    if (first == '?' && second == '=')
        return sign + 2;
    if (!is_one_of(first, "=:") || first == second)
        return at;
    if (second == (first == ':' ? '=' : '>'))
        return sign + 2;
    if (first == '=')
        return sign + 1;
    if (sign > at) /* a conditional: `hidden ? "password" : "text"` */
        return at;
    size_t type_end = scan_run(scan, scan_skip_spaces(scan, sign + 1), "&", 16);
    bool is_typed = str_starts(scan_from(scan, type_end), " = ");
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
    else if (in_structure && scan_byte(scan, scan_skip_spaces(scan, at)) == ':')
        value = scan_skip_spaces(scan, at) + 1;
    struct quote opening = quote_at(scan, scan_skip_spaces(scan, value));
    if (value == at || opening.depth == NO_QUOTE ||
        in_structure != is_json_structure(scan, opening))
        return 0;
    return mask_quoted(scan, secrecy, opening.end, &opening);
}

/* True for small letters that end their line, as in a compose file's "DB_PASSWORD: example". */
static bool is_last_word(const struct scan *scan, size_t at)
{
    size_t end = at;
    while (end - at < MASK_SAMPLE && is_lower(scan_byte(scan, end)))
        end++;
    return end == scan->len || is_one_of(scan->text[end], "\r\n\\\"");
}

static size_t mask_after_bare_name(struct scan *scan, enum secrecy secrecy, struct name name,
                                   size_t name_end)
{
    size_t after_operator = skip_operator(scan, name_end);
    size_t value = scan_skip_spaces(scan, after_operator);
    if (after_operator == name_end && !(str_starts(name.text, "--") && value == name_end + 1))
        return 0;
    struct quote opening = quote_at(scan, value);
    if (is_json_structure(scan, opening))
        return 0;
    if (opening.depth != NO_QUOTE)
        return mask_quoted(scan, secrecy, opening.end, &opening);
    bool is_tight = value == name_end + 1 && scan->text[name_end] == '=';
    bool is_shouted = name_is_shouted(name.text);
    bool is_data = is_tight
                       ? name.is_flag || name.is_parameter || name.is_setting || is_shouted
                       : is_shouted && scan->text[name_end] == ':' && is_last_word(scan, value);
    return mask_unquoted(scan, secrecy, value, is_data);
}

/* Steps over what tells a variable from its like, as in API_KEY_2 and DB_PASSWORD_PROD. */
static size_t skip_variant(const struct scan *scan, size_t at)
{
    static const char *const variants[] = {
        "PROD", "PRODUCTION", "LIVE", "STAGING", "DEV", "TEST",   "LOCAL",
        "RO",   "RW",         "OLD",  "NEW",     "B64", "BASE64", NULL,
    };
    size_t start = at + (scan_byte(scan, at) == '_');
    if (!is_upper(scan_byte(scan, at - 1)))
        return at;
    struct str word = scan_slice(scan, start, scan_run(scan, start, "", 12));
    bool is_number = word.len == 1 && is_digit(word.ptr[0]);
    return is_number || (start > at && str_is_any(word, variants)) ? start + word.len : at;
}

size_t mask_after_name(struct scan *scan, size_t start, size_t word_end)
{
    size_t end = skip_variant(scan, word_end);
    if (!is_one_of(scan_byte(scan, end), "=: \t\"'\\>\r\n"))
        return word_end;
    struct name name = name_ending_at(scan, start, word_end);
    struct quote closing = quote_at(scan, end);
    size_t next = 0;
    if (closing.depth != NO_QUOTE || name.is_flag || skip_operator(scan, end) != end) {
        enum secrecy secrecy = secrecy_of_name(name.text);
        if (name.is_parameter && str_is(name.text, "key"))
            secrecy = SECRECY_IF_RANDOM;
        if (secrecy == SECRECY_NONE)
            return word_end;
        next = closing.depth == NO_QUOTE ? mask_after_bare_name(scan, secrecy, name, end)
                                         : mask_after_quoted_name(scan, secrecy, name, closing);
    }
    if (next == 0)
        next = mask_beside_name(scan, name.text, word_end - name.text.len, end);
    return next > word_end ? next : word_end;
}
