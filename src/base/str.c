#include "tma1/base/str.h"

#include "tma1/base/alloc.h"
#include "tma1/base/block.h"
#include "tma1/base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SHORT_NEEDLE_MAX 32

struct str str_of(const char *text)
{
    return text ? (struct str){text, strlen(text)} : STR_EMPTY;
}

char *str_dup(struct str s)
{
    char *copy = xmalloc(s.len + 1);
    str_copy(copy, s.len + 1, s);
    return copy;
}

bool str_copy(char *out, size_t size, struct str s)
{
    size_t len = text_cut(s, size - 1).len;
    if (len > 0)
        memmove(out, s.ptr, len);
    out[len] = '\0';
    return len == s.len;
}

bool str_equal(struct str a, struct str b)
{
    return a.len == b.len && (a.len == 0 || memcmp(a.ptr, b.ptr, a.len) == 0);
}

bool str_is(struct str s, const char *text)
{
    return str_equal(s, str_of(text));
}

bool str_is_nocase(struct str s, const char *text)
{
    return s.len == strlen(text) && (s.len == 0 || strncasecmp(s.ptr, text, s.len) == 0);
}

bool str_is_any(struct str s, const char *const choices[])
{
    for (size_t i = 0; choices[i]; i++) {
        if (str_is(s, choices[i]))
            return true;
    }
    return false;
}

bool str_is_any_nocase(struct str s, const char *const choices[])
{
    for (size_t i = 0; choices[i]; i++) {
        if (str_is_nocase(s, choices[i]))
            return true;
    }
    return false;
}

int str_compare(struct str a, struct str b)
{
    size_t shared = a.len < b.len ? a.len : b.len;
    int order = shared ? memcmp(a.ptr, b.ptr, shared) : 0;
    return order ? order : (a.len > b.len) - (a.len < b.len);
}

bool str_starts(struct str s, const char *prefix)
{
    size_t same = 0;
    while (prefix[same] != '\0' && same < s.len && s.ptr[same] == prefix[same])
        same++;
    return prefix[same] == '\0';
}

bool str_starts_any(struct str s, const char *const prefixes[])
{
    for (size_t i = 0; prefixes[i]; i++) {
        if (s.len > 0 && s.ptr[0] == prefixes[i][0] && str_starts(s, prefixes[i]))
            return true;
    }
    return false;
}

bool str_ends(struct str s, const char *suffix)
{
    struct str wanted = str_of(suffix);
    return s.len >= wanted.len && str_equal(str_skip(s, s.len - wanted.len), wanted);
}

bool str_ends_any(struct str s, const char *const suffixes[])
{
    for (size_t i = 0; suffixes[i]; i++) {
        if (str_ends(s, suffixes[i]))
            return true;
    }
    return false;
}

bool str_contains(struct str s, const char *needle)
{
    struct str after;
    return str_after(s, needle, &after);
}

bool char_is_any(char c, const char *set)
{
    return c != '\0' && strchr(set, c);
}

size_t str_leading(struct str s, const char *set)
{
    size_t len = 0;
    while (len < s.len && char_is_any(s.ptr[len], set))
        len++;
    return len;
}

struct str str_head(struct str s, size_t len)
{
    return (struct str){s.ptr, len < s.len ? len : s.len};
}

struct str str_skip(struct str s, size_t len)
{
    if (len > s.len)
        len = s.len;
    return len ? (struct str){s.ptr + len, s.len - len} : s;
}

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

struct str str_trim(struct str s)
{
    while (s.len > 0 && is_space(s.ptr[0]))
        s = str_skip(s, 1);
    while (s.len > 0 && is_space(s.ptr[s.len - 1]))
        s.len--;
    return s;
}

struct str str_skip_bom(struct str s)
{
    return str_starts(s, BYTE_ORDER_MARK) ? str_skip(s, strlen(BYTE_ORDER_MARK)) : s;
}

struct str str_or(struct str a, struct str b)
{
    return a.len ? a : b;
}

/* Compares only where the first and the last byte fit. memmem would prepare a table for each
 * call, but bounds the time for any input, so it takes over from a long needle. */
static const char *find(struct str s, struct str needle)
{
    if (needle.len == 0 || needle.len > SHORT_NEEDLE_MAX)
        return memmem(s.ptr, s.len, needle.ptr, needle.len);
    size_t last = needle.len - 1;
    size_t at = 0;
    for (; at + last + BLOCK_BYTES <= s.len; at += BLOCK_BYTES) {
        uint32_t fitting = block_equal(s.ptr + at, needle.ptr[0]) &
                           block_equal(s.ptr + at + last, needle.ptr[last]);
        for (; fitting; fitting &= fitting - 1) {
            const char *place = s.ptr + at + block_first(fitting);
            if (memcmp(place, needle.ptr, last) == 0)
                return place;
        }
    }
    for (; at + last < s.len; at++) {
        if (s.ptr[at] == needle.ptr[0] && memcmp(s.ptr + at, needle.ptr, needle.len) == 0)
            return s.ptr + at;
    }
    return NULL;
}

bool str_after(struct str s, const char *needle, struct str *after)
{
    struct str wanted = str_of(needle);
    const char *found = s.len ? find(s, wanted) : NULL;
    if (!found)
        return false;
    *after = str_skip(s, (size_t)(found - s.ptr) + wanted.len);
    return true;
}

bool str_split(struct str *rest, char separator, struct str *piece)
{
    if (rest->len == 0)
        return false;
    const char *found = memchr(rest->ptr, separator, rest->len);
    *piece = found ? str_head(*rest, (size_t)(found - rest->ptr)) : *rest;
    *rest = str_skip(*rest, piece->len + 1);
    return true;
}

bool str_to_int(struct str s, int64_t *value)
{
    bool negative = str_starts(s, "-");
    struct str digits = str_skip(s, negative);
    if (digits.len == 0)
        return false;
    int64_t total = 0;
    for (size_t i = 0; i < digits.len; i++) {
        int digit = digits.ptr[i] - '0';
        if (digit < 0 || digit > 9 || __builtin_mul_overflow(total, 10, &total) ||
            __builtin_add_overflow(total, negative ? -digit : digit, &total))
            return false;
    }
    *value = total;
    return true;
}

bool str_to_double(struct str s, double *value)
{
    char text[128];
    if (s.len == 0 || !str_copy(text, sizeof(text), s) || strspn(text, "0123456789+-.eE") != s.len)
        return false;
    char *end;
    double number = strtod(text, &end);
    if (*end != '\0' || !isfinite(number))
        return false;
    *value = number;
    return true;
}
