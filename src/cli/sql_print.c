#include "sql_print.h"

#include "tma1/base/arena.h"
#include "tma1/base/clock.h"
#include "tma1/base/text.h"
#include "tma1/cli/csv.h"
#include "tma1/cli/table.h"
#include "tma1/cli/terminal.h"
#include "tma1/store/result.h"

#include <inttypes.h>
#include <stdlib.h>

/* Every row is padded to the longest text, so one of a megabyte must not reach the table. */
#define CELL_MAX_BYTES 400
#define CUT_WIDTH 24
/* From the year 1 to the year 9999. */
#define EARLIEST_SECOND INT64_C(-62135596800)
#define LATEST_SECOND INT64_C(253402300799)

static const struct time_unit {
    const char *type;
    int64_t per_second;
    int digits;
} time_units[] = {
    {"TimestampSecond", 1, 0},
    {"TimestampMillisecond", 1000, 3},
    {"TimestampMicrosecond", 1000000, 6},
    {"TimestampNanosecond", 1000000000, 9},
};

struct column {
    struct str name;
    const struct time_unit *unit; /* NULL unless it is a timestamp */
    bool is_date;
    bool is_number;
};

struct result {
    struct column *columns;
    size_t count;
    struct span_cursor rows;
    struct span *cells; /* of the present row */
    struct buf text;
    struct arena names;
};

static struct column read_column(struct result *result, struct span schema)
{
    struct str type = span_raw(span_get(schema, "data_type"));
    buf_clear(&result->text);
    span_add_text(&result->text, span_get(schema, "name"), SIZE_MAX);
    struct column column = {
        .name = arena_copy(&result->names, buf_str(&result->text)),
        .is_date = str_is(type, "Date"),
        .is_number = (str_starts(type, "Int") && !str_starts(type, "Interval")) ||
                     str_starts(type, "UInt") || str_starts(type, "Float") ||
                     str_starts(type, "Decimal"),
    };
    for (size_t i = 0; i < COUNT_OF(time_units); i++) {
        if (str_is(type, time_units[i].type))
            column.unit = &time_units[i];
    }
    return column;
}

static void result_init(struct result *result, struct str reply)
{
    *result = (struct result){.rows = result_rows(reply)};
    struct span_cursor schemas = result_columns(reply);
    struct span schema;
    size_t capacity = 0;
    while (span_next_element(&schemas, &schema)) {
        result->columns =
            xgrow(result->columns, &capacity, result->count + 1, sizeof(struct column));
        result->columns[result->count++] = read_column(result, schema);
    }
    result->cells = xcalloc(result->count + 1, sizeof(struct span));
}

static void result_release(struct result *result)
{
    free(result->columns);
    free(result->cells);
    buf_release(&result->text);
    arena_release(&result->names);
}

static bool next_row(struct result *result)
{
    return result_next_row(&result->rows, result->cells, result->count);
}

/* Appends the first `len` characters of that second's text. False when it has no such text. */
static bool add_second(struct buf *out, int64_t second, size_t len)
{
    char text[CLOCK_TEXT_SIZE];
    if (second < EARLIEST_SECOND || second > LATEST_SECOND)
        return false;
    clock_format(second * MS_PER_SECOND, text);
    buf_add_str(out, str_head(str_of(text), len));
    return true;
}

static bool add_time(struct buf *out, const struct column *column, struct span cell)
{
    int64_t value;
    if (span_type(cell) != SPAN_NUMBER || !span_int(cell, &value))
        return false;
    if (column->is_date && value > INT32_MIN && value < INT32_MAX)
        return add_second(out, value * (MS_PER_DAY / MS_PER_SECOND), STR("2026-01-02").len);
    if (!column->unit)
        return false;
    int64_t second = value / column->unit->per_second;
    int64_t fraction = value % column->unit->per_second;
    if (fraction < 0) {
        fraction += column->unit->per_second;
        second--;
    }
    if (!add_second(out, second, STR("2026-01-02T03:04:05").len))
        return false;
    if (column->unit->digits > 0)
        buf_printf(out, ".%0*" PRId64, column->unit->digits, fraction);
    buf_add_char(out, 'Z');
    return true;
}

