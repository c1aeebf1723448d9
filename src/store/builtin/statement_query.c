/* The statements that read. */
#include "dialect.h"
#include "records.h"
#include "statement.h"

/* EXPLAIN QUERY PLAN gives three numbers before the text of each step. */
#define PLAN_TEXT_COLUMN 3

static int answer(struct batch *batch, struct str sql, int first_column, struct error *err)
{
    sqlite3_stmt *query = reader_prepare(batch->reader, sql, &batch->deadline, err);
    if (!query)
        return -1;
    int rc = builtin_add_records(batch->output, query, first_column, batch->max_rows, err);
    sqlite3_finalize(query);
    return rc;
}

int statement_query(struct batch *batch, struct error *err)
{
    struct str sql;
    if (dialect_translate(batch, lexer_remainder(&batch->lexer), &sql, err) < 0)
        return -1;
    return answer(batch, sql, 0, err);
}

int statement_explain(struct batch *batch, struct error *err)
{
    struct lexer *lexer = &batch->lexer;
    lexer_take(lexer, "ANALYZE");
    lexer_take(lexer, "VERBOSE");
    if (!lexer_at(lexer, "SELECT") && !lexer_at(lexer, "WITH") && !lexer_at(lexer, "("))
        return error_set_code(err, FAILURE_UNSUPPORTED, "only a query can be explained");
    struct str query;
    if (dialect_translate(batch, lexer_remainder(lexer), &query, err) < 0)
        return -1;
    struct str sql =
        STATEMENT(&batch->arena, "builtin/show#explain", SQL_ARG_FRAGMENT("query", query));
    return answer(batch, sql, PLAN_TEXT_COLUMN, err);
}

int statement_show(struct batch *batch, struct error *err)
{
    struct lexer *lexer = &batch->lexer;
    const char *name = "builtin/show#tables";
    if (lexer_take(lexer, "DATABASES"))
        name = "builtin/show#databases";
    else if (!lexer_take(lexer, "TABLES FROM public") && !lexer_take(lexer, "TABLES IN public") &&
             !lexer_take(lexer, "TABLES"))
        return error_set_code(err, FAILURE_UNSUPPORTED, "SHOW supports TABLES and DATABASES");
    struct str pattern = STR("%");
    if (lexer_take(lexer, "LIKE")) {
        if (lexer->kind != TOKEN_STRING)
            return lexer_fail(lexer, "a pattern", err);
        pattern = lexer_unquote(lexer, &batch->arena);
        lexer_advance(lexer);
    }
    if (lexer_expect_end(lexer, err) < 0)
        return -1;
    return answer(batch, STATEMENT(&batch->arena, name, SQL_ARG_TEXT("pattern", pattern)), 0, err);
}

int statement_describe(struct batch *batch, struct error *err)
{
    struct str name;
    lexer_take(&batch->lexer, "TABLE");
    if (lexer_table_name(&batch->lexer, &batch->arena, &name, err) < 0 ||
        lexer_expect_end(&batch->lexer, err) < 0)
        return -1;
    struct str sql =
        STATEMENT(&batch->arena, "builtin/show#describe", SQL_ARG_TEXT("table_name", name));
    sqlite3_stmt *columns = reader_prepare(batch->reader, sql, &batch->deadline, err);
    int found = columns ? database_step(columns, err) : -1;
    sqlite3_finalize(columns);
    if (found <= 0)
        return found < 0 ? -1 : failure_no_table(err, name.ptr);
    return answer(batch, sql, 0, err);
}
