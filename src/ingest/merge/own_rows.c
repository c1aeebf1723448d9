#include "parts.h"

#include "tma1/base/json_writer.h"
#include "tma1/ingest/own_row.h"

#define OWN_ROW_VERSION 1
#define COLUMNS_MAX 32

void own_row_encode(struct buf *body, const char *table, const struct sql_arg columns[],
                    size_t count)
{
    struct writer out = {0};
    write_open(&out, NULL, '{');
    write_int(&out, "version", OWN_ROW_VERSION);
    write_text(&out, "table", str_of(table));
    write_open(&out, "row", '{');
    for (const struct sql_arg *column = columns; column < columns + count; column++) {
        if (column->value.type == SQL_TEXT)
            write_text(&out, column->name, column->value.text);
        else if (column->value.type == SQL_INT)
            write_int(&out, column->name, column->value.number);
        else if (column->value.type == SQL_REAL)
            write_real(&out, column->name, column->value.real);
        else if (column->value.type == SQL_BOOL)
            write_bool(&out, column->name, column->value.number != 0);
    }
    write_close(&out, '}');
    write_close(&out, '}');
    buf_add_str(body, buf_str(&out.text));
    buf_release(&out.text);
}

static struct sql_arg column_of(struct merger *merger, struct span row, const char *name)
{
    struct span value = span_get(row, name);
    if (span_type(value) == SPAN_STRING)
        return SQL_ARG_TEXT(name, span_text(&merger->arena, value));
    if (span_type(value) == SPAN_BOOL)
        return maybe_arg(name, SQL_BOOL, KNOWN(span_is_true(value)));
    struct maybe number = {0};
    number.known = span_int(value, &number.value);
    double real;
    if (!number.known && span_double(value, &real))
        return SQL_ARG_REAL(name, real);
    return maybe_arg(name, SQL_INT, number);
}

static bool is_withheld(struct merger *merger, struct span row, int64_t time_ms)
{
    struct arena *arena = &merger->arena;
    struct span session_id, root, tree;
    SPAN_PICK(row, {"session_id", &session_id}, {"project_root", &root}, {"tree", &tree});
    return gate_withholds_session(merger, span_text(arena, session_id)) ||
           gate_withholds_folder(merger, span_text(arena, root), time_ms) ||
           gate_withholds_folder(merger, span_text(arena, tree), time_ms);
}

bool merger_add_own_row(struct merger *merger, const struct envelope *envelope)
{
    static const char *const filled[] = {"ts", "source_record_id", "host", "user", NULL};
    struct span body, version, name, row;
    (void)span_parse(envelope->body, &body, NULL);
    SPAN_PICK(body, {"version", &version}, {"table", &name}, {"row", &row});
    enum table table = own_table_named(span_raw(name));
    if (span_int_or(version, 0) != OWN_ROW_VERSION || table == TABLE_COUNT)
        return false;
    bool omits_text = merger->gate.omits_text;
    bool is_all_text = table == TABLE_INSIGHTS || span_is(span_get(row, "event_type"), "output");
    if ((omits_text && is_all_text) || is_withheld(merger, row, envelope->time_ms))
        return true;
    struct sql_arg args[COLUMNS_MAX] = {
        SQL_ARG_INT("ts", envelope->time_ms),
        SQL_ARG_TEXT("source_record_id", envelope->id),
        SQL_ARG_TEXT("host", merger->host),
        SQL_ARG_TEXT("user", merger->user),
    };
    size_t count = COUNT_OF(filled) - 1;
    struct str rest = rows_statement(table, "insert"), before, parameter;
    while (count < COLUMNS_MAX && sql_next_parameter(&rest, &before, &parameter)) {
        if (str_is_any(parameter, filled))
            continue;
        struct sql_arg column = column_of(merger, row, arena_copy(&merger->arena, parameter).ptr);
        if (omits_text && column.value.type == SQL_TEXT && !column_is_plain(parameter))
            column.value.text = STR_EMPTY;
        args[count++] = column;
    }
    rows_put(&merger->rows, table, args, count);
    return true;
}
