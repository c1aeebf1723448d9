#include "functions.h"

#include "database.h"

#include "tma1/base/clock.h"
#include "tma1/base/words.h"

#include <stdlib.h>
#include <string.h>

struct str function_text(sqlite3_value *argument)
{
    const char *text = (const char *)sqlite3_value_text(argument);
    return text ? (struct str){text, (size_t)sqlite3_value_bytes(argument)} : STR_EMPTY;
}

void function_return_text(sqlite3_context *context, struct buf *text)
{
    size_t len = text->len;
    sqlite3_result_text64(context, buf_detach(text), len, free, SQLITE_UTF8);
}

void function_fail(sqlite3_context *context, const char *format, ...)
{
    struct buf message = BUF_INIT;
    va_list arguments;
    va_start(arguments, format);
    buf_vprintf(&message, format, arguments);
    va_end(arguments);
    sqlite3_result_error(context, buf_cstr(&message), -1);
    buf_release(&message);
}

static void lower(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    struct buf text = BUF_INIT;
    words_add_lower(&text, function_text(arguments[0]));
    function_return_text(context, &text);
}

static void upper(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    struct buf text = BUF_INIT;
    words_add_upper(&text, function_text(arguments[0]));
    function_return_text(context, &text);
}

static void concat(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    struct buf text = BUF_INIT;
    for (int i = 0; i < count && text.len <= DATABASE_MAX_BYTES; i++)
        buf_add_str(&text, function_text(arguments[i]));
    function_return_text(context, &text);
}

static void starts_with(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    struct str prefix = function_text(arguments[1]);
    struct str head = str_head(function_text(arguments[0]), prefix.len);
    sqlite3_result_int(context, str_equal(head, prefix));
}

/* Takes the piece before `separator` off `*rest`. Returns false when that was the last. */
static bool take_part(struct str *rest, struct str separator, struct str *part)
{
    const char *end =
        separator.len > 0 ? memmem(rest->ptr, rest->len, separator.ptr, separator.len) : NULL;
    *part = end ? str_head(*rest, (size_t)(end - rest->ptr)) : *rest;
    *rest = str_skip(*rest, part->len + separator.len);
    return end != NULL;
}

/* Parts count from 1, or from -1 at the end. */
static void split_part(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    struct str text = function_text(arguments[0]);
    struct str separator = function_text(arguments[1]);
    int64_t wanted = sqlite3_value_int64(arguments[2]);
    if (wanted == 0) {
        function_fail(context, "split_part counts its parts from 1");
        return;
    }
    struct str part = STR_EMPTY;
    if (wanted < 0) {
        wanted += 2;
        for (struct str rest = text; take_part(&rest, separator, &part);)
            wanted++;
    }
    bool more = true;
    int64_t taken = 0;
    for (; taken < wanted && more; taken++)
        more = take_part(&text, separator, &part);
    if (wanted < 1 || taken < wanted)
        part = STR_EMPTY;
    sqlite3_result_text64(context, part.ptr, part.len, SQLITE_TRANSIENT, SQLITE_UTF8);
}

static int compare(sqlite3_value *a, sqlite3_value *b)
{
    int type = sqlite3_value_type(a);
    if (type == SQLITE_TEXT || type == SQLITE_BLOB)
        return str_compare(function_text(a), function_text(b));
    if (type == SQLITE_INTEGER && sqlite3_value_type(b) == SQLITE_INTEGER)
        return (sqlite3_value_int64(a) > sqlite3_value_int64(b)) -
               (sqlite3_value_int64(a) < sqlite3_value_int64(b));
    return (sqlite3_value_double(a) > sqlite3_value_double(b)) -
           (sqlite3_value_double(a) < sqlite3_value_double(b));
}

static void return_extreme(sqlite3_context *context, int count, sqlite3_value **arguments,
                           bool greatest)
{
    sqlite3_value *best = NULL;
    for (int i = 0; i < count; i++) {
        if (sqlite3_value_type(arguments[i]) == SQLITE_NULL)
            continue;
        if (!best || (compare(arguments[i], best) > 0) == greatest)
            best = arguments[i];
    }
    if (best)
        sqlite3_result_value(context, best);
}

static void greatest(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    return_extreme(context, count, arguments, true);
}

static void least(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    return_extreme(context, count, arguments, false);
}

/* A value does not carry its unit, so its size has to tell: this is right for every instant from
 * 1973 to 5138. */
static void to_unixtime(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    const int64_t too_many_seconds = INT64_C(100000000000);
    int64_t time = sqlite3_value_int64(arguments[0]);
    if (sqlite3_value_type(arguments[0]) == SQLITE_TEXT) {
        if (clock_parse(function_text(arguments[0]), &time))
            sqlite3_result_int64(context, time / MS_PER_SECOND);
        return;
    }
    while (time >= too_many_seconds)
        time /= 1000;
    sqlite3_result_int64(context, time);
}

static void version(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    (void)arguments;
    sqlite3_result_text(context, BUILTIN_API_VERSION, -1, SQLITE_STATIC);
}

static const struct function scalar_functions[] = {
    {"lower", 1, lower},
    {"upper", 1, upper},
    {"concat", FUNCTION_ANY_COUNT, concat, true},
    {"starts_with", 2, starts_with},
    {"split_part", 3, split_part},
    {"greatest", FUNCTION_ANY_COUNT, greatest, true},
    {"least", FUNCTION_ANY_COUNT, least, true},
    {"to_unixtime", 1, to_unixtime},
    {"version", 0, version},
    {NULL},
};

static void dispatch(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    const struct function *function = sqlite3_user_data(context);
    for (int i = 0; i < count && !function->takes_null; i++) {
        if (sqlite3_value_type(arguments[i]) == SQLITE_NULL)
            return;
    }
    function->call(context, count, arguments);
}

static bool register_all(sqlite3 *db, const struct function functions[])
{
    for (const struct function *function = functions; function->name; function++) {
        if (sqlite3_create_function(db, function->name, function->argument_count, FUNCTION_FLAGS,
                                    (void *)function, dispatch, NULL, NULL) != SQLITE_OK)
            return false;
    }
    return true;
}

bool functions_register(sqlite3 *db)
{
    return register_all(db, scalar_functions) && register_all(db, json_functions) &&
           register_all(db, pattern_functions) && register_all(db, search_functions) &&
           functions_register_rank(db) && search_register_tokenizer(db);
}