/* Valid until the next call. */
static struct str cell_text(struct result *result, size_t index)
{
    struct span cell = result->cells[index];
    buf_clear(&result->text);
    if (span_type(cell) == SPAN_STRING)
        span_add_text(&result->text, cell, SIZE_MAX);
    else if (span_given(cell) && !add_time(&result->text, &result->columns[index], cell))
        span_add_compact(&result->text, cell, SIZE_MAX);
    return buf_str(&result->text);
}

static void add_table_column(struct table *table, struct result *result, size_t index)
{
    const struct column *column = &result->columns[index];
    enum table_kind kind = column->is_number ? TABLE_NUMBER : TABLE_TEXT;
    buf_clear(&result->text);
    terminal_add_text(&result->text, column->name);
    table_add_column(table, (struct table_column){
                                .heading = arena_copy(&result->names, buf_str(&result->text)).ptr,
                                .kind = column->unit || column->is_date ? TABLE_FIXED : kind,
                                .drop_rank = (int)index,
                                .cut_width = CUT_WIDTH,
                            });
}

static void add_table_cell(struct table *table, struct result *result, size_t index)
{
    struct str text = cell_text(result, index);
    if (text.len > CELL_MAX_BYTES) {
        buf_set_len(&result->text, text_cut(text, CELL_MAX_BYTES).len);
        buf_add_cstr(&result->text, "…");
    }
    table_add_text(table, span_given(result->cells[index]) ? buf_str(&result->text) : STR("NULL"));
}

void sql_print_table(struct buf *out, struct str reply, size_t width)
{
    struct result result;
    result_init(&result, reply);
    struct table *table = table_new();
    for (size_t i = 0; i < result.count; i++)
        add_table_column(table, &result, i);
    size_t rows = 0;
    for (; next_row(&result); rows++) {
        for (size_t i = 0; i < result.count; i++)
            add_table_cell(table, &result, i);
    }
    struct buf omitted = BUF_INIT;
    if (result.count > 0)
        table_write(table, width, out, &omitted);
    buf_printf(out, "\n%zu %s\n", rows, rows == 1 ? "row" : "rows");
    if (omitted.len > 0) {
        buf_add_cstr(&omitted, ".");
        buf_add_cstr(out, "Too wide to show, but in --csv and --json:\n");
        terminal_add_wrapped(out, buf_str(&omitted), width);
    }
    buf_release(&omitted);
    table_free(table);
    result_release(&result);
}

void sql_print_csv(struct buf *out, struct str reply)
{
    struct result result;
    result_init(&result, reply);
    struct csv csv = {.out = out};
    for (size_t i = 0; i < result.count; i++)
        csv_add_text(&csv, result.columns[i].name);
    csv_end_row(&csv);
    while (next_row(&result)) {
        for (size_t i = 0; i < result.count; i++) {
            struct str text = cell_text(&result, i);
            double number;
            /* A decimal comes as a string. */
            bool is_numeric =
                result.columns[i].is_number || span_type(result.cells[i]) == SPAN_NUMBER;
            if (is_numeric && str_to_double(text, &number))
                csv_add_number(&csv, text);
            else
                csv_add_text(&csv, text);
        }
        csv_end_row(&csv);
    }
    result_release(&result);
}

void sql_print_json(struct buf *out, struct str reply)
{
    struct result result;
    result_init(&result, reply);
    struct buf row = BUF_INIT;
    size_t rows = 0;
    buf_add_char(out, '[');
    for (; next_row(&result); rows++) {
        buf_clear(&row);
        buf_add_char(&row, '{');
        for (size_t i = 0; i < result.count; i++) {
            buf_add_cstr(&row, i > 0 ? "," : "");
            json_add_string(&row, result.columns[i].name);
            buf_add_char(&row, ':');
            span_add_compact(&row, result.cells[i], SIZE_MAX);
        }
        buf_add_char(&row, '}');
        buf_add_cstr(out, rows > 0 ? ",\n" : "\n");
        terminal_add_json(out, buf_str(&row));
    }
    buf_add_cstr(out, rows > 0 ? "\n]\n" : "]\n");
    buf_release(&row);
    result_release(&result);
}
