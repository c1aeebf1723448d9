/* LIKE, ILIKE and regexp_like. None of them can be interrupted, so their patterns are bounded. */
#include "functions.h"

#include "tma1/base/text.h"
#include "tma1/base/words.h"

#include <ctype.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#define PATTERN_MAX_BYTES 4096
/* The compiler writes repetitions out; this bounds what that may come to. */
#define REGEX_MAX_EXPANDED 20000
#define REGEX_MAX_DEPTH 64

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

/* How many items a pattern comes to, so far, once its repetitions are written out. */
struct expansion {
    size_t total;
    size_t last;                    /* of the item or group that a repetition would repeat */
    size_t before[REGEX_MAX_DEPTH]; /* the total where each open group began */
    size_t depth;
};

/* Takes in the item or operator at `at`. Returns false once the pattern is too large. */
static bool expand(struct expansion *size, const char *at)
{
    if (strchr("*+?{", *at)) {
        size_t copies = *at == '{' ? repetitions(at + 1) : 2;
        size->total += size->last * (copies - 1);
        size->last *= copies;
    } else if (*at == '(') {
        if (size->depth == REGEX_MAX_DEPTH)
            return false;
        size->before[size->depth++] = size->total++;
        size->last = 1;
    } else if (*at == ')' && size->depth > 0) {
        size->last = size->total - size->before[--size->depth];
    } else {
        size->total++;
        size->last = 1;
    }
    return size->total <= REGEX_MAX_EXPANDED;
}

/* Copies the class that opens at `at`, and returns its last byte. NULL for a bad escape. */
static const char *add_class(struct buf *out, const char *at)
{
    buf_add_char(out, *at++);
    if (*at == '^')
        buf_add_char(out, *at++);
    for (const char *first = at; *at && (*at != ']' || at == first); at++) {
        const char *name_end = at[0] == '[' && at[1] == ':' ? strstr(at + 2, ":]") : NULL;
        if (name_end) {
            buf_add(out, at, (size_t)(name_end + 2 - at));
            at = name_end + 1;
        } else if (*at != '\\' || !at[1]) {
            buf_add_char(out, *at);
        } else if (escaped_class(*++at)) {
            buf_add_cstr(out, escaped_class(*at));
        } else if (isalnum((unsigned char)*at)) {
            return NULL;
        } else {
            buf_printf(out, "[.%c.]", *at);
        }
    }
    buf_add_char(out, ']');
    return *at ? at : NULL;
}

/* Copies the item or operator at `at`, and returns its last byte. Writes \d, \s and \w as POSIX
 * does. NULL for any other letter or digit after a backslash, which would mean something else. */
static const char *add_item(struct buf *out, const char *at)
{
    if (*at == '[')
        return add_class(out, at);
    bool is_escape = *at == '\\' && at[1];
    if (is_escape && escaped_class(at[1])) {
        buf_printf(out, "[%s]", escaped_class(at[1]));
        return at + 1;
    }
    const char *last = *at == '{' ? at + 1 + strspn(at + 1, "0123456789,") : at + is_escape;
    if ((*at == '{' && *last != '}') || (is_escape && isalnum((unsigned char)*last)))
        return NULL;
    buf_add(out, at, (size_t)(last + 1 - at));
    return last;
}

/* Returns false for a pattern that is too large, or that POSIX cannot say. */
static bool add_posix_pattern(struct buf *out, const char *pattern)
{
    struct expansion size = {0};
    for (const char *at = pattern; *at; at++) {
        if (!expand(&size, at) || !(at = add_item(out, at)))
            return false;
    }
    return true;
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
