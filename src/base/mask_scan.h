/* What the parts of the masker share. */
#ifndef TMA1_BASE_MASK_SCAN_H
#define TMA1_BASE_MASK_SCAN_H

#include "tma1/base/mask.h"

/* A value is judged by at most this many bytes. That keeps the pass linear, and the verdict the
 * same for a text that is cut MASK_LOOKAHEAD bytes later. */
#define MASK_SAMPLE 200

struct scan {
    char *text;
    size_t len;
    bool is_json;
    bool changed;
};

#define NO_QUOTE (-1)

/* A quote and the backslashes before it. Its depth is the number of strings it lies within:
 * 0 for ", 1 for \", 2 for \\\". */
struct quote {
    char mark;
    int depth; /* NO_QUOTE when something else follows the backslashes */
    size_t end;
};

/* What a name says of its value. */
enum secrecy {
    SECRECY_NONE,
    SECRECY_IF_RANDOM, /* `token`: also the name of many harmless things */
    SECRECY_KEY,
    SECRECY_PASSWORD, /* may be short, or a plain word */
    SECRECY_PHRASE,   /* may also hold spaces */
    SECRECY_AUTHORIZATION,
    SECRECY_COOKIE,
};

/* The byte at `at`, or NUL outside the text, on either side of it. */
static inline char scan_byte(const struct scan *scan, size_t at)
{
    return (char)(at < scan->len ? scan->text[at] : 0);
}

static inline struct str scan_slice(const struct scan *scan, size_t start, size_t end)
{
    return (struct str){scan->text + start, end - start};
}

/* The rest of the text; `at` may lie past its end. */
static inline struct str scan_from(const struct scan *scan, size_t at)
{
    return str_skip((struct str){scan->text, scan->len}, at);
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static inline bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

static inline bool is_alnum(char c)
{
    return is_digit(c) || is_upper(c) || is_lower(c);
}

static inline bool is_one_of(char c, const char *set)
{
    while (*set && *set != c)
        set++;
    return *set != '\0';
}

/* The end of the run of letters, digits and `others` at `at`, at most `max_len` further on. */
size_t scan_run(const struct scan *scan, size_t at, const char *others, size_t max_len);
size_t scan_skip_spaces(const struct scan *scan, size_t at);
/* Overwrites from `start` up to `end`, and returns `end`. */
size_t scan_hide(struct scan *scan, size_t start, size_t end);

struct quote quote_at(const struct scan *scan, size_t at);

static inline bool is_json_structure(const struct scan *scan, struct quote quote)
{
    return scan->is_json && quote.mark == '"' && quote.depth == 0;
}

/* Each of these is given the bounds of the word that was found, and returns where to go on. */
size_t mask_after_name(struct scan *scan, size_t start, size_t end);
size_t mask_after_bearer(struct scan *scan, size_t start, size_t end);
size_t mask_after_sql_phrase(struct scan *scan, size_t start, size_t end);
size_t mask_after_signature(struct scan *scan, size_t start, size_t end);
size_t mask_after_scheme(struct scan *scan, size_t start, size_t end);
size_t mask_after_user_flag(struct scan *scan, size_t start, size_t end);
size_t mask_private_key(struct scan *scan, size_t start, size_t end);

/* For the name from `start` to `end`, when no operator follows it. Returns `end` or less when it
 * found nothing. */
size_t mask_beside_name(struct scan *scan, struct str name, size_t start, size_t end);
/* Masks the token at `at` if it has a known prefix. Returns its end, or `at`. */
size_t mask_known_token(struct scan *scan, size_t at);
/* Masks a value that is certainly data and not code, if its name and its looks agree. */
size_t mask_literal(struct scan *scan, enum secrecy secrecy, size_t start, size_t end);
/* Likewise for a value whose end has to be found. Both return that end, or `start`. */
size_t mask_quoted(struct scan *scan, enum secrecy secrecy, size_t start,
                   const struct quote *opening);
/* `is_data` says that the syntax around the value leaves no room for an expression. */
size_t mask_unquoted(struct scan *scan, enum secrecy secrecy, size_t start, bool is_data);

enum secrecy secrecy_of_name(struct str name);
/* True for a name in capitals, as the environment's are. */
bool name_is_shouted(struct str name);
/* True for what a generator of keys would produce, and a programmer would not type. */
bool value_looks_random(struct str value);
/* True for $NAME, {name}, %s and the like, and for an empty value. */
bool value_is_variable(struct str value);
/* True for what stands for a secret: a variable, a template, a path, a type, a placeholder. */
bool value_is_stand_in(struct str value);
/* True when an unquoted, non-empty value could be an expression or a word of a sentence. */
bool value_may_be_code(struct str value);

#endif
