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
/* The arguments for a "%.*s" conversion. */
#define STR_ARG(s) (int)(s).len, ((s).ptr ? (s).ptr : "")

/* `text` may be NULL, which gives an empty string. */
struct str str_of(const char *text);
/* A NUL-terminated copy, owned by the caller. */
char *str_dup(struct str s);
/* Copies into a fixed array, always terminated. Returns false when `s` had to be cut. */
bool str_copy(char *out, size_t size, struct str s);

bool str_equal(struct str a, struct str b);
bool str_is(struct str s, const char *text);
/* As str_is, ignoring ASCII case. */
bool str_is_nocase(struct str s, const char *text);
/* `choices` ends with NULL. */
bool str_is_any(struct str s, const char *const choices[]);
int str_compare(struct str a, struct str b);
bool str_starts(struct str s, const char *prefix);
/* `prefixes` ends with NULL, and none is empty. */
bool str_starts_any(struct str s, const char *const prefixes[]);
bool str_ends(struct str s, const char *suffix);
bool str_contains(struct str s, const char *needle);

/* The first `len` bytes, and what follows them; `len` may exceed the length. */
struct str str_head(struct str s, size_t len);
struct str str_skip(struct str s, size_t len);
struct str str_trim(struct str s);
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
