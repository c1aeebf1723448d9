/* CREATE TABLE, CREATE INDEX and CREATE DATABASE. */
#include "definition.h"
#include "dialect.h"

struct draft {
    struct catalog_table table;
    struct catalog_column *columns; /* room for CATALOG_MAX_COLUMNS */
    bool appends;
};

/* The names in `PRIMARY KEY (a, b)` or `TIME INDEX (ts)`, after the opening bracket. */
static int take_roles(struct batch *batch, struct draft *draft, enum column_role role,
                      struct error *err)
{
    do {
        struct str name;
        if (lexer_name(&batch->lexer, &batch->arena, &name, err) < 0)
            return -1;
        size_t i = 0;
        while (i < draft->table.column_count && !str_is_nocase(name, draft->columns[i].name))
            i++;
        if (i == draft->table.column_count)
            return error_set_code(err, FAILURE_ARGUMENT, "Cannot find column by name: %s",
                                  name.ptr);
        if (draft->columns[i].role != COLUMN_FIELD && draft->columns[i].role != role)
            return error_set_code(err, FAILURE_ARGUMENT, "the time index cannot be in the key");
        draft->columns[i].role = role;
    } while (lexer_take(&batch->lexer, ","));
    return lexer_expect(&batch->lexer, ")", err);
}

static int take_element(struct batch *batch, struct draft *draft, struct error *err)
{
    if (lexer_take(&batch->lexer, "PRIMARY KEY ("))
        return take_roles(batch, draft, COLUMN_TAG, err);
    if (lexer_take(&batch->lexer, "TIME INDEX ("))
        return take_roles(batch, draft, COLUMN_TIME_INDEX, err);
    if (draft->table.column_count == CATALOG_MAX_COLUMNS)
        return error_set_code(err, FAILURE_ARGUMENT, "a table may have at most %d columns",
                              CATALOG_MAX_COLUMNS);
    return definition_take_column(batch, &draft->columns[draft->table.column_count++], err);
}

static int take_table_option(struct batch *batch, struct draft *draft, struct error *err)
{
    struct str name, value;
    if (definition_take_option(batch, &name, &value, err) < 0)
        return -1;
    if (str_is(name, "ttl"))
        return definition_parse_ttl(value, &draft->table.ttl_ms, err);
    if (str_is(name, "append_mode") && (str_is(value, "true") || str_is(value, "false")))
        draft->appends = str_is(value, "true");
    else if (str_is(name, "merge_mode") && str_is(value, "last_row"))
        draft->table.merge = MERGE_LAST_ROW;
    else if (str_is(name, "merge_mode") && str_is(value, "last_non_null"))
        draft->table.merge = MERGE_LAST_NON_NULL;
    else if (!str_is(name, "table_data_model") && !str_is(name, "comment") &&
             !str_starts(name, "compaction."))
        return error_set_code(err, FAILURE_ARGUMENT, "unknown table option '%.*s' = '%.*s'",
                              STR_ARG(name), STR_ARG(value));
    return 0;
}

/* Items with commas between them, and the closing bracket. */
static int take_list(struct batch *batch, struct draft *draft,
                     int (*take)(struct batch *, struct draft *, struct error *), struct error *err)
{
    do {
        if (take(batch, draft, err) < 0)
            return -1;
    } while (lexer_take(&batch->lexer, ",") && !lexer_at(&batch->lexer, ")"));
    return lexer_expect(&batch->lexer, ")", err);
}

static int finish_draft(struct draft *draft, struct error *err)
{
    size_t time_indexes = 0;
    bool are_timestamps = true;
    for (size_t i = 0; i < draft->table.column_count; i++) {
        if (draft->columns[i].role != COLUMN_TIME_INDEX)
            continue;
        time_indexes++;
        are_timestamps &= column_type_facts(draft->columns[i].type)->per_second > 0;
    }
    if (time_indexes != 1 || !are_timestamps)
        return error_set_code(err, FAILURE_ARGUMENT, "a table needs one TIME INDEX, a TIMESTAMP");
    if (draft->appends && draft->table.merge == MERGE_LAST_NON_NULL)
        return error_set_code(err, FAILURE_ARGUMENT, "a table in append mode cannot merge rows");
    if (draft->appends)
        draft->table.merge = MERGE_APPEND;
    draft->table.columns = draft->columns;
    return 0;
}

int statement_create_table(struct batch *batch, struct error *err)
{
    struct lexer *lexer = &batch->lexer;
    bool may_exist = lexer_take(lexer, "IF NOT EXISTS");
    struct str name;
    struct draft draft = {
        .columns = arena_alloc(&batch->arena, CATALOG_MAX_COLUMNS * sizeof(*draft.columns)),
    };
    if (lexer_table_name(lexer, &batch->arena, &name, err) < 0 ||
        lexer_expect(lexer, "(", err) < 0 || take_list(batch, &draft, take_element, err) < 0)
        return -1;
    if (!lexer_take(lexer, "ENGINE = mito"))
        draft.table.is_metric = lexer_take(lexer, "ENGINE = metric");
    if (lexer_take(lexer, "WITH (") && take_list(batch, &draft, take_table_option, err) < 0)
        return -1;
    if (lexer_expect_end(lexer, err) < 0 || finish_draft(&draft, err) < 0)
        return -1;
    draft.table.name = name.ptr;
    if (catalog_create_table(batch->catalog, &draft.table, err))
        return 0;
    return may_exist && err->code == FAILURE_TABLE_EXISTS ? 0 : -1;
}

/* GreptimeDB has no such statement. What follows the table's name is as in SQLite. */
int statement_create_index(struct batch *batch, struct error *err)
{
    struct str name, definition;
    if (lexer_name(&batch->lexer, &batch->arena, &name, err) < 0 ||
        lexer_expect(&batch->lexer, "ON", err) < 0)
        return -1;
    const struct catalog_table *table = statement_take_table(batch, err);
    if (!table || lexer_expect(&batch->lexer, "(", err) < 0 ||
        dialect_translate(batch, lexer_remainder(&batch->lexer), &definition, err) < 0)
        return -1;
    struct str index = arena_printf(&batch->arena, "_tma1_named.%s.%s", table->name, name.ptr);
    struct str sql = STATEMENT(&batch->arena, "builtin/index#create-named",
                               SQL_ARG_NAME(&batch->arena, "index", index.ptr),
                               SQL_ARG_NAME(&batch->arena, "table", table->name),
                               SQL_ARG_FRAGMENT("definition", definition));
    sqlite3_stmt *create = database_prepare(catalog_db(batch->catalog), sql, err);
    int rc = create ? database_step(create, err) : -1;
    sqlite3_finalize(create);
    return rc;
}

int statement_create_database(struct batch *batch, struct error *err)
{
    bool may_exist = lexer_take(&batch->lexer, "IF NOT EXISTS");
    struct str name;
    if (lexer_name(&batch->lexer, &batch->arena, &name, err) < 0)
        return -1;
    if (!str_is(name, "public"))
        return error_set_code(err, FAILURE_UNSUPPORTED,
                              "the built-in store has one database, 'public'");
    return may_exist ? 0 : error_set_code(err, FAILURE_ARGUMENT, "Schema public already exists");
}
