#include "held.h"

#include "pages.h"

#include "tma1/base/hash.h"
#include "tma1/store/result.h"
#include "tma1/store/sql.h"
#include "tma1/store/verdict.h"

#include <stdlib.h>

struct reading {
    struct held_rows *held;
    size_t *places; /* in the shape, of the columns that are read */
    size_t count;
    struct span *cells;
};

static bool tells_apart(const struct shape *shape, const struct shape_column *column)
{
    if (column->is_time || column->is_key || str_is(column->name, RECORD_ID_COLUMN))
        return true;
    return !str_starts(shape->name, "tma1_") && str_is(column->type, "string");
}

static struct hash identity_of(struct held_rows *held, const struct span cells[])
{
    const struct shape *shape = held->shape;
    const struct shape_column *id = shape_find(shape, RECORD_ID_COLUMN);
    /* A better source moves a message in time, and it stays the same message. */
    bool is_timeless =
        id && str_is(shape->name, "tma1_messages") && span_raw(cells[id - shape->columns]).len > 0;
    struct hash identity = {0};
    for (size_t i = 0; i < held->telling_count; i++) {
        size_t place = held->telling[i];
        buf_clear(&held->text);
        if (span_type(cells[place]) == SPAN_STRING)
            span_add_text(&held->text, cells[place], SIZE_MAX);
        else if (span_given(cells[place]) && !(is_timeless && shape->columns[place].is_time))
            buf_add_str(&held->text, span_source(cells[place]));
        hash_add(&identity, buf_str(&held->text));
    }
    return identity;
}

static int note_row(void *arg, struct span row, struct error *err)
{
    (void)err;
    struct reading *reading = arg;
    struct held_rows *held = reading->held;
    struct span_cursor cells = span_elements(row);
    for (size_t i = 0; i < reading->count; i++)
        span_next_element(&cells, &reading->cells[reading->places[i]]);
    struct hash identity = identity_of(held, reading->cells);
    struct str key = STR_BYTES_OF(identity);
    int64_t *count = map_get_or_add_in(&held->counts, key, sizeof(*count), &held->arena);
    ++*count;
    return 0;
}

static int read_link(void *link, struct str sql, struct buf *reply, struct error *err)
{
    struct link *store = link;
    struct buf statement = BUF_INIT;
    buf_add_str(&statement, sql);
    int rc = link_run(store, &statement, err);
    buf_add_str(reply, buf_str(&store->reply));
    return rc;
}

/* The store's name for the column's type; absent when it lacks the column. */
static struct span stored_type(struct arena *arena, const struct shape_column *column,
                               struct str description)
{
    struct span cells[2];
    for (struct span_cursor at = result_rows(description); result_next_row(&at, cells, 2);) {
        if (str_equal(span_text(arena, cells[0]), column->name))
            return cells[1];
    }
    return (struct span){0};
}

static void widen(struct shape_column *column, struct span stored)
{
    if (span_is(stored, "String")) {
        column->type = STR("string");
        column->type_name = STR("String");
    } else if (span_is(stored, "Float64") && str_contains(column->type_name, "Int")) {
        column->type = STR("double");
        column->type_name = STR("Float64");
    }
}

static int read_table(struct held_rows *held, struct shape *shape, struct link *store,
                      struct error *err)
{
    struct reading reading = {
        held,
        xcalloc(shape->column_count, sizeof(*reading.places)),
        .cells = xcalloc(shape->column_count, sizeof(*reading.cells)),
    };
    struct buf names = BUF_INIT;
    struct arena arena = {0};
    for (size_t i = 0; i < shape->column_count; i++) {
        struct shape_column *column = &shape->columns[i];
        struct span stored = stored_type(&arena, column, buf_str(&store->reply));
        if (span_given(stored) && tells_apart(shape, column)) {
            buf_printf(&names, "%s%s", names.len > 0 ? ", " : "", column->quoted_name.ptr);
            reading.places[reading.count++] = i;
        }
        widen(column, stored);
        arena_clear(&arena);
    }
    const struct dump_source source = {read_link, store};
    int rc = pages_walk(
        &(struct page_walk){&source, shape, buf_str(&names), .take_row = note_row, &reading}, err);
    arena_release(&arena);
    buf_release(&names);
    free(reading.cells);
    free(reading.places);
    return rc;
}

int held_load(struct held_rows *held, struct shape *shape, struct link *store, struct error *err)
{
    *held = (struct held_rows){shape, xcalloc(shape->column_count, sizeof(*held->telling))};
    for (size_t i = 0; i < shape->column_count; i++) {
        if (tells_apart(shape, &shape->columns[i]))
            held->telling[held->telling_count++] = i;
    }
    if (!store)
        return 0;
    struct buf sql = BUF_INIT;
    SQL_RENDER(&sql, "migrate/tables#describe", SQL_ARG_FRAGMENT("table", shape->quoted_name));
    if (link_run(store, &sql, err) < 0)
        return store->code == CODE_NO_TABLE ? 0 : -1;
    return read_table(held, shape, store, err);
}

bool held_take(struct held_rows *held, const struct span cells[])
{
    if (held->counts.count == 0)
        return false;
    struct hash identity = identity_of(held, cells);
    int64_t *count = map_get(&held->counts, STR_BYTES_OF(identity));
    return count && (*count)-- > 0;
}

void held_release(struct held_rows *held)
{
    free(held->telling);
    map_release(&held->counts, NULL);
    arena_release(&held->arena);
    buf_release(&held->text);
}
