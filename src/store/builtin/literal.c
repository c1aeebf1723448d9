#include "literal.h"

#include "tma1/base/clock.h"
#include "tma1/base/json.h"
#include "tma1/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define QUOTED_BYTES 200
#define NS_PER_SECOND INT64_C(1000000000)

static bool decode_hex(struct str digits, struct arena *arena, struct str *bytes)
{
    char *decoded = arena_alloc(arena, digits.len / 2 + 1);
    for (size_t i = 0; i + 1 < digits.len; i += 2) {
        const char pair[] = {digits.ptr[i], digits.ptr[i + 1], '\0'};
        if (!isxdigit((unsigned char)pair[0]) || !isxdigit((unsigned char)pair[1]))
            return false;
        decoded[i / 2] = (char)strtoul(pair, NULL, 16);
    }
    *bytes = (struct str){decoded, digits.len / 2};
    return digits.len % 2 == 0;
}

static bool take_word(struct lexer *lexer, struct literal *literal)
{
    if (str_is(lexer->token, "NULL")) { /* most words are this, so it has a short way */
        lexer_advance(lexer);
        *literal = (struct literal){LITERAL_NULL, STR_EMPTY};
        return true;
    }
    if (lexer_take(lexer, "NULL"))
        *literal = (struct literal){LITERAL_NULL, STR_EMPTY};
    else if (lexer_take(lexer, "TRUE"))
        *literal = (struct literal){LITERAL_BOOL, STR("1")};
    else if (lexer_take(lexer, "FALSE"))
        *literal = (struct literal){LITERAL_BOOL, STR("0")};
    else if (lexer_take(lexer, "NOW ( )") || lexer_take(lexer, "CURRENT_TIMESTAMP ( )") ||
             lexer_take(lexer, "CURRENT_TIMESTAMP"))
        *literal = (struct literal){LITERAL_NOW, STR("now()")};
    else
        return false;
    return true;
}

static bool take_negative(struct lexer *lexer, struct arena *arena, struct literal *literal)
{
    struct lexer ahead = *lexer;
    if (!lexer_take(&ahead, "-") || ahead.kind != TOKEN_NUMBER)
        return false;
    *literal = (struct literal){LITERAL_NUMBER, arena_printf(arena, "-%.*s", STR_ARG(ahead.token))};
    lexer_advance(&ahead);
    *lexer = ahead;
    return true;
}

bool literal_take(struct lexer *lexer, struct arena *arena, struct literal *literal)
{
    switch (lexer->kind) {
    case TOKEN_STRING:
        *literal = (struct literal){LITERAL_STRING, lexer_unquote(lexer, arena)};
        break;
    case TOKEN_NUMBER:
        *literal = (struct literal){LITERAL_NUMBER, lexer->token};
        break;
    case TOKEN_BLOB:
        literal->kind = LITERAL_BLOB;
        if (!decode_hex((struct str){lexer->token.ptr + 2, lexer->token.len - 3}, arena,
                        &literal->text))
            return false;
        break;
    case TOKEN_WORD:
        return take_word(lexer, literal);
    default:
        return take_negative(lexer, arena, literal);
    }
    lexer_advance(lexer);
    return true;
}

struct literal literal_from_result(sqlite3_stmt *statement, int column, struct arena *arena)
{
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_NULL)
        return (struct literal){LITERAL_NULL, STR_EMPTY};
    if (type == SQLITE_FLOAT) {
        double number = sqlite3_column_double(statement, column);
        return (struct literal){LITERAL_NUMBER, arena_printf(arena, "%.17g", number)};
    }
    struct literal literal = {LITERAL_NUMBER, {sqlite3_column_blob(statement, column), 0}};
    literal.text.len = (size_t)sqlite3_column_bytes(statement, column);
    if (type != SQLITE_INTEGER)
        literal.kind = type == SQLITE_TEXT ? LITERAL_STRING : LITERAL_BLOB;
    return literal;
}

/* The nanoseconds after the point in an RFC 3339 time. */
static int64_t fraction_ns(struct str text)
{
    int64_t ns = 0;
    if (!str_after(text, ".", &text))
        return 0;
    for (int64_t unit = NS_PER_SECOND / 10; text.len > 0 && isdigit((unsigned char)text.ptr[0]);
         unit /= 10) {
        ns += unit * (text.ptr[0] - '0');
        text = str_skip(text, 1);
    }
    return ns;
}

/* Reads a time or a date. */
static bool parse_instant(struct str text, struct arena *arena, int64_t *ms)
{
    return clock_parse(text, ms) ||
           clock_parse(arena_printf(arena, "%.*sT00:00:00", STR_ARG(str_head(text, 40))), ms);
}

bool literal_is_time(struct str text, struct arena *arena)
{
    int64_t ms;
    return parse_instant(text, arena, &ms);
}

static int64_t floor_divide(int64_t number, int64_t divisor)
{
    return number / divisor - (number % divisor < 0);
}

