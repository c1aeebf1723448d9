/* JSON read in place: a value is a span of its source, and nothing is built or copied.
 *
 * Structure is checked strictly. The inside of a string is not: bad bytes, raw control
 * characters and broken escapes, which real transcripts hold, are repaired when it is read.
 * Every accessor accepts an absent value or one of another type, and then finds nothing. */
#ifndef TMA1_BASE_JSON_H
#define TMA1_BASE_JSON_H

#include "tma1/base/arena.h"
#include "tma1/base/buf.h"
#include "tma1/base/error.h"

#define SPAN_MAX_DEPTH 512

/* The source text of one well-formed value. A zeroed span is an absent value. */
struct span {
    const char *ptr;
    size_t len;
};

enum span_type {
    SPAN_ABSENT,
    SPAN_NULL,
    SPAN_BOOL,
    SPAN_NUMBER,
    SPAN_STRING,
    SPAN_ARRAY,
    SPAN_OBJECT,
};

/* Checks that `text` is one value, perhaps with white space around it and a byte order mark.
 * The code is ERANGE for one that is nested more than SPAN_MAX_DEPTH deep. */
int span_parse(struct str text, struct span *value, struct error *err);
/* True when `text`, which may still be arriving, is one complete object. */
bool json_is_whole_object(struct str text);
enum span_type span_type(struct span value);
struct str span_source(struct span value);
/* True unless the value is absent or null. */
bool span_given(struct span value);

/* The first member of that name. Names are compared as written, escapes included. */
struct span span_get(struct span object, const char *name);

struct span_member {
    const char *name;
    struct span *value;
};

/* Finds several members in one pass; those not found are left absent. */
void span_pick(struct span object, const struct span_member members[], size_t count);
#define SPAN_PICK(object, ...) \
    span_pick(object, (const struct span_member[]){__VA_ARGS__}, \
              COUNT_OF(((const struct span_member[]){__VA_ARGS__})))

/* A place among an array's elements or an object's members. */
struct span_cursor {
    const char *at;
    const char *end;
};

struct span_cursor span_elements(struct span array);
bool span_next_element(struct span_cursor *cursor, struct span *element);
/* How many elements an array has. */
size_t span_count(struct span array);
struct span_cursor span_members(struct span object);
/* `name` is a string value. */
bool span_next_member(struct span_cursor *cursor, struct span *name, struct span *value);
/* These two spare a pass over a long value, by not looking for its end first.
 * The inside of the next value, if that is an array or object of this type. */
struct span_cursor span_enter(struct span_cursor cursor, enum span_type type);
/* Takes the next element, and gives its own first elements. Those it lacks are left absent. */
bool span_next_array(struct span_cursor *cursor, struct span elements[], size_t count);

bool span_is_true(struct span value);
bool span_is_false(struct span value);
/* True for a string that is written exactly as `text`. */
bool span_is(struct span value, const char *text);
/* Both also read a number given as a string. A whole number may be written as 3.0 or 1e3. */
bool span_int(struct span value, int64_t *number);
bool span_double(struct span value, double *number);
int64_t span_int_or(struct span value, int64_t fallback);

/* What stands between a string's quotes, escapes untouched: for comparing keywords. */
struct str span_raw(struct span value);
/* Appends a string's text, unescaped, with U+FFFD for NUL and for whatever is no character.
 * Stops between characters once `max_bytes` would be passed. */
void span_add_text(struct buf *out, struct span value, size_t max_bytes);
/* The whole text, followed by a NUL, in `arena`. */
struct str span_text(struct arena *arena, struct span value);
/* Appends a value as strictly valid JSON on one line, keeping the order of members and the
 * spelling of numbers. Each string value is cut to `max_string_bytes`. */
void span_add_compact(struct buf *out, struct span value, size_t max_string_bytes);

/* Appends `text` as a quoted JSON string, with U+FFFD for invalid bytes. */
void json_add_string(struct buf *out, struct str text);

#endif
