#include "column_type.h"

#include <string.h>

#define INTEGER(min, max) SQLITE_INTEGER, (min), (max)
#define TIMESTAMP(per_second) SQLITE_INTEGER, INT64_MIN, INT64_MAX, (per_second)

static const struct column_type_facts types[] = {
    [COLUMN_STRING] = {"String", "string", SQLITE_TEXT},
    [COLUMN_JSON] = {"Json", "json", SQLITE_TEXT},
    [COLUMN_BINARY] = {"Binary", "varbinary", SQLITE_BLOB},
    [COLUMN_BOOLEAN] = {"Boolean", "boolean", INTEGER(0, 1)},
    [COLUMN_INT8] = {"Int8", "tinyint", INTEGER(INT8_MIN, INT8_MAX)},
    [COLUMN_INT16] = {"Int16", "smallint", INTEGER(INT16_MIN, INT16_MAX)},
    [COLUMN_INT32] = {"Int32", "int", INTEGER(INT32_MIN, INT32_MAX)},
    [COLUMN_INT64] = {"Int64", "bigint", INTEGER(INT64_MIN, INT64_MAX)},
    [COLUMN_UINT8] = {"UInt8", "tinyint unsigned", INTEGER(0, UINT8_MAX)},
    [COLUMN_UINT16] = {"UInt16", "smallint unsigned", INTEGER(0, UINT16_MAX)},
    [COLUMN_UINT32] = {"UInt32", "int unsigned", INTEGER(0, UINT32_MAX)},
    [COLUMN_UINT64] = {"UInt64", "bigint unsigned", INTEGER(0, INT64_MAX)},
    [COLUMN_FLOAT32] = {"Float32", "float", SQLITE_FLOAT},
    [COLUMN_FLOAT64] = {"Float64", "double", SQLITE_FLOAT},
    [COLUMN_DECIMAL] = {"Decimal", "decimal", SQLITE_FLOAT},
    [COLUMN_DATE] = {"Date", "date", INTEGER(INT32_MIN, INT32_MAX)},
    [COLUMN_TIMESTAMP_S] = {"TimestampSecond", "timestamp(0)", TIMESTAMP(1)},
    [COLUMN_TIMESTAMP_MS] = {"TimestampMillisecond", "timestamp(3)", TIMESTAMP(1000)},
    [COLUMN_TIMESTAMP_US] = {"TimestampMicrosecond", "timestamp(6)", TIMESTAMP(1000000)},
    [COLUMN_TIMESTAMP_NS] = {"TimestampNanosecond", "timestamp(9)", TIMESTAMP(1000000000)},
};

static const struct {
    const char *spelling;
    enum column_type type;
} aliases[] = {
    {"text", COLUMN_STRING},
    {"varchar", COLUMN_STRING},
    {"char", COLUMN_STRING},
    {"blob", COLUMN_BINARY},
    {"bool", COLUMN_BOOLEAN},
    {"integer", COLUMN_INT32},
    {"integer unsigned", COLUMN_UINT32},
    {"real", COLUMN_FLOAT32},
    {"timestamp", COLUMN_TIMESTAMP_MS},
    {"datetime", COLUMN_TIMESTAMP_US},
};

static const char *const affinities[] = {
    [SQLITE_INTEGER] = "INTEGER",
    [SQLITE_FLOAT] = "REAL",
    [SQLITE_TEXT] = "TEXT",
    [SQLITE_BLOB] = "BLOB",
};

const struct column_type_facts *column_type_facts(enum column_type type)
{
    return &types[type];
}

bool column_type_from_sql(struct str spelling, enum column_type *type)
{
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (str_is(spelling, types[i].sql_name) || str_is_nocase(spelling, types[i].name)) {
            *type = (enum column_type)i;
            return true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (str_is(spelling, aliases[i].spelling)) {
            *type = aliases[i].type;
            return true;
        }
    }
    return false;
}

void column_type_add_name(struct buf *out, enum column_type type, struct decimal_size size)
{
    buf_add_cstr(out, types[type].name);
    if (type == COLUMN_DECIMAL)
        buf_printf(out, "(%d, %d)", size.precision, size.scale);
}

void column_type_add_declaration(struct buf *out, enum column_type type, struct decimal_size size)
{
    buf_printf(out, "%s %s", types[type].name, affinities[types[type].storage]);
    if (type == COLUMN_DECIMAL)
        buf_printf(out, "(%d,%d)", size.precision, size.scale);
}

static int take_number(struct str *rest, char end)
{
    struct str digits;
    int64_t number = 0;
    return str_split(rest, end, &digits) && str_to_int(digits, &number) ? (int)number : 0;
}

bool column_type_from_declaration(const char *declaration, enum column_type *type,
                                  struct decimal_size *size)
{
    struct str rest = str_of(declaration);
    struct str name;
    if (!str_split(&rest, ' ', &name) || rest.len == 0 || !column_type_from_sql(name, type))
        return false;
    *size = (struct decimal_size){0};
    if (str_after(rest, "(", &rest)) {
        size->precision = take_number(&rest, ',');
        size->scale = take_number(&rest, ')');
    }
    return true;
}

int cell_bind(sqlite3_stmt *statement, int parameter, const struct cell *cell)
{
    const char *bytes = cell->bytes.ptr ? cell->bytes.ptr : "";
    switch (cell->kind) {
    case CELL_INT:
        return sqlite3_bind_int64(statement, parameter, cell->integer);
    case CELL_REAL:
        return sqlite3_bind_double(statement, parameter, cell->real);
    case CELL_TEXT:
        return sqlite3_bind_text64(statement, parameter, bytes, cell->bytes.len, SQLITE_STATIC,
                                   SQLITE_UTF8);
    case CELL_BLOB:
        return sqlite3_bind_blob64(statement, parameter, bytes, cell->bytes.len, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, parameter);
    }
}