static bool convert_instant(const struct literal *literal, int64_t per_second, struct arena *arena,
                            struct cell *cell)
{
    int64_t ms = clock_now_ms();
    int64_t ns = ms % MS_PER_SECOND * NS_PER_MS;
    if (literal->kind == LITERAL_STRING) {
        if (!parse_instant(literal->text, arena, &ms))
            return false;
        ns = fraction_ns(literal->text);
    }
    cell->kind = CELL_INT;
    return !__builtin_mul_overflow(floor_divide(ms, MS_PER_SECOND), per_second, &cell->integer) &&
           !__builtin_add_overflow(cell->integer, ns / (NS_PER_SECOND / per_second),
                                   &cell->integer);
}

static bool convert_large_unsigned(struct str digits, struct arena *arena, struct cell *cell)
{
    const char *text = arena_copy(arena, digits).ptr;
    char *end;
    errno = 0;
    uintmax_t number = strtoumax(text, &end, 10);
    *cell = CELL_OF_BLOB(arena_printf(arena, "%020ju", number));
    return text[0] != '-' && *end == '\0' && errno == 0;
}

static bool convert_integer(const struct literal *literal, enum column_type type,
                            struct arena *arena, struct cell *cell)
{
    const struct column_type_facts *facts = column_type_facts(type);
    int64_t number;
    if (facts->per_second && (literal->kind == LITERAL_STRING || literal->kind == LITERAL_NOW))
        return convert_instant(literal, facts->per_second, arena, cell);
    if (type == COLUMN_DATE && literal->kind == LITERAL_STRING &&
        parse_instant(literal->text, arena, &number)) {
        *cell = CELL_OF_INT(floor_divide(number, MS_PER_DAY));
        return true;
    }
    if (literal->kind != LITERAL_NUMBER &&
        !(literal->kind == LITERAL_BOOL && type == COLUMN_BOOLEAN))
        return false;
    if (!str_to_int(literal->text, &number))
        return type == COLUMN_UINT64 && convert_large_unsigned(literal->text, arena, cell);
    *cell = CELL_OF_INT(number);
    return number >= facts->min && number <= facts->max;
}

static bool convert_real(const struct literal *literal, const struct catalog_column *column,
                         struct cell *cell)
{
    double number;
    if (literal->kind != LITERAL_NUMBER || !str_to_double(literal->text, &number))
        return false;
    if (column->type == COLUMN_FLOAT32) {
        if (fabs(number) > FLT_MAX)
            return false;
        number = (float)number;
    }
    if (column->type == COLUMN_DECIMAL) {
        double unit = pow(10, column->decimal.scale);
        double units = round(number * unit);
        if (fabs(units) >= pow(10, column->decimal.precision))
            return false;
        number = units / unit;
    }
    *cell = CELL_OF_REAL(number);
    return true;
}

static bool convert_json(struct str text, struct arena *arena, struct cell *cell)
{
    struct span value;
    if (span_parse(text, &value, NULL) < 0)
        return false;
    struct buf compact = BUF_INIT;
    span_add_compact(&compact, value, SIZE_MAX);
    *cell = CELL_OF_TEXT(arena_copy(arena, buf_str(&compact)));
    buf_release(&compact);
    return true;
}

static bool convert(const struct literal *literal, const struct catalog_column *column,
                    struct arena *arena, struct cell *cell)
{
    switch (column_type_facts(column->type)->storage) {
    case SQLITE_INTEGER:
        return convert_integer(literal, column->type, arena, cell);
    case SQLITE_FLOAT:
        return convert_real(literal, column, cell);
    case SQLITE_BLOB:
        *cell = CELL_OF_BLOB(literal->text);
        return literal->kind == LITERAL_BLOB || literal->kind == LITERAL_STRING;
    default:
        *cell = CELL_OF_TEXT(literal->text);
        return literal->kind == LITERAL_STRING &&
               (column->type != COLUMN_JSON || convert_json(literal->text, arena, cell));
    }
}

int literal_convert(const struct literal *literal, const struct catalog_column *column,
                    struct arena *arena, struct cell *cell, struct error *err)
{
    static const char *const kinds[] = {
        [LITERAL_BOOL] = "Boolean", [LITERAL_NUMBER] = "number", [LITERAL_STRING] = "string",
        [LITERAL_BLOB] = "bytes",   [LITERAL_NOW] = "time",
    };
    *cell = (struct cell){0};
    if (literal->kind == LITERAL_NULL && column->not_null)
        return error_set_code(err, FAILURE_ARGUMENT, "column '%s' needs a value", column->name);
    if (literal->kind == LITERAL_NULL || convert(literal, column, arena, cell))
        return 0;
    return error_set_code(err, FAILURE_ARGUMENT, "column '%s' of type %s cannot take the %s '%.*s'",
                          column->name, column_type_facts(column->type)->name, kinds[literal->kind],
                          STR_ARG(text_cut(literal->text, QUOTED_BYTES)));
}

int literal_default(const struct catalog_column *column, struct arena *arena, struct cell *cell,
                    struct error *err)
{
    struct literal literal = {LITERAL_NULL, STR_EMPTY};
    struct lexer lexer = lexer_start(str_of(column->default_sql));
    literal_take(&lexer, arena, &literal);
    return literal_convert(&literal, column, arena, cell, err);
}
