/* A plain column has its declared type. An expression has none in SQLite, so its type is that of
 * the values it gave, and the schema is put before the rows once they are all written. */
#include "records.h"

#include "column_type.h"
#include "database.h"
#include "functions.h"

#include "tma1/base/json.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SEEN(storage) (1U << (storage))

struct result_column {
    bool is_declared;
    enum column_type type;
    struct decimal_size decimal;
    unsigned seen;
};

/* With the fewest digits that read back as the same number, and never as an integer. */
static void add_real(struct buf *out, double value)
{
    if (!isfinite(value)) {
        buf_add_cstr(out, "null");
        return;
    }
    char text[40];
    int digits = fabs(value) < DBL_MIN ? 1 : DBL_DIG;
    do {
        (void)snprintf(text, sizeof(text), "%.*g", digits, value);
    } while (strtod(text, NULL) != value && ++digits <= DBL_DECIMAL_DIG);
    buf_add_cstr(out, text);
    if (!strpbrk(text, ".e"))
        buf_add_cstr(out, ".0");
}

static void add_bytes(struct buf *out, struct str bytes)
{
    buf_add_char(out, '[');
    for (size_t i = 0; i < bytes.len && out->len <= RECORDS_MAX_BYTES; i++) {
        if (i > 0)
            buf_add_char(out, ',');
        buf_add_int(out, (unsigned char)bytes.ptr[i]);
    }
    buf_add_char(out, ']');
}

static bool is_large_unsigned(struct str bytes)
{
    return bytes.len == 20 && strspn(bytes.ptr, "0123456789") == bytes.len;
}

/* A compound query can put any value under a declared type, so each is checked. */
static void add_value(struct buf *out, sqlite3_value *value, struct result_column *column)
{
    enum column_type type = column->is_declared ? column->type : COLUMN_STRING;
    int storage = sqlite3_value_type(value);
    struct str text =
        storage == SQLITE_TEXT || storage == SQLITE_BLOB ? function_text(value) : STR_EMPTY;
    struct span json;
    if (storage == SQLITE_NULL) {
        buf_add_cstr(out, "null");
        return;
    }
    column->seen |= SEEN(storage);
    if (storage == SQLITE_INTEGER && type == COLUMN_BOOLEAN)
        buf_add_cstr(out, sqlite3_value_int64(value) ? "true" : "false");
    else if (storage == SQLITE_INTEGER)
        buf_add_int(out, sqlite3_value_int64(value));
    else if (storage == SQLITE_FLOAT && type == COLUMN_DECIMAL)
        buf_printf(out, "\"%.*f\"", column->decimal.scale, sqlite3_value_double(value));
    else if (storage == SQLITE_FLOAT)
        add_real(out, sqlite3_value_double(value));
    else if (storage == SQLITE_BLOB && type == COLUMN_UINT64 && is_large_unsigned(text))
        buf_add_str(out, str_skip(text, text.ptr[0] == '0'));
    else if (storage == SQLITE_BLOB)
        add_bytes(out, text);
    else if (type == COLUMN_JSON && span_parse(text, &json, NULL) == 0)
        span_add_compact(out, json, SIZE_MAX);
    else
        json_add_string(out, text);
}

static void add_type(struct buf *out, const struct result_column *column)
{
    if (column->is_declared)
        column_type_add_name(out, column->type, column->decimal);
    else if (column->seen & SEEN(SQLITE_TEXT))
        buf_add_cstr(out, "String");
    else if (column->seen & SEEN(SQLITE_BLOB))
        buf_add_cstr(out, "Binary");
    else if (column->seen & SEEN(SQLITE_FLOAT))
        buf_add_cstr(out, "Float64");
    else
        buf_add_cstr(out, column->seen ? "Int64" : "Null");
}

struct result {
    sqlite3_stmt *query;
    struct result_column *columns;
    int first;
    int end;
};

static int add_row(struct buf *out, const struct result *result, struct error *err)
{
    buf_add_char(out, '[');
    for (int i = result->first; i < result->end; i++) {
        if (i > result->first)
            buf_add_char(out, ',');
        /* Such a value may be read directly, since a connection has one thread. */
        add_value(out, sqlite3_column_value(result->query, i), &result->columns[i]);
        if (out->len > RECORDS_MAX_BYTES)
            return error_set_code(
                err, FAILURE_ARGUMENT,
                "the result is larger than %zu MiB: ask for fewer rows or columns",
                RECORDS_MAX_BYTES >> 20);
    }
    buf_add_char(out, ']');
    return 0;
}

static void insert_schema(struct buf *out, size_t at, const struct result *result)
{
    struct buf head = BUF_INIT;
    buf_add_cstr(&head, "{\"records\":{\"schema\":{\"column_schemas\":[");
    for (int i = result->first; i < result->end; i++) {
        buf_add_cstr(&head, i > result->first ? ",{\"name\":" : "{\"name\":");
        json_add_string(&head, str_of(sqlite3_column_name(result->query, i)));
        buf_add_cstr(&head, ",\"data_type\":\"");
        add_type(&head, &result->columns[i]);
        buf_add_cstr(&head, "\"}");
    }
    buf_add_cstr(&head, "]},\"rows\":[");
    buf_reserve(out, head.len);
    memmove(out->data + at + head.len, out->data + at, out->len - at);
    memcpy(out->data + at, head.data, head.len);
    buf_set_len(out, out->len + head.len);
    buf_release(&head);
}

int builtin_add_records(struct buf *out, sqlite3_stmt *query, int first_column, uint64_t max_rows,
                        struct error *err)
{
    /* The first step prepares the query again if a table has changed, and columns with it. */
    int rc = database_step(query, err);
    struct result result = {.query = query, .first = first_column};
    result.end = sqlite3_column_count(query);
    result.columns = xcalloc((size_t)result.end + 1, sizeof(*result.columns));
    for (int i = result.first; i < result.end; i++) {
        struct result_column *column = &result.columns[i];
        column->is_declared = column_type_from_declaration(sqlite3_column_decltype(query, i),
                                                           &column->type, &column->decimal);
    }
    size_t start = out->len;
    uint64_t rows = 0;
    while (rc > 0 && rows < max_rows) {
        if (rows++ > 0)
            buf_add_char(out, ',');
        rc = add_row(out, &result, err);
        if (rc == 0 && rows < max_rows)
            rc = database_step(query, err);
    }
    if (rc >= 0) {
        insert_schema(out, start, &result);
        buf_printf(out, "],\"total_rows\":%ju}}", (uintmax_t)rows);
    }
    free(result.columns);
    return rc < 0 ? -1 : 0;
}
