/* The values of a row, and their types. */
#include "otlp_row.h"

#include "tma1/base/hex.h"

#include <stdlib.h>

void otlp_row_release(struct otlp_row *row)
{
    arena_release(&row->arena);
    buf_release(&row->text);
    free(row->entries);
}

struct cell otlp_row_take_text(struct otlp_row *row)
{
    struct str text = arena_copy(&row->arena, buf_str(&row->text));
    buf_clear(&row->text);
    return CELL_OF_TEXT(text);
}

static void add_entry(struct otlp_row *row, struct otlp_entry entry)
{
    row->entries = xgrow(row->entries, &row->entry_capacity, row->entry_count + 1, sizeof(entry));
    row->entries[row->entry_count++] = entry;
}

void otlp_row_add(struct otlp_row *row, struct catalog_column column, struct cell cell)
{
    add_entry(row, (struct otlp_entry){.column = column, .cell = cell});
}

void otlp_row_add_field(struct otlp_row *row, const char *name, enum column_type type,
                        struct cell cell)
{
    otlp_row_add(row, (struct catalog_column){.name = name, .type = type}, cell);
}

void otlp_row_add_string(struct otlp_row *row, const char *name, struct str text)
{
    otlp_row_add_field(row, name, COLUMN_STRING, CELL_OF_TEXT(text));
}

void otlp_row_add_id(struct otlp_row *row, const char *name, ProtobufCBinaryData id)
{
    hex_add(&row->text, otlp_str(id));
    otlp_row_add_field(row, name, COLUMN_STRING, otlp_row_take_text(row));
}

void otlp_row_add_tag(struct otlp_row *row, const char *name, struct cell cell)
{
    struct catalog_column column = {.name = name, .type = COLUMN_STRING, .role = COLUMN_TAG};
    otlp_row_add(row, column, cell);
}

void otlp_row_add_time(struct otlp_row *row, const char *name, enum column_type type, int64_t time)
{
    struct catalog_column column = {
        .name = name, .type = type, .role = COLUMN_TIME_INDEX, .not_null = true};
    otlp_row_add(row, column, CELL_OF_INT(time));
}

static struct cell text_cell(struct otlp_row *row, const Otlp__AnyValue *value)
{
    if (value->value_case == OTLP__ANY_VALUE__VALUE_STRING_VALUE)
        return CELL_OF_TEXT(otlp_str(value->string_value));
    otlp_add_value_text(&row->text, value);
    return otlp_row_take_text(row);
}

static enum column_type typed_cell(struct otlp_row *row, const Otlp__AnyValue *value,
                                   struct cell *cell)
{
    switch (value->value_case) {
    case OTLP__ANY_VALUE__VALUE_BOOL_VALUE:
        *cell = CELL_OF_INT(value->bool_value != 0);
        return COLUMN_BOOLEAN;
    case OTLP__ANY_VALUE__VALUE_INT_VALUE:
        *cell = CELL_OF_INT(value->int_value);
        return COLUMN_INT64;
    case OTLP__ANY_VALUE__VALUE_DOUBLE_VALUE:
        *cell = CELL_OF_REAL(value->double_value);
        return COLUMN_FLOAT64;
    case OTLP__ANY_VALUE__VALUE_BYTES_VALUE:
        *cell = CELL_OF_BLOB(otlp_str(value->bytes_value));
        return COLUMN_BINARY;
    case OTLP__ANY_VALUE__VALUE_STRING_VALUE:
        *cell = text_cell(row, value);
        return COLUMN_STRING;
    default:
        *cell = text_cell(row, value);
        return COLUMN_JSON;
    }
}

void otlp_row_add_attribute(struct otlp_row *row, const char *name, enum column_role role,
                            const Otlp__AnyValue *value)
{
    if (otlp_value_kind(value) == OTLP__ANY_VALUE__VALUE__NOT_SET)
        return;
    struct otlp_entry entry = {
        .column = {.name = name, .type = COLUMN_STRING, .role = role},
        .attribute = value,
    };
    if (role == COLUMN_TAG)
        entry.cell = text_cell(row, value);
    else
        entry.column.type = typed_cell(row, value, &entry.cell);
    add_entry(row, entry);
}

enum otlp_outcome otlp_row_refuse(struct otlp_row *row, const char *format, ...)
{
    if (row->refusal.message[0] != '\0')
        return OTLP_REFUSED;
    struct buf reason = BUF_INIT;
    va_list arguments;
    va_start(arguments, format);
    buf_vprintf(&reason, format, arguments);
    va_end(arguments);
    error_set(&row->refusal, "%s", buf_cstr(&reason));
    buf_release(&reason);
    return OTLP_REFUSED;
}

int otlp_row_count(struct otlp_row *row, enum otlp_outcome outcome)
{
    if (outcome == OTLP_REFUSED)
        row->refused++;
    return outcome == OTLP_FAILED ? -1 : 0;
}

static bool parse_text(struct str text, enum column_type type, struct cell *cell)
{
    switch (type) {
    case COLUMN_INT64:
        *cell = CELL_OF_INT(0);
        return str_to_int(text, &cell->integer);
    case COLUMN_FLOAT64:
        *cell = CELL_OF_REAL(0);
        return str_to_double(text, &cell->real);
    case COLUMN_BOOLEAN:
        *cell = CELL_OF_INT(str_is(text, "true"));
        return cell->integer || str_is(text, "false");
    default:
        return false;
    }
}

bool otlp_entry_convert(struct otlp_row *row, struct otlp_entry *entry, enum column_type type)
{
    enum column_type from = entry->column.type;
    if (from == type || entry->cell.kind == CELL_NULL)
        return true;
    if (!entry->attribute)
        return false;
    if (from == COLUMN_FLOAT64 && type == COLUMN_INT64)
        return true;
    bool is_scalar = from == COLUMN_INT64 || from == COLUMN_FLOAT64 || from == COLUMN_BOOLEAN;
    if (from == COLUMN_INT64 && type == COLUMN_FLOAT64)
        entry->cell = CELL_OF_REAL((double)entry->cell.integer);
    else if (is_scalar && type == COLUMN_STRING)
        entry->cell = text_cell(row, entry->attribute);
    else if (from != COLUMN_STRING || !parse_text(entry->cell.bytes, type, &entry->cell))
        return false;
    entry->column.type = type;
    return true;
}
