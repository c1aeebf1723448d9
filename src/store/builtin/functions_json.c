/* json_get_* and their kin. JSON is held as text, and read in place. */
#include "functions.h"

#include "tma1/base/json.h"
#include "tma1/base/text.h"

#include <string.h>

#define QUOTED_BYTES 200

static struct span member(struct span object, struct str wanted)
{
    struct span_cursor cursor = span_members(object);
    struct span name, value, found = {0};
    struct buf unescaped = BUF_INIT;
    while (span_next_member(&cursor, &name, &value)) {
        struct str text = span_raw(name);
        if (str_contains(text, "\\")) {
            buf_clear(&unescaped);
            span_add_text(&unescaped, name, SIZE_MAX);
            text = buf_str(&unescaped);
        }
        if (str_equal(text, wanted))
            found = value;
    }
    buf_release(&unescaped);
    return found;
}

static struct span element(struct span array, struct str index)
{
    int64_t left;
    struct span_cursor cursor = span_elements(array);
    struct span value;
    if (str_to_int(str_trim(index), &left)) {
        while (left >= 0 && span_next_element(&cursor, &value)) {
            if (left-- == 0)
                return value;
        }
    }
    return (struct span){0};
}

static struct str take_until(struct str *path, const char *stops)
{
    size_t len = 0;
    while (len < path->len && !strchr(stops, path->ptr[len]))
        len++;
    struct str taken = str_head(*path, len);
    *path = str_skip(*path, len);
    return taken;
}

static bool take_prefix(struct str *path, const char *prefix)
{
    bool found = str_starts(*path, prefix);
    if (found)
        *path = str_skip(*path, strlen(prefix));
    return found;
}

/* Takes one step off the path: name, .name, ."name", ["name"] or [0]. */
static struct span follow_step(struct span value, struct str *path)
{
    const char *closer;
    if (take_prefix(path, "[\"")) {
        value = member(value, take_until(path, "\""));
        closer = "\"]";
    } else if (take_prefix(path, "[")) {
        value = element(value, take_until(path, "]"));
        closer = "]";
    } else if (take_prefix(path, ".\"") || take_prefix(path, "\"")) {
        value = member(value, take_until(path, "\""));
        closer = "\"";
    } else {
        take_prefix(path, ".");
        value = member(value, take_until(path, ".["));
        closer = "";
    }
    return take_prefix(path, closer) ? value : (struct span){0};
}

/* Absent for text that is not JSON, a bad path or a missing key. */
static struct span look_up(sqlite3_value **arguments)
{
    struct span value;
    if (span_parse(function_text(arguments[0]), &value, NULL) < 0)
        return (struct span){0};
    struct str path = function_text(arguments[1]);
    take_prefix(&path, "$");
    while (path.len > 0 && span_type(value) != SPAN_ABSENT)
        value = follow_step(value, &path);
    return value;
}

static void return_compact(sqlite3_context *context, struct span value)
{
    struct buf text = BUF_INIT;
    span_add_compact(&text, value, SIZE_MAX);
    function_return_text(context, &text);
}

static void get_string(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    struct span value = look_up(arguments);
    if (span_type(value) == SPAN_NUMBER || span_type(value) == SPAN_BOOL)
        return_compact(context, value);
    if (span_type(value) == SPAN_STRING) {
        struct buf text = BUF_INIT;
        span_add_text(&text, value, SIZE_MAX);
        function_return_text(context, &text);
    }
}

static struct str scalar_text(struct span value)
{
    return span_type(value) == SPAN_STRING ? span_raw(value) : span_source(value);
}

static void get_int(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    struct span value = look_up(arguments);
    int64_t number = span_is_true(value);
    if (span_type(value) == SPAN_BOOL || str_to_int(scalar_text(value), &number))
        sqlite3_result_int64(context, number);
}

static void get_float(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    struct span value = look_up(arguments);
    double number = span_is_true(value);
    if (span_type(value) == SPAN_BOOL || span_double(value, &number))
        sqlite3_result_double(context, number);
}

static void get_bool(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    struct str text = scalar_text(look_up(arguments));
    if (str_is_nocase(text, "true") || str_is_nocase(text, "false"))
        sqlite3_result_int(context, str_is_nocase(text, "true"));
}

static void get_object(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    struct span value = look_up(arguments);
    if (span_type(value) == SPAN_OBJECT)
        return_compact(context, value);
}

static void path_exists(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    sqlite3_result_int(context, span_type(look_up(arguments)) != SPAN_ABSENT);
}

static void parse(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    struct str text = function_text(arguments[0]);
    struct span value;
    if (span_parse(text, &value, NULL) < 0)
        function_fail(context, "Invalid JSON: %.*s", STR_ARG(text_cut(text, QUOTED_BYTES)));
    else
        return_compact(context, value);
}

const struct function json_functions[] = {
    {"json_get_string", 2, get_string},
    {"json_get_int", 2, get_int},
    {"json_get_float", 2, get_float},
    {"json_get_bool", 2, get_bool},
    {"json_get_object", 2, get_object},
    {"json_path_exists", 2, path_exists},
    {"parse_json", 1, parse},
    {"json_to_string", 1, parse},
    {NULL},
};
