#include "definition.h"

#include "duration.h"
#include "literal.h"

/* As many digits as a double holds exactly. */
#define DECIMAL_MAX_DIGITS 15

static int take_size(struct lexer *lexer, int *size, struct error *err)
{
    int64_t number;
    if (!str_to_int(lexer->token, &number) || number > INT32_MAX)
        return lexer_fail(lexer, "a size", err);
    *size = (int)number;
    lexer_advance(lexer);
    return 0;
}

/* `(precision [, scale])`, if that is there. */
static int take_sizes(struct lexer *lexer, struct decimal_size *size, struct error *err)
{
    *size = (struct decimal_size){.precision = -1};
    if (!lexer_take(lexer, "("))
        return 0;
    if (take_size(lexer, &size->precision, err) < 0 ||
        (lexer_take(lexer, ",") && take_size(lexer, &size->scale, err) < 0))
        return -1;
    return lexer_expect(lexer, ")", err);
}

int definition_take_type(struct batch *batch, struct catalog_column *column, struct error *err)
{
    struct lexer *lexer = &batch->lexer;
    struct str spelling;
    struct decimal_size size;
    if (lexer->kind != TOKEN_WORD)
        return lexer_fail(lexer, "a type", err);
    if (lexer_name(lexer, &batch->arena, &spelling, err) < 0 || take_sizes(lexer, &size, err) < 0)
        return -1;
    if (str_is(spelling, "timestamp") && size.precision >= 0)
        spelling = arena_printf(&batch->arena, "timestamp(%d)", size.precision);
    if (lexer_take(lexer, "UNSIGNED"))
        spelling = arena_printf(&batch->arena, "%s unsigned", spelling.ptr);
    if (!column_type_from_sql(spelling, &column->type))
        return error_set_code(err, FAILURE_UNSUPPORTED, "the type '%s' is not supported",
                              spelling.ptr);
    if (column->type != COLUMN_DECIMAL)
        return 0;
    if (size.precision < 1 || size.precision > DECIMAL_MAX_DIGITS || size.scale > size.precision)
        return error_set_code(err, FAILURE_UNSUPPORTED, "a DECIMAL needs a precision of 1 to %d",
                              DECIMAL_MAX_DIGITS);
    column->decimal = size;
    return 0;
}

static int take_option_part(struct batch *batch, struct str *part, struct error *err)
{
    struct lexer *lexer = &batch->lexer;
    if (lexer->kind != TOKEN_STRING && lexer->kind != TOKEN_NUMBER)
        return lexer_name(lexer, &batch->arena, part, err);
    *part = lexer->kind == TOKEN_STRING ? lexer_unquote(lexer, &batch->arena) : lexer->token;
    lexer_advance(lexer);
    return 0;
}

int definition_take_option(struct batch *batch, struct str *name, struct str *value,
                           struct error *err)
{
    if (take_option_part(batch, name, err) < 0 || lexer_expect(&batch->lexer, "=", err) < 0)
        return -1;
    return take_option_part(batch, value, err);
}

/* An inverted index is for a column with few values, which SQLite is better off scanning. The
 * options of an index tune GreptimeDB only. */
int definition_take_index(struct batch *batch, enum column_index *index, struct error *err)
{
    struct lexer *lexer = &batch->lexer;
    if (lexer_take(lexer, "SKIPPING INDEX"))
        *index = INDEX_SKIPPING;
    else if (lexer_take(lexer, "FULLTEXT INDEX"))
        *index = INDEX_FULLTEXT;
    else if (!lexer_take(lexer, "INVERTED INDEX"))
        return 0;
    if (!lexer_take(lexer, "WITH ("))
        return 1;
    do {
        struct str name, value;
        if (definition_take_option(batch, &name, &value, err) < 0)
            return -1;
    } while (lexer_take(lexer, ","));
    return lexer_expect(lexer, ")", err) < 0 ? -1 : 1;
}

static int take_default(struct batch *batch, struct catalog_column *column, struct error *err)
{
    struct lexer *lexer = &batch->lexer;
    struct str text = lexer_remainder(lexer);
    struct literal literal;
    struct cell cell;
    if (!literal_take(lexer, &batch->arena, &literal))
        return lexer_fail(lexer, "a literal or now()", err);
    text.len -= lexer_remainder(lexer).len;
    if (literal.kind != LITERAL_NULL)
        column->default_sql = arena_copy(&batch->arena, str_trim(text)).ptr;
    return literal_convert(&literal, column, &batch->arena, &cell, err);
}

/* Returns 1 when it took an option, 0 when there is none, or -1. */
static int take_column_option(struct batch *batch, struct catalog_column *column, struct error *err)
{
    struct lexer *lexer = &batch->lexer;
    if (lexer_take(lexer, "TIME INDEX"))
        column->role = COLUMN_TIME_INDEX;
    else if (column->role == COLUMN_FIELD && lexer_take(lexer, "PRIMARY KEY"))
        column->role = COLUMN_TAG;
    else if (lexer_take(lexer, "NOT NULL"))
        column->not_null = true;
    else if (lexer_take(lexer, "DEFAULT"))
        return take_default(batch, column, err) < 0 ? -1 : 1;
    else if (lexer_take(lexer, "COMMENT") && lexer->kind == TOKEN_STRING)
        lexer_advance(lexer);
    else if (!lexer_take(lexer, "NULL"))
        return definition_take_index(batch, &column->index, err);
    return 1;
}

int definition_take_column(struct batch *batch, struct catalog_column *column, struct error *err)
{
    struct str name;
    if (lexer_name(&batch->lexer, &batch->arena, &name, err) < 0)
        return -1;
    *column = (struct catalog_column){.name = name.ptr};
    int rc = definition_take_type(batch, column, err) < 0 ? -1 : 1;
    while (rc > 0)
        rc = take_column_option(batch, column, err);
    return rc;
}

int definition_parse_ttl(struct str text, int64_t *ttl_ms, struct error *err)
{
    if (text.len == 0) {
        *ttl_ms = TTL_INHERITED;
        return 0;
    }
    *ttl_ms = 0;
    if (!str_is_nocase(text, "forever") && !builtin_parse_duration(text, ttl_ms))
        return error_set_code(err, FAILURE_ARGUMENT,
                              "the ttl '%.*s' is neither a duration, such as '60d', nor 'forever'",
                              STR_ARG(text));
    if (*ttl_ms == 0)
        *ttl_ms = TTL_FOREVER;
    return 0;
}
