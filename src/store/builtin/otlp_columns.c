/* Finding a column for each value of a row, and making those that are missing.
 *
 * GreptimeDB gives every attribute a column. SQLite has a limit and ignores case, so an attribute
 * past the limit, or whose name is unusable or differs from a column's only in case, goes into
 * the overflow column instead. The table changes only once the row is known to fit. */
#include "otlp_row.h"

#include "tma1/base/map.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct layout {
    struct otlp_row *row;
    struct catalog_table shape;
    struct catalog_table *table; /* NULL until it is created */
    size_t existing;             /* columns that it has */
    size_t planned;              /* and those that it is to gain */
    size_t attribute_limit;      /* attributes get no column from this position on */
    struct otlp_entry **slots;   /* the value for each position, or NULL */
    struct map planned_slots;    /* by lower-case name */
    Otlp__KeyValue **overflow;
    size_t overflow_count;
    struct otlp_entry overflow_entry;
};

static struct str lower_case(struct otlp_row *row, const char *name)
{
    size_t len = strlen(name);
    char *lower = arena_alloc(&row->arena, len + 1);
    for (size_t i = 0; i < len; i++)
        lower[i] = (char)tolower((unsigned char)name[i]);
    return (struct str){lower, len};
}

/* True when `entry` may have the slot of `column`, which the store takes for the same name. */
static bool may_take(const struct otlp_entry *entry, const struct catalog_column *column,
                     const struct otlp_entry *holder)
{
    if (!entry->attribute)
        return true;
    return (!holder || holder->attribute) && column->role == entry->column.role &&
           strcmp(column->name, entry->column.name) == 0;
}

static struct otlp_entry **plan_slot(struct layout *layout, const struct otlp_entry *entry)
{
    struct str key = lower_case(layout->row, entry->column.name);
    struct otlp_entry **slot = map_get(&layout->planned_slots, key);
    if (slot)
        return may_take(entry, &(*slot)->column, *slot) ? slot : NULL;
    size_t position = layout->existing + layout->planned;
    if (entry->attribute &&
        (position >= layout->attribute_limit || !catalog_name_is_valid(str_of(entry->column.name))))
        return NULL;
    layout->planned++;
    map_put(&layout->planned_slots, key, &layout->slots[position]);
    return &layout->slots[position];
}

static struct otlp_entry **find_slot(struct layout *layout, const struct otlp_entry *entry)
{
    const struct catalog_table *table = layout->table;
    int position = table ? catalog_find_column(table, str_of(entry->column.name)) : -1;
    if (position < 0)
        return plan_slot(layout, entry);
    struct otlp_entry **slot = &layout->slots[position];
    return may_take(entry, &table->columns[position], *slot) ? slot : NULL;
}

static void place(struct layout *layout, struct otlp_entry *entry)
{
    struct otlp_entry **slot = find_slot(layout, entry);
    if (slot) {
        *slot = entry;
        return;
    }
    Otlp__KeyValue *attribute = arena_alloc(&layout->row->arena, sizeof(*attribute));
    otlp__key_value__init(attribute);
    attribute->key = otlp_bytes(str_of(entry->column.name));
    attribute->value = (Otlp__AnyValue *)entry->attribute;
    layout->overflow[layout->overflow_count++] = attribute;
}

/* In a metric's table the overflow is a tag, so that it still tells series apart. */
static void place_overflow(struct layout *layout)
{
    struct otlp_row *row = layout->row;
    bool is_metric = layout->shape.is_metric;
    otlp_add_attributes_json(&row->text,
                             (struct otlp_attributes){layout->overflow, layout->overflow_count});
    layout->overflow_entry = (struct otlp_entry){
        .column.name = OTLP_OVERFLOW_COLUMN,
        .column.type = is_metric ? COLUMN_STRING : COLUMN_JSON,
        .column.role = is_metric ? COLUMN_TAG : COLUMN_FIELD,
        .cell = otlp_row_take_text(row),
    };
    place(layout, &layout->overflow_entry);
}

static void place_all(struct layout *layout)
{
    struct otlp_row *row = layout->row;
    layout->existing = layout->table ? layout->table->column_count : 0;
    layout->planned = 0;
    layout->overflow_count = 0;
    size_t slots_size = (layout->existing + row->entry_count + 1) * sizeof(struct otlp_entry *);
    layout->slots = memset(arena_alloc(&row->arena, slots_size), 0, slots_size);
    layout->overflow = arena_alloc(&row->arena, row->entry_count * sizeof(Otlp__KeyValue *));
    for (size_t i = 0; i < row->entry_count; i++)
        place(layout, &row->entries[i]);
    if (layout->overflow_count > 0)
        place_overflow(layout);
    map_release(&layout->planned_slots, NULL);
}

