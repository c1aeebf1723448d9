/* A borrowed run of bytes. It need not end in NUL, and a zeroed one is empty. */
#ifndef TMA1_BASE_STR_H
#define TMA1_BASE_STR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct str {
    const char *ptr;
    size_t len;
};

#define STR(literal) ((struct str){"" literal, sizeof(literal) - 1})
#define STR_EMPTY STR("")
/* The memory of a variable, as the key of a map or a part of a hash. */
#define STR_BYTES_OF(object) ((struct str){(const char *)&(object), sizeof(object)})
/* The arguments for a "%.*s" conversion. */
#define STR_ARG(s) (int)(s).len, ((s).ptr ? (s).ptr : "")

/* `text` may be NULL, which gives an empty string. */
struct str str_of(const char *text);
/* A NUL-terminated copy, owned by the caller. */
char *str_dup(struct str s);
/* Copies into a fixed array, always terminated. Returns false when `s` had to be cut, which is
 * done between characters. */
bool str_copy(char *out, size_t size, struct str s);

bool str_equal(struct str a, struct str b);
bool str_is(struct str s, const char *text);
/* As str_is, ignoring ASCII case. */
bool str_is_nocase(struct str s, const char *text);
/* `choices` ends with NULL. */
bool str_is_any(struct str s, const char *const choices[]);
bool str_is_any_nocase(struct str s, const char *const choices[]);
int str_compare(struct str a, struct str b);
bool str_starts(struct str s, const char *prefix);
/* `prefixes` ends with NULL, and none is empty. */
bool str_starts_any(struct str s, const char *const prefixes[]);
bool str_ends(struct str s, const char *suffix);
/* `suffixes` ends with NULL. */
bool str_ends_any(struct str s, const char *const suffixes[]);
bool str_contains(struct str s, const char *needle);

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define DIGITS "0123456789"

/* NUL is in no set. */
bool char_is_any(char c, const char *set);
/* How many bytes of `set` it starts with, as strspn counts. */
size_t str_leading(struct str s, const char *set);

/* The first `len` bytes, and what follows them; `len` may exceed the length. */
struct str str_head(struct str s, size_t len);
struct str str_skip(struct str s, size_t len);
struct str str_trim(struct str s);
/* Without the UTF-8 byte order mark that it may start with. */
struct str str_skip_bom(struct str s);
/* `a` unless it is empty, else `b`. */
struct str str_or(struct str a, struct str b);
/* Sets `*after` to what follows the first `needle`. Returns false when there is none. */
bool str_after(struct str s, const char *needle, struct str *after);
/* Takes the piece before the next `separator` off `*rest`. Returns false once it is empty. */
bool str_split(struct str *rest, char separator, struct str *piece);

/* Reads a decimal integer that fills the whole string. */
bool str_to_int(struct str s, int64_t *value);
/* Reads a finite decimal number that fills the whole string. */
bool str_to_double(struct str s, double *value);

#endif
