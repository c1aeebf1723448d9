/* SQLite holds a timestamp as a plain integer, which would compare with a time in any other form
 * silently and wrongly. So a time that a column is compared with becomes an integer in that
 * column's unit. The column is known by its name, among the tables that the statement names. */
#include "dialect.h"

#include "duration.h"
#include "literal.h"

#include "tma1/base/clock.h"

struct instant {
    struct literal base; /* now() or a string */
    int64_t offset_ms;
};

static bool take_string(struct lexer *lexer, struct arena *arena, struct str *text)
{
    if (lexer->kind != TOKEN_STRING)
        return false;
    *text = lexer_unquote(lexer, arena);
    lexer_advance(lexer);
    return true;
}

/* `INTERVAL '1 day'` or `'1 day'::INTERVAL`. Months and years have no fixed length. */
static bool take_interval(struct lexer *lexer, struct arena *arena, int64_t *ms)
{
    bool is_prefixed = lexer_take(lexer, "INTERVAL");
    struct str text;
    return take_string(lexer, arena, &text) && (is_prefixed || lexer_take(lexer, ": : INTERVAL")) &&
           !str_contains(text, "month") && !str_contains(text, "M") &&
           !str_contains(text, "year") && builtin_parse_duration(text, ms);
}

static bool take_instant(struct lexer *lexer, struct arena *arena, struct instant *instant)
{
    static const char *const tighter_operators[] = {"*", "/", "%", "|", ":", NULL};
    *instant = (struct instant){0};
    lexer_take(lexer, "TIMESTAMP");
    if (!literal_take(lexer, arena, &instant->base) ||
        (instant->base.kind != LITERAL_NOW && instant->base.kind != LITERAL_STRING))
        return false;
    lexer_take(lexer, ": : TIMESTAMP");
    while (lexer_at(lexer, "+") || lexer_at(lexer, "-")) {
        int64_t sign = lexer_at(lexer, "+") ? 1 : -1;
        int64_t ms;
        lexer_advance(lexer);
        if (!take_interval(lexer, arena, &ms) ||
            __builtin_add_overflow(instant->offset_ms, sign * ms, &instant->offset_ms))
            return false;
    }
    return !str_is_any(lexer->token, tighter_operators);
}

/* Returns 1 when `column->name` is a timestamp, whose type it sets, else 0 or -1. */
static int find_time_type(struct batch *batch, struct catalog_column *column, struct error *err)
{
    struct str sql = STATEMENT(&batch->arena, "builtin/show#column-types",
                               SQL_ARG_TEXT("column_name", str_of(column->name)));
    sqlite3_stmt *rows = reader_prepare(batch->reader, sql, &batch->deadline, err);
    if (!rows)
        return -1;
    (void)cell_bind(rows, 1, &CELL_OF_TEXT(batch->statement));
    int types = 0;
    int timestamps = 0;
    int rc;
    while ((rc = database_step(rows, err)) > 0) {
        types++;
        if (column_type_from_declaration(database_text(rows, 0).ptr, &column->type,
                                         &column->decimal))
            timestamps += column_type_facts(column->type)->per_second > 0;
    }
    sqlite3_finalize(rows);
    if (rc == 0 && timestamps > 0 && types > 1)
        return error_set_code(
            err, FAILURE_UNSUPPORTED,
            "'%s' differs in type between these tables: compare it with an integer", column->name);
    return rc < 0 ? -1 : timestamps;
}

static int add_instant(struct batch *batch, const struct instant *instant,
                       const struct catalog_column *column, struct buf *out, struct error *err)
{
    struct cell time;
    if (literal_convert(&instant->base, column, &batch->arena, &time, err) < 0)
        return -1;
    int64_t per_second = column_type_facts(column->type)->per_second;
    int64_t offset = instant->offset_ms / MS_PER_SECOND;
    if ((per_second > 1 &&
         __builtin_mul_overflow(instant->offset_ms, per_second / MS_PER_SECOND, &offset)) ||
        __builtin_add_overflow(time.integer, offset, &time.integer))
        return error_set_code(err, FAILURE_ARGUMENT, "the time is out of range for '%s'",
                              column->name);
    buf_printf(out, " %jd ", (intmax_t)time.integer);
    return 0;
}

/* Returns the operator as SQLite is to see it, or NULL. */
static const char *take_comparison(struct lexer *lexer)
{
    static const char *const operators[][2] = {
        {"< =", "<="}, {"> =", ">="}, {"< >", "<>"},          {"! =", "!="},
        {"<", "<"},    {">", ">"},    {"BETWEEN", "between"}, {"NOT BETWEEN", "not between"},
        {"=", "="},
    };
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (lexer_take(lexer, operators[i][0]))
            return operators[i][1];
    }
    return NULL;
}

int dialect_add_time_comparison(struct batch *batch, struct lexer *lexer, struct buf *out,
                                struct error *err)
{
    if (lexer->kind != TOKEN_WORD && lexer->kind != TOKEN_NAME)
        return 0;
    struct lexer ahead = *lexer;
    lexer_advance(&ahead);
    const char *comparison = take_comparison(&ahead);
    struct instant first;
    struct instant second = {0};
    if (!comparison || !take_instant(&ahead, &batch->arena, &first))
        return 0;
    bool is_range = str_ends(str_of(comparison), "between");
    if (is_range && !(lexer_take(&ahead, "AND") && take_instant(&ahead, &batch->arena, &second)))
        return 0;
    if (first.base.kind == LITERAL_STRING && !literal_is_time(first.base.text, &batch->arena))
        return 0;

    struct lexer at_name = *lexer;
    struct str name;
    (void)lexer_name(&at_name, &batch->arena, &name, NULL);
    struct catalog_column column = {.name = name.ptr};
    int found = find_time_type(batch, &column, err);
    if (found <= 0)
        return found;
    buf_printf(out, "%.*s %s", STR_ARG(lexer->token), comparison);
    *lexer = ahead;
    int rc = add_instant(batch, &first, &column, out, err);
    if (rc == 0 && is_range) {
        buf_add_cstr(out, "and");
        rc = add_instant(batch, &second, &column, out, err);
    }
    return rc < 0 ? -1 : 1;
}
