/* nearest_rank(value, percent): the least integer that `percent` of a group's do not exceed.
 * SQLite's window functions take ten times as long to find it. */
#include "functions.h"

#include <stdlib.h>

/* 128 MiB. A query's rows can be endless. */
#define MOST_VALUES ((size_t)1 << 24)

struct ranking {
    int64_t *values;
    size_t count;
    size_t capacity;
    size_t percent;
};

static void add_value(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    if (sqlite3_value_type(arguments[0]) == SQLITE_NULL)
        return;
    struct ranking *ranking = sqlite3_aggregate_context(context, sizeof(*ranking));
    int64_t percent = sqlite3_value_int64(arguments[1]);
    if (!ranking) {
        sqlite3_result_error_nomem(context);
    } else if (percent < 1 || percent > 100) {
        function_fail(context, "nearest_rank takes a percentage from 1 to 100");
    } else if (ranking->count == MOST_VALUES) {
        function_fail(context, "nearest_rank takes at most %zu values", MOST_VALUES);
    } else {
        ranking->percent = (size_t)percent;
        ranking->values =
            xgrow(ranking->values, &ranking->capacity, ranking->count + 1, sizeof(int64_t));
        ranking->values[ranking->count++] = sqlite3_value_int64(arguments[0]);
    }
}

/* In the order of the signed values. */
static size_t byte_of(int64_t value, int shift)
{
    return (((uint64_t)value ^ UINT64_C(1) << 63) >> shift) & 0xFF;
}

/* The value that `place` others precede. Each round keeps those that share one more byte with it,
 * so the time is linear in any order of the values. */
static int64_t value_at_place(int64_t values[], size_t count, size_t place)
{
    for (int shift = 56; shift >= 0; shift -= 8) {
        size_t counts[256] = {0}, wanted = 0, kept = 0;
        for (size_t i = 0; i < count; i++)
            counts[byte_of(values[i], shift)]++;
        while (place >= counts[wanted])
            place -= counts[wanted++];
        for (size_t i = 0; i < count; i++) {
            if (byte_of(values[i], shift) == wanted)
                values[kept++] = values[i];
        }
        count = kept;
    }
    return values[0];
}

static void return_value(sqlite3_context *context)
{
    struct ranking *ranking = sqlite3_aggregate_context(context, 0);
    if (!ranking || ranking->count == 0)
        return;
    size_t rank = (ranking->count * ranking->percent + 99) / 100;
    sqlite3_result_int64(context, value_at_place(ranking->values, ranking->count, rank - 1));
    free(ranking->values);
}

bool functions_register_rank(sqlite3 *db)
{
    return sqlite3_create_function(db, "nearest_rank", 2, FUNCTION_FLAGS, NULL, NULL, add_value,
                                   return_value) == SQLITE_OK;
}
