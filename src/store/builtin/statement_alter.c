/* ALTER, DROP and TRUNCATE. */
#include "definition.h"
#include "literal.h"

static int add_column(struct batch *batch, struct catalog_table *table, struct error *err)
{
    lexer_take(&batch->lexer, "COLUMN");
    bool may_exist = lexer_take(&batch->lexer, "IF NOT EXISTS");
    struct catalog_column column;
    struct cell value;
    if (definition_take_column(batch, &column, err) < 0)
        return -1;
    if (may_exist && catalog_find_column(table, str_of(column.name)) >= 0)
        return 0;
    if (column.role == COLUMN_TIME_INDEX)
        return error_set_code(err, FAILURE_ARGUMENT, "the table already has a time index");
    int position = catalog_add_column(batch->catalog, table, &column, err);
    if (position < 0 || literal_default(&column, &batch->arena, &value, err) < 0)
        return -1;
    if (value.kind == CELL_NULL)
        return 0;
    return catalog_fill_column(batch->catalog, table, (size_t)position, &value, err);
}

static int modify_column(struct batch *batch, struct catalog_table *table, struct error *err)
{
    struct str name;
    if (lexer_name(&batch->lexer, &batch->arena, &name, err) < 0)
        return -1;
    int position = catalog_find_column(table, name);
    if (position < 0)
        return error_set_code(err, FAILURE_NO_COLUMN, "Column %s not exists in table %s", name.ptr,
                              table->name);
    struct catalog_column wanted = table->columns[position];
    if (!lexer_take(&batch->lexer, "SET")) {
        if (definition_take_type(batch, &wanted, err) < 0)
            return -1;
        return catalog_widen_column(batch->catalog, table, (size_t)position, wanted.type, err);
    }
    int found = definition_take_index(batch, &wanted.index, err);
    if (found <= 0)
        return found < 0 ? -1 : lexer_fail(&batch->lexer, "a kind of index", err);
    return catalog_index_column(batch->catalog, table, (size_t)position, wanted.index, err);
}

/* What follows SET or UNSET, for a table or else the database. */
static int change_ttl(struct batch *batch, struct catalog_table *table, struct error *err)
{
    int64_t ttl_ms = TTL_INHERITED;
    if (!lexer_take(&batch->lexer, "UNSET 'ttl'")) {
        struct str name, value;
        if (lexer_expect(&batch->lexer, "SET", err) < 0 ||
            definition_take_option(batch, &name, &value, err) < 0)
            return -1;
        if (!str_is(name, "ttl"))
            return error_set_code(err, FAILURE_UNSUPPORTED, "only 'ttl' can be changed, not '%.*s'",
                                  STR_ARG(name));
        if (definition_parse_ttl(value, &ttl_ms, err) < 0)
            return -1;
    }
    return catalog_set_ttl(batch->catalog, table, ttl_ms, err);
}

static int rename_table(struct batch *batch, struct catalog_table *table, struct error *err)
{
    struct str name;
    lexer_take(&batch->lexer, "TO");
    if (lexer_table_name(&batch->lexer, &batch->arena, &name, err) < 0 ||
        lexer_expect_end(&batch->lexer, err) < 0)
        return -1;
    return catalog_rename_table(batch->catalog, table, name, err);
}

static int alter(struct batch *batch, struct catalog_table *table, struct error *err)
{
    struct lexer *lexer = &batch->lexer;
    if (lexer_take(lexer, "ADD"))
        return add_column(batch, table, err);
    if (lexer_take(lexer, "MODIFY COLUMN"))
        return modify_column(batch, table, err);
    if (lexer_at(lexer, "SET") || lexer_at(lexer, "UNSET"))
        return change_ttl(batch, table, err);
    return error_set_code(err, FAILURE_UNSUPPORTED,
                          "ALTER TABLE supports ADD COLUMN, MODIFY COLUMN, RENAME and SET 'ttl'");
}

int statement_alter_table(struct batch *batch, struct error *err)
{
    struct catalog_table *table = statement_take_table(batch, err);
    if (!table)
        return -1;
    if (lexer_take(&batch->lexer, "RENAME"))
        return rename_table(batch, table, err);
    do {
        if (alter(batch, table, err) < 0)
            return -1;
    } while (lexer_take(&batch->lexer, ","));
    return lexer_expect_end(&batch->lexer, err);
}

int statement_alter_database(struct batch *batch, struct error *err)
{
    struct str name;
    if (lexer_name(&batch->lexer, &batch->arena, &name, err) < 0)
        return -1;
    if (!str_is(name, "public"))
        return error_set_code(err, FAILURE_NO_DATABASE, "Database not found: %s", name.ptr);
    return change_ttl(batch, NULL, err) < 0 ? -1 : lexer_expect_end(&batch->lexer, err);
}

int statement_drop_table(struct batch *batch, struct error *err)
{
    bool may_be_missing = lexer_take(&batch->lexer, "IF EXISTS");
    do {
        struct catalog_table *table = statement_take_table(batch, err);
        if (!table && !(may_be_missing && err->code == FAILURE_NO_TABLE))
            return -1;
        if (table && catalog_drop_table(batch->catalog, table, err) < 0)
            return -1;
    } while (lexer_take(&batch->lexer, ","));
    return lexer_expect_end(&batch->lexer, err);
}

int statement_truncate(struct batch *batch, struct error *err)
{
    lexer_take(&batch->lexer, "TABLE");
    struct catalog_table *table = statement_take_table(batch, err);
    if (!table || lexer_expect_end(&batch->lexer, err) < 0)
        return -1;
    return catalog_truncate_table(batch->catalog, table, err);
}
