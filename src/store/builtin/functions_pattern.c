/* LIKE, ILIKE and regexp_like. None of them can be interrupted, so their patterns are bounded. */
#include "functions.h"

#include "tma1/base/text.h"
#include "tma1/base/words.h"

#include <ctype.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#define PATTERN_MAX_BYTES 4096
/* The compiler writes a counted repetition out; this bounds what that may come to. */
#define REGEX_MAX_EXPANDED 20000

/* Takes one character off each, if the pattern's stands for the text's. */
static bool take_match(struct str *text, struct str *pattern)
{
    if (pattern->len == 0)
        return false;
    uint32_t wanted = text_next(pattern);
    uint32_t found = text_next(text);
    if (wanted == '\\' && pattern->len > 0)
        return found == text_next(pattern);
    return wanted == '_' || found == wanted;
}

/* Only the latest % needs to be tried again further on. */
static bool is_like(struct str text, struct str pattern)
{
    bool can_retry = false;
    struct str retry_text = text;
    struct str retry_pattern = pattern;
    for (;;) {
        if (pattern.len > 0 && pattern.ptr[0] == '%') {
            pattern = retry_pattern = str_skip(pattern, 1);
            retry_text = text;
            can_retry = true;
            if (pattern.len == 0)
                return true;
        } else if (text.len == 0) {
            return pattern.len == 0;
        } else if (!take_match(&text, &pattern)) {
            if (!can_retry)
                return false;
            text_next(&retry_text);
            text = retry_text;
            pattern = retry_pattern;
        }
    }
}

/* The arguments of the operator are pattern, text and perhaps escape. */
static bool check_like(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    if (count == 3 && !str_is(function_text(arguments[2]), "\\"))
        function_fail(context, "LIKE takes no escape character other than the backslash");
    else if (function_text(arguments[0]).len > PATTERN_MAX_BYTES)
        function_fail(context, "a pattern may have at most %d bytes", PATTERN_MAX_BYTES);
    else
        return true;
    return false;
}

static void like(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    if (!check_like(context, count, arguments))
        return;
    sqlite3_result_int(context, is_like(function_text(arguments[1]), function_text(arguments[0])));
}

static void ilike(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    if (!check_like(context, count, arguments))
        return;
    struct buf pattern = BUF_INIT;
    struct buf text = BUF_INIT;
    words_add_lower(&pattern, function_text(arguments[0]));
    words_add_lower(&text, function_text(arguments[1]));
    sqlite3_result_int(context, is_like(buf_str(&text), buf_str(&pattern)));
    buf_release(&pattern);
    buf_release(&text);
}

static const char *escaped_class(char letter)
{
    switch (letter) {
    case 'd':
        return "[:digit:]";
    case 's':
        return "[:space:]";
    case 'w':
        return "[:alnum:]_";
    default:
        return NULL;
    }
}

/* The largest count of the repetition whose brace `text` follows. */
static size_t repetitions(const char *text)
{
    char *end;
    unsigned long most = strtoul(text, &end, 10);
    unsigned long second = *end == ',' ? strtoul(end + 1, NULL, 10) : 0;
    most = second > most ? second : most;
    return most < REGEX_MAX_EXPANDED ? most + 1 : REGEX_MAX_EXPANDED;
}

/* Writes \d, \s and \w as POSIX does. Returns false for any other letter or digit after a
 * backslash, which would mean something else, and for a pattern that is too large. */
static bool add_posix_pattern(struct buf *out, const char *pattern)
{
    size_t expanded = strlen(pattern);
    bool in_brackets = false;
    for (const char *at = pattern; *at && expanded <= REGEX_MAX_EXPANDED; at++) {
        bool is_escape = *at == '\\' && at[1];
        if (is_escape && escaped_class(at[1])) {
            buf_printf(out, in_brackets ? "%s" : "[%s]", escaped_class(*++at));
        } else if (is_escape && isalnum((unsigned char)at[1])) {
            return false;
        } else if (is_escape) {
            buf_printf(out, in_brackets ? "[.%c.]" : "\\%c", *++at);
        } else {
            if (*at == '{' && !in_brackets)
                expanded *= repetitions(at + 1);
            if (*at == '[' || (*at == ']' && (at == pattern || at[-1] != ':')))
                in_brackets = *at == '[';
            buf_add_char(out, *at);
        }
    }
    return expanded <= REGEX_MAX_EXPANDED;
}

static void free_regex(void *regex)
{
    regfree(regex);
    free(regex);
}

static regex_t *compile_regex(struct str pattern, bool ignores_case)
{
    if (str_starts(pattern, "(?i)")) {
        pattern = str_skip(pattern, strlen("(?i)"));
        ignores_case = true;
    }
    int flags = REG_EXTENDED | REG_NOSUB | (ignores_case ? REG_ICASE : 0);
    struct buf posix = BUF_INIT;
    regex_t *regex = xmalloc(sizeof(*regex));
    if (pattern.len > PATTERN_MAX_BYTES || !add_posix_pattern(&posix, pattern.ptr) ||
        regcomp(regex, buf_cstr(&posix), flags) != 0) {
        free(regex);
        regex = NULL;
    }
    buf_release(&posix);
    return regex;
}

/* The arguments are text, pattern and perhaps the flag 'i'. */
static void regexp_like(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    bool ignores_case = count == 3 && str_contains(function_text(arguments[2]), "i");
    regex_t *kept = sqlite3_get_auxdata(context, 1);
    regex_t *regex = kept ? kept : compile_regex(function_text(arguments[1]), ignores_case);
    if (!regex) {
        function_fail(context, "the pattern is too large, or no POSIX extended regular expression");
        return;
    }
    sqlite3_result_int(context, regexec(regex, function_text(arguments[0]).ptr, 0, NULL, 0) == 0);
    if (!kept)
        sqlite3_set_auxdata(context, 1, regex, free_regex);
}

/* SQLite has no ILIKE, so the dialect writes it as REGEXP, whose grammar is the same. */
const struct function pattern_functions[] = {
    {"like", 2, like},
    {"like", 3, like},
    {"regexp", 2, ilike},
    {"regexp", 3, ilike},
    {"regexp_like", 2, regexp_like},
    {"regexp_like", 3, regexp_like},
    {NULL},
};
