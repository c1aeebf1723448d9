#include "statement.h"

#include "tma1/base/text.h"

#define QUOTED_BYTES 80

struct statement_kind {
    const char *keywords;
    enum {
        ACCESS_QUERY, /* reads, and its keywords are part of the query */
        ACCESS_READ,
        ACCESS_WRITE,
        ACCESS_FILE, /* writes outside a transaction */
    } access;
    int (*run)(struct batch *batch, struct error *err); /* NULL when it is not supported */
};

static const struct statement_kind kinds[] = {
    {"INSERT", ACCESS_WRITE, statement_insert},
    {"SELECT", ACCESS_QUERY, statement_query},
    {"WITH", ACCESS_QUERY, statement_query},
    {"VALUES", ACCESS_QUERY, statement_query},
    {"(", ACCESS_QUERY, statement_query},
    {"EXPLAIN", ACCESS_READ, statement_explain},
    {"SHOW", ACCESS_READ, statement_show},
    {"DESC", ACCESS_READ, statement_describe},
    {"DESCRIBE", ACCESS_READ, statement_describe},
    {"DELETE", ACCESS_WRITE, statement_delete},
    {"ERASE", ACCESS_WRITE, statement_erase},
    {"VACUUM", ACCESS_FILE, statement_vacuum},
    {"CREATE TABLE", ACCESS_WRITE, statement_create_table},
    {"CREATE INDEX IF NOT EXISTS", ACCESS_WRITE, statement_create_index},
    {"CREATE DATABASE", ACCESS_WRITE, statement_create_database},
    {"ALTER TABLE", ACCESS_WRITE, statement_alter_table},
    {"ALTER DATABASE", ACCESS_WRITE, statement_alter_database},
    {"DROP TABLE", ACCESS_WRITE, statement_drop_table},
    {"TRUNCATE", ACCESS_WRITE, statement_truncate},
    {"CREATE", ACCESS_WRITE, NULL},
    {"ALTER", ACCESS_WRITE, NULL},
    {"DROP", ACCESS_WRITE, NULL},
    {"ADMIN", ACCESS_WRITE, NULL},
    {"COPY", ACCESS_WRITE, NULL},
    {"SET", ACCESS_WRITE, NULL},
    {"USE", ACCESS_WRITE, NULL},
};

static const struct statement_kind *kind_at(const struct lexer *lexer)
{
    static const struct statement_kind unknown = {"", ACCESS_READ, NULL};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (lexer_at(lexer, kinds[i].keywords))
            return &kinds[i];
    }
    return &unknown;
}

/* Moves to the start of a statement. Returns false when none is left. */
static bool find_statement(struct lexer *lexer)
{
    while (lexer_at_mark(lexer, ';'))
        lexer_advance(lexer);
    return lexer->kind != TOKEN_END;
}

/* Moves to the end of the statement, and checks that its quotes and brackets close. */
static int pass_statement(struct lexer *lexer, struct error *err)
{
    size_t depth = 0;
    for (; lexer->kind != TOKEN_END && !lexer_at_mark(lexer, ';');
         lexer_advance_past_values(lexer)) {
        if (lexer->kind == TOKEN_UNCLOSED)
            return lexer_fail(lexer, "a quotation or comment that ends", err);
        if (lexer_at_mark(lexer, ')') && depth-- == 0)
            return lexer_expect_end(lexer, err);
        depth += lexer_at_mark(lexer, '(');
    }
    return depth == 0 ? 0 : lexer_fail(lexer, ")", err);
}

bool batch_writes(struct str sql)
{
    struct lexer lexer = lexer_start(sql);
    while (find_statement(&lexer)) {
        if (kind_at(&lexer)->access >= ACCESS_WRITE)
            return true;
        if (pass_statement(&lexer, NULL) < 0)
            break;
    }
    return false;
}

static int refuse(struct lexer lexer, struct error *err)
{
    struct str first = text_cut(lexer.token, QUOTED_BYTES);
    lexer_advance(&lexer);
    struct str second = lexer.kind == TOKEN_WORD ? text_cut(lexer.token, QUOTED_BYTES) : STR_EMPTY;
    return error_set_code(err, FAILURE_UNSUPPORTED, "SQL statement is not supported: %.*s%s%.*s",
                          STR_ARG(first), second.len > 0 ? " " : "", STR_ARG(second));
}

/* Finds what would stop any statement before the first runs, and where the last one starts. */
static int check_batch(struct str sql, const char **last, struct error *err)
{
    struct lexer lexer = lexer_start(sql);
    if (!find_statement(&lexer))
        return error_set_code(err, FAILURE_ARGUMENT, "Invalid SQL, error: empty statements");
    do {
        if (!kind_at(&lexer)->run)
            return refuse(lexer, err);
        const char *start = lexer.token.ptr;
        if (pass_statement(&lexer, err) < 0)
            return -1;
        *last = lexer.kind == TOKEN_END ? start : NULL;
    } while (find_statement(&lexer));
    return 0;
}

static int run_writing(struct batch *batch, const struct statement_kind *kind, struct error *err)
{
    if (!batch->catalog)
        return error_set_code(err, FAILURE_NOT_PERMITTED, "this request may only read");
    if (catalog_begin(batch->catalog, err) < 0)
        return -1;
    batch->affected_rows = 0;
    deadline_watch(catalog_db(batch->catalog), &batch->deadline);
    int rc = kind->run(batch, err);
    deadline_watch(catalog_db(batch->catalog), NULL);
    if (catalog_end(batch->catalog, rc, err) < 0)
        return -1;
    buf_add_cstr(batch->output, "{\"affectedrows\":");
    buf_add_int(batch->output, batch->affected_rows);
    buf_add_char(batch->output, '}');
    return 0;
}

static int run_statement(struct batch *batch, struct str sql, struct error *err)
{
    if (deadline_passed(&batch->deadline))
        return error_set_code(err, FAILURE_INTERRUPTED, "the request ran out of time");
    batch->statement = sql;
    batch->lexer = lexer_start(sql);
    const struct statement_kind *kind = kind_at(&batch->lexer);
    if (kind->access != ACCESS_QUERY)
        lexer_take(&batch->lexer, kind->keywords);
    int rc = kind->access == ACCESS_WRITE ? run_writing(batch, kind, err) : kind->run(batch, err);
    arena_release(&batch->arena);
    return rc;
}

int batch_run(struct batch *batch, struct str sql, struct error *err)
{
    const char *last = NULL;
    if (check_batch(sql, &last, err) < 0)
        return -1;
    struct lexer lexer = lexer_start(sql);
    for (size_t count = 0; find_statement(&lexer); count++) {
        struct str statement = lexer_remainder(&lexer);
        if (statement.ptr == last)
            lexer = lexer_start(str_skip(statement, statement.len));
        else
            (void)pass_statement(&lexer, NULL);
        statement.len -= lexer_remainder(&lexer).len;
        if (count > 0)
            buf_add_char(batch->output, ',');
        if (run_statement(batch, statement, err) < 0)
            return -1;
    }
    return 0;
}

struct catalog_table *statement_take_table(struct batch *batch, struct error *err)
{
    struct str name;
    if (lexer_table_name(&batch->lexer, &batch->arena, &name, err) < 0)
        return NULL;
    return catalog_find_table(batch->catalog, name, err);
}
