/* Secrets that stand beside their name with no operator between: in SQL, XML, a pair of name and
 * value, or a list of arguments. */
#include "mask_scan.h"

#define VALUE_BYTES "-_.+/=~!@#$%^*:?"
#define RANDOM_LEN_MIN 16
#define GAP_MAX 80

/* Masks the quoted or bare value at `at`, which must lie in the same string as its name did. */
static size_t mask_value_at(struct scan *scan, enum secrecy secrecy, size_t at, bool in_structure)
{
    struct quote opening = quote_at(scan, at);
    if (in_structure != is_json_structure(scan, opening))
        return 0;
    return opening.depth == NO_QUOTE ? mask_unquoted(scan, secrecy, at, true)
                                     : mask_quoted(scan, secrecy, opening.end, &opening);
}

size_t mask_after_sql_phrase(struct scan *scan, size_t start, size_t end)
{
    (void)start;
    bool is_shouted = is_upper(scan_byte(scan, end - 2)); /* or it is a sentence */
    if (!is_shouted || scan_byte(scan, end) != '\'')
        return end;
    return mask_value_at(scan, SECRECY_PHRASE, end, false);
}

size_t mask_after_signature(struct scan *scan, size_t start, size_t end)
{
    if (!is_one_of(scan_byte(scan, start - 1), "?&-"))
        return end;
    return mask_unquoted(scan, SECRECY_IF_RANDOM, end, true);
}

/* <password>value</password> */
static size_t mask_element(struct scan *scan, struct str name, size_t value)
{
    size_t end = scan_run(scan, value, VALUE_BYTES, MASK_SAMPLE);
    if (!str_starts(scan_from(scan, end), "</"))
        return 0;
    return mask_literal(scan, secrecy_of_name(name), value, end);
}

/* Steps over white space, also where a string has escaped it. */
static size_t skip_gap(const struct scan *scan, size_t start)
{
    size_t at = start;
    while (at - start < GAP_MAX) {
        struct quote next = quote_at(scan, at);
        if (!is_one_of(next.mark, next.end - at > 1 ? "nrt" : " \t\r\n"))
            break;
        at = next.end;
    }
    return at;
}

/* What follows `value:` or `"value":` at `at`, or 0 when neither is there. */
static size_t skip_value_label(const struct scan *scan, size_t at, bool in_structure)
{
    struct quote opening = quote_at(scan, at);
    size_t word = opening.depth == NO_QUOTE ? at : opening.end;
    if (in_structure != is_json_structure(scan, opening) ||
        !str_is_nocase(str_head(scan_from(scan, word), STR("value").len), "value"))
        return 0;
    size_t end = word + STR("value").len;
    struct quote closing = quote_at(scan, end);
    if (closing.depth != opening.depth)
        return 0;
    end = closing.depth == NO_QUOTE ? end : closing.end;
    return scan_byte(scan, end) == ':' ? scan_skip_spaces(scan, end + 1) : 0;
}

static bool may_be_random_at(const struct scan *scan, size_t at)
{
    struct quote opening = quote_at(scan, at);
    size_t start = opening.depth == NO_QUOTE ? at : opening.end;
    return scan_run(scan, start, "-_+/", RANDOM_LEN_MIN) == start + RANDOM_LEN_MIN;
}

/* Prose has the same shape, so the name must leave no doubt and the value look random. */
static size_t mask_next_word(struct scan *scan, struct str name, size_t at)
{
    if (!may_be_random_at(scan, at))
        return 0;
    enum secrecy secrecy = secrecy_of_name(name);
    bool is_certain =
        secrecy == SECRECY_KEY || secrecy == SECRECY_PASSWORD || secrecy == SECRECY_PHRASE;
    return is_certain ? mask_value_at(scan, SECRECY_IF_RANDOM, at, false) : 0;
}

size_t mask_beside_name(struct scan *scan, struct str name, size_t start, size_t end)
{
    if (scan_byte(scan, end) == '>')
        return scan_byte(scan, start - 1) == '<' ? mask_element(scan, name, end + 1) : 0;
    if (str_is(name, "PASSWORD") && str_starts(scan_from(scan, end), " '"))
        return mask_value_at(scan, SECRECY_PASSWORD, end + 1, false);
    struct quote closing = quote_at(scan, end);
    bool is_quoted = closing.depth != NO_QUOTE, in_structure = is_json_structure(scan, closing);
    bool is_listed = is_quoted && scan_byte(scan, closing.end) == ',';
    size_t after = is_quoted ? closing.end + is_listed : end;
    size_t next = skip_gap(scan, after), value = skip_value_label(scan, next, in_structure);
    bool is_on_its_line = next == scan_skip_spaces(scan, after);
    /* After a quoted name, a bare value is a number or an expression. */
    if (value != 0 && (is_listed ? quote_at(scan, value).depth != NO_QUOTE : !is_on_its_line))
        return mask_value_at(scan, secrecy_of_name(name), value, in_structure);
    bool is_next_word = is_quoted ? is_listed && !in_structure : next > after;
    return is_next_word && is_on_its_line ? mask_next_word(scan, name, next) : 0;
}
