/* Finding values. span_parse checks a document once; everything else relies on that check and
 * only has to find where a value ends. Nearly all bytes of a transcript lie inside strings,
 * which are crossed a block at a time. */
#include "tma1/base/json.h"

#include "tma1/base/block.h"

#include <errno.h>
#include <math.h>
#include <string.h>

static inline const char *skip_space(const char *at, const char *end)
{
    while (at < end && *at <= ' ' && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    return at;
}

/* `quote` lies within a string, whose opening quote ends the count. */
static bool is_escaped(const char *quote)
{
    size_t backslashes = 0;
    while (*(quote - 1 - backslashes) == '\\')
        backslashes++;
    return backslashes % 2 == 1;
}

/* `at` is an opening quote. Returns what follows the closing one, or NULL when there is none. */
static inline const char *skip_string(const char *at, const char *end)
{
    uint32_t backslashes = 0; /* of this block, above those of the one before */
    for (at++; end - at >= BLOCK_BYTES; at += BLOCK_BYTES) {
        backslashes = block_equal(at, '\\') << BLOCK_BYTES | backslashes >> BLOCK_BYTES;
        uint32_t after_only_one =
            backslashes >> (BLOCK_BYTES - 1) & ~(backslashes >> (BLOCK_BYTES - 2));
        for (uint32_t quotes = block_equal(at, '"') & ~after_only_one; quotes;
             quotes &= quotes - 1) {
            const char *quote = at + block_first(quotes);
            if (!is_escaped(quote))
                return quote + 1;
        }
    }
    for (; at < end; at++) {
        if (*at == '"' && !is_escaped(at))
            return at + 1;
    }
    return NULL;
}

/* Returns what follows one or more digits, or NULL. */
static const char *skip_digits(const char *at, const char *end)
{
    const char *start = at;
    while (at < end && *at >= '0' && *at <= '9')
        at++;
    return at > start ? at : NULL;
}

static const char *skip_number(const char *at, const char *end)
{
    if (*at == '-')
        at++;
    at = at < end && *at == '0' ? at + 1 : skip_digits(at, end);
    if (at && at < end && *at == '.')
        at = skip_digits(at + 1, end);
    if (at && at < end && (*at == 'e' || *at == 'E')) {
        at++;
        if (at < end && (*at == '+' || *at == '-'))
            at++;
        at = skip_digits(at, end);
    }
    return at;
}

static const char *skip_word(const char *at, const char *end, struct str word)
{
    bool matches = (size_t)(end - at) >= word.len && memcmp(at, word.ptr, word.len) == 0;
    return matches ? at + word.len : NULL;
}

static inline const char *skip_scalar(const char *at, const char *end)
{
    switch (*at) {
    case '"':
        return skip_string(at, end);
    case 't':
        return skip_word(at, end, STR("true"));
    case 'f':
        return skip_word(at, end, STR("false"));
    case 'n':
        return skip_word(at, end, STR("null"));
    default:
        return skip_number(at, end);
    }
}

struct checker {
    const char *at;
    const char *end;
    const char *problem;
};

static bool fail(struct checker *checker, const char *problem)
{
    checker->problem = checker->at == checker->end ? "unexpected end" : problem;
    return false;
}

static inline bool take(struct checker *checker, char c)
{
    checker->at = skip_space(checker->at, checker->end);
    if (checker->at == checker->end || *checker->at != c)
        return false;
    checker->at++;
    return true;
}

static inline bool check_scalar(struct checker *checker)
{
    const char *after = checker->at < checker->end ? skip_scalar(checker->at, checker->end) : NULL;
    if (!after) {
        bool in_string = checker->at < checker->end && *checker->at == '"';
        return fail(checker, in_string ? "unterminated string" : "expected a value");
    }
    checker->at = after;
    return true;
}

static bool check_name(struct checker *checker)
{
    if (!take(checker, '"'))
        return fail(checker, "expected a quoted name");
    checker->at--;
    return check_scalar(checker) && (take(checker, ':') || fail(checker, "expected ':'"));
}

static const char too_deep[] = "nested too deeply";

static bool check_container(struct checker *checker, int depth);

static inline bool check_value(struct checker *checker, int depth)
{
    checker->at = skip_space(checker->at, checker->end);
    if (checker->at < checker->end && (*checker->at == '{' || *checker->at == '['))
        return check_container(checker, depth);
    return check_scalar(checker);
}

static bool check_container(struct checker *checker, int depth)
{
    bool is_object = *checker->at++ == '{';
    if (depth == SPAN_MAX_DEPTH)
        return fail(checker, too_deep);
    char closer = is_object ? '}' : ']';
    if (take(checker, closer))
        return true;
    do {
        if ((is_object && !check_name(checker)) || !check_value(checker, depth + 1))
            return false;
    } while (take(checker, ','));
    return take(checker, closer) ||
           fail(checker, is_object ? "expected ',' or '}'" : "expected ',' or ']'");
}

int span_parse(struct str text, struct span *value, struct error *err)
{
    *value = (struct span){0};
    text = str_skip_bom(text);
    if (text.len == 0)
        return error_set(err, "invalid JSON: it is empty");
    const char *end = text.ptr + text.len;
    const char *start = skip_space(text.ptr, end);
    struct checker checker = {.at = start, .end = end};
    if (check_value(&checker, 0) && skip_space(checker.at, end) != end) {
        checker.at = skip_space(checker.at, end);
        fail(&checker, "text after the value");
    }
    if (checker.problem)
        return error_set_code(err, checker.problem == too_deep ? ERANGE : 0,
                              "invalid JSON: %s at byte %td", checker.problem,
                              checker.at - text.ptr);
    *value = (struct span){start, (size_t)(checker.at - start)};
    return 0;
}

/* What follows the array or object at `at`, in a document that has been checked. */
static const char *skip_container(const char *at, const char *end)
{
    size_t depth = 0;
    do {
        if (*at == '"') {
            at = skip_string(at, end);
            continue;
        }
        depth += (*at == '{') + (*at == '[');
        depth -= (*at == '}') + (*at == ']');
        at++;
    } while (depth > 0);
    return at;
}

static inline struct span value_at(const char *at, const char *end)
{
    const char *after = *at == '{' || *at == '[' ? skip_container(at, end) : skip_scalar(at, end);
    return (struct span){at, (size_t)(after - at)};
}

enum span_type span_type(struct span value)
{
    if (value.len == 0)
        return SPAN_ABSENT;
    switch (value.ptr[0]) {
    case '{':
        return SPAN_OBJECT;
    case '[':
        return SPAN_ARRAY;
    case '"':
        return SPAN_STRING;
    case 't':
    case 'f':
        return SPAN_BOOL;
    case 'n':
        return SPAN_NULL;
    default:
        return SPAN_NUMBER;
    }
}

struct str span_source(struct span value)
{
    return (struct str){value.ptr, value.len};
}

bool span_given(struct span value)
{
    return span_type(value) != SPAN_ABSENT && span_type(value) != SPAN_NULL;
}

static struct span_cursor inside(struct span value, enum span_type type)
{
    if (span_type(value) != type)
        return (struct span_cursor){0};
    return (struct span_cursor){value.ptr + 1, value.ptr + value.len - 1};
}

struct span_cursor span_elements(struct span array)
{
    return inside(array, SPAN_ARRAY);
}

size_t span_count(struct span array)
{
    size_t count = 0;
    struct span element;
    for (struct span_cursor at = span_elements(array); span_next_element(&at, &element);)
        count++;
    return count;
}

struct span_cursor span_members(struct span object)
{
    return inside(object, SPAN_OBJECT);
}

/* Where the next value starts, or NULL after the last. */
static inline const char *next_start(struct span_cursor cursor)
{
    if (!cursor.at)
        return NULL;
    const char *at = skip_space(cursor.at, cursor.end);
    if (at == cursor.end || *at == ']' || *at == '}')
        return NULL;
    return *at == ',' || *at == ':' ? skip_space(at + 1, cursor.end) : at;
}

bool span_next_element(struct span_cursor *cursor, struct span *element)
{
    const char *at = next_start(*cursor);
    if (!at)
        return false;
    *element = value_at(at, cursor->end);
    cursor->at = at + element->len;
    return true;
}

struct span_cursor span_enter(struct span_cursor cursor, enum span_type type)
{
    const char *at = next_start(cursor);
    if (!at || span_type((struct span){at, 1}) != type)
        return (struct span_cursor){0};
    return (struct span_cursor){at + 1, cursor.end};
}

bool span_next_array(struct span_cursor *cursor, struct span elements[], size_t count)
{
    struct span_cursor inner = span_enter(*cursor, SPAN_ARRAY);
    struct span unwanted;
    if (!inner.at && !span_next_element(cursor, &unwanted))
        return false;
    size_t found = 0;
    while (span_next_element(&inner, found < count ? &elements[found] : &unwanted))
        found++;
    for (; found < count; found++)
        elements[found] = (struct span){0};
    if (inner.at)
        cursor->at = skip_space(inner.at, inner.end) + 1;
    return true;
}

bool span_next_member(struct span_cursor *cursor, struct span *name, struct span *value)
{
    return span_next_element(cursor, name) && span_next_element(cursor, value);
}

struct span span_get(struct span object, const char *name)
{
    struct span value;
    span_pick(object, &(struct span_member){name, &value}, 1);
    return value;
}

static inline bool is_named(struct span name, const char *wanted)
{
    size_t same = 0;
    while (wanted[same] == name.ptr[same + 1] && same + 2 < name.len && wanted[same] != '\0')
        same++;
    return same + 2 == name.len && wanted[same] == '\0';
}

void span_pick(struct span object, const struct span_member members[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        *members[i].value = (struct span){0};
    struct span_cursor cursor = span_members(object);
    size_t missing = count;
    for (const char *at; missing > 0 && (at = next_start(cursor));) {
        cursor.at = skip_string(at, cursor.end);
        struct span name = {at, (size_t)(cursor.at - at)};
        struct span value = value_at(next_start(cursor), cursor.end);
        cursor.at = value.ptr + value.len;
        for (size_t i = 0; i < count; i++) {
            if (is_named(name, members[i].name) && !members[i].value->ptr) {
                *members[i].value = value;
                missing--;
                break;
            }
        }
    }
}

bool span_is_true(struct span value)
{
    return value.len > 0 && value.ptr[0] == 't';
}

bool span_is_false(struct span value)
{
    return value.len > 0 && value.ptr[0] == 'f';
}

bool span_is(struct span value, const char *text)
{
    return span_type(value) == SPAN_STRING && str_is(span_raw(value), text);
}

struct str span_raw(struct span value)
{
    return span_type(value) == SPAN_STRING ? (struct str){value.ptr + 1, value.len - 2} : STR_EMPTY;
}

static struct str number_text(struct span value)
{
    return span_type(value) == SPAN_NUMBER ? span_source(value) : span_raw(value);
}

bool span_int(struct span value, int64_t *number)
{
    if (str_to_int(number_text(value), number))
        return true;
    double real;
    if (!span_double(value, &real) || fabs(real) > 0x1p53 || real != (double)(int64_t)real)
        return false;
    *number = (int64_t)real;
    return true;
}

bool span_double(struct span value, double *number)
{
    return str_to_double(number_text(value), number);
}

bool json_is_whole_object(struct str text)
{
    struct span value;
    return str_ends(str_trim(text), "}") && span_parse(text, &value, NULL) == 0;
}