static enum otlp_outcome convert_all(struct layout *layout)
{
    for (size_t i = 0; i < layout->existing; i++) {
        const struct catalog_column *column = &layout->table->columns[i];
        struct otlp_entry *entry = layout->slots[i];
        if (entry && !otlp_entry_convert(layout->row, entry, column->type))
            return otlp_row_refuse(layout->row, "cannot put a %s into the %s column '%s' of '%s'",
                                   column_type_facts(entry->column.type)->name,
                                   column_type_facts(column->type)->name, column->name,
                                   layout->table->name);
    }
    return OTLP_STORED;
}

static int compare_columns(const void *left, const void *right)
{
    return strcmp(((const struct catalog_column *)left)->name,
                  ((const struct catalog_column *)right)->name);
}

static int create_table(struct layout *layout)
{
    struct otlp_row *row = layout->row;
    struct catalog_column *columns = arena_alloc(&row->arena, layout->planned * sizeof(*columns));
    for (size_t i = 0; i < layout->planned; i++)
        columns[i] = layout->slots[i]->column;
    if (layout->shape.is_metric)
        qsort(columns, layout->planned, sizeof(*columns), compare_columns);
    layout->shape.columns = columns;
    layout->shape.column_count = layout->planned;
    layout->table = catalog_create_table(row->catalog, &layout->shape, row->err);
    return layout->table ? 0 : -1;
}

static int add_columns(struct layout *layout)
{
    struct otlp_row *row = layout->row;
    for (size_t i = 0; i < layout->planned; i++) {
        const struct catalog_column *column = &layout->slots[layout->existing + i]->column;
        if (catalog_add_column(row->catalog, layout->table, column, row->err) < 0)
            return -1;
        row->added_columns++;
    }
    return 0;
}

static int write_cells(struct layout *layout)
{
    struct otlp_row *row = layout->row;
    struct catalog_table *table = layout->table;
    struct cell *cells = arena_alloc(&row->arena, layout->existing * sizeof(*cells));
    for (size_t i = 0; i < layout->existing; i++) {
        const struct otlp_entry *entry = layout->slots[i];
        cells[i] = entry ? entry->cell : (struct cell){0};
        if (cells[i].kind == CELL_REAL && table->columns[i].type == COLUMN_INT64 &&
            catalog_widen_column(row->catalog, table, i, COLUMN_FLOAT64, row->err) < 0)
            return -1;
    }
    return catalog_write_row(row->catalog, table, cells, row->err);
}

static size_t attribute_limit(const struct layout *layout)
{
    size_t limit = layout->shape.is_metric ? OTLP_METRIC_COLUMNS_MAX : OTLP_SPAN_COLUMNS_MAX;
    size_t added = layout->row->added_columns;
    if (!layout->table)
        return limit;
    if (added >= OTLP_ADDED_COLUMNS_MAX)
        return 0;
    size_t affordable = layout->table->column_count + OTLP_ADDED_COLUMNS_MAX - added;
    return affordable < limit ? affordable : limit;
}

static enum otlp_outcome write_row(struct otlp_row *row, struct catalog_table shape)
{
    struct layout layout = {.row = row, .shape = shape};
    layout.table = catalog_find_table(row->catalog, str_of(shape.name), row->err);
    if (!layout.table && row->err->code != FAILURE_NO_TABLE)
        return OTLP_FAILED;
    layout.attribute_limit = attribute_limit(&layout);
    place_all(&layout);
    if (convert_all(&layout) == OTLP_REFUSED)
        return OTLP_REFUSED;
    if (layout.planned > 0) {
        if ((layout.table ? add_columns(&layout) : create_table(&layout)) < 0)
            return OTLP_FAILED;
        layout.attribute_limit = 0;
        place_all(&layout);
    }
    return write_cells(&layout) < 0 ? OTLP_FAILED : OTLP_STORED;
}

enum otlp_outcome otlp_row_write(struct otlp_row *row, struct catalog_table shape)
{
    enum otlp_outcome outcome = write_row(row, shape);
    row->entry_count = 0;
    arena_release(&row->arena);
    return outcome;
}
