/* TOML's strings, numbers, dates and booleans. */
#include "toml.h"

#include "tma1/base/clock.h"
#include "tma1/base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define HEX_DIGITS DIGITS "abcdefABCDEF"

static const char *read_code_point(const char **at, size_t digits, struct buf *text)
{
    char hex[9];
    if (strspn(*at, HEX_DIGITS) < digits)
        return "an unknown escape in a string";
    str_copy(hex, sizeof(hex), (struct str){*at, digits});
    unsigned long code = strtoul(hex, NULL, 16);
    if (code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
        return "an escape that names no character";
    text_add_char(text, code == 0 ? TEXT_REPLACEMENT : (uint32_t)code);
    *at += digits;
    return NULL;
}

/* `*at` follows the backslash. */
static const char *read_escape(const char **at, bool is_multiline, struct buf *text)
{
    static const char names[] = "btnfre\"\\";
    static const char meanings[] = "\b\t\n\f\r\033\"\\";
    const char *line_end = *at + strspn(*at, " \t");
    if (is_multiline && (*line_end == '\n' || *line_end == '\r')) {
        *at += strspn(*at, " \t\r\n");
        return NULL;
    }
    char name = **at;
    if (name == 'x' || name == 'u' || name == 'U') {
        ++*at;
        return read_code_point(at, name == 'x' ? 2 : name == 'u' ? 4 : 8, text);
    }
    const char *found = name ? strchr(names, name) : NULL;
    if (!found)
        return "an unknown escape in a string";
    buf_add_char(text, meanings[found - names]);
    ++*at;
    return NULL;
}

static size_t line_end_length(const char *at)
{
    return at[0] == '\n' ? 1 : at[0] == '\r' && at[1] == '\n' ? 2 : 0;
}

const char *toml_read_string(const char **at, struct buf *text)
{
    const char *start = *at;
    const char quote[] = {*start, '\0'};
    bool is_multiline = strspn(start, quote) >= 3;
    *at += is_multiline ? 3 + line_end_length(start + 3) : 1;
    for (;;) {
        size_t quotes = strspn(*at, quote);
        if (quotes >= (is_multiline ? 3U : 1U)) {
            /* Up to two quotes may stand just inside the closing three. */
            size_t extra = !is_multiline ? 0 : quotes > 5 ? 2 : quotes - 3;
            buf_add(text, *at, extra);
            *at += extra + (is_multiline ? 3 : 1);
            return NULL;
        }
        unsigned char c = (unsigned char)**at;
        if (c == '\0' || (!is_multiline && line_end_length(*at) > 0)) {
            *at = start;
            return "a string is not closed";
        }
        if (iscntrl(c) && c < 0x80 && c != '\t' && line_end_length(*at) == 0)
            return "a control character in a string";
        ++*at;
        const char *problem = NULL;
        if (c == '\\' && *start == '"')
            problem = read_escape(at, is_multiline, text);
        else
            buf_add_char(text, (char)c);
        if (problem)
            return problem;
    }
}

/* Takes digits, which single underscores may separate. */
static bool take_digits(const char **at, const char *digits)
{
    for (;;) {
        size_t count = strspn(*at, digits);
        *at += count;
        if (count == 0 || **at != '_')
            return count > 0;
        ++*at;
    }
}

static bool take_any(const char **at, const char *choices)
{
    bool found = **at && strchr(choices, **at);
    *at += found;
    return found;
}

/* In `shape`, a 9 stands for any digit. */
static bool take_shape(const char **at, const char *shape)
{
    size_t i = 0;
    for (; shape[i]; i++) {
        if (shape[i] == '9' ? !isdigit((unsigned char)(*at)[i]) : (*at)[i] != shape[i])
            return false;
    }
    *at += i;
    return true;
}

static bool take_number(const char **at)
{
    if (take_shape(at, "0x"))
        return take_digits(at, HEX_DIGITS);
    if (take_shape(at, "0o"))
        return take_digits(at, "01234567");
    if (take_shape(at, "0b"))
        return take_digits(at, "01");
    take_any(at, "+-");
    if (take_shape(at, "inf") || take_shape(at, "nan"))
        return true;
    if (!take_shape(at, "0") && !take_digits(at, DIGITS))
        return false;
    if (take_shape(at, ".") && !take_digits(at, DIGITS))
        return false;
    if (!take_any(at, "eE"))
        return true;
    take_any(at, "+-");
    return take_digits(at, DIGITS);
}

static int two_digits(const char *at)
{
    return (at[0] - '0') * 10 + (at[1] - '0');
}

static bool take_time(const char **at)
{
    const char *start = *at;
    if (!take_shape(at, "99:99") || two_digits(start) > 23 || two_digits(start + 3) > 59)
        return false;
    if (take_shape(at, ":99") && take_shape(at, ".9"))
        *at += strspn(*at, DIGITS);
    return true;
}

/* `*at` follows the date. */
static bool take_rest_of_date(const char **at, const char *date)
{
    int64_t days;
    int year = two_digits(date) * 100 + two_digits(date + 2);
    if (!clock_days_of_date(year, two_digits(date + 5), two_digits(date + 8), &days))
        return false;
    if (!**at || !isdigit((unsigned char)(*at)[1]) || !take_any(at, "Tt "))
        return true;
    if (!take_time(at))
        return false;
    return take_any(at, "Zz") || !take_any(at, "+-") || take_shape(at, "99:99");
}

const char *toml_read_word(const char **at, struct buf *json)
{
    const char *start = *at, *probe = *at;
    const char *meaning = "null";
    bool is_valid = true;
    if (take_shape(at, "true") || take_shape(at, "false"))
        meaning = *start == 't' ? "true" : "false";
    else if (take_shape(at, "9999-99-99"))
        is_valid = take_rest_of_date(at, start);
    else if (take_shape(&probe, "99:"))
        is_valid = take_time(at);
    else
        is_valid = take_number(at);
    buf_add_cstr(json, meaning);
    if (is_valid && strchr(" \t\r\n,]}#", **at))
        return NULL;
    *at = start;
    return "expected a value; text needs quotes";
}
