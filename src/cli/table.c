#include "tma1/cli/table.h"

#include "tma1/base/arena.h"
#include "tma1/base/number.h"
#include "tma1/cli/terminal.h"

#include <assert.h>
#include <stdlib.h>

#define GAP 2
#define SHORTEST_CUT 5

enum form {
    FORM_FULL,
    FORM_COMPACT,
    FORM_COUNT
};

struct cell {
    struct str forms[FORM_COUNT];
    bool under_rule;
};

struct column {
    struct table_column given;
    size_t widest[FORM_COUNT];
    size_t width;
    bool omitted;
};

struct table {
    struct column *columns;
    size_t column_count;
    size_t column_capacity;
    struct cell *cells; /* row after row, the headings first */
    size_t cell_count;
    size_t cell_capacity;
    bool rule_pending;
    enum form form;
    struct buf scratch;
    struct arena texts;
};

struct table *table_new(void)
{
    return xcalloc(1, sizeof(struct table));
}

void table_free(struct table *table)
{
    free(table->columns);
    free(table->cells);
    buf_release(&table->scratch);
    arena_release(&table->texts);
    free(table);
}

static void add_cell(struct table *table, struct str full, struct str compact)
{
    assert(table->column_count > 0);
    struct cell cell = {{full, compact}, table->rule_pending};
    table->rule_pending = false;
    struct column *column = &table->columns[table->cell_count % table->column_count];
    for (enum form form = 0; form < FORM_COUNT; form++) {
        size_t width = terminal_width(cell.forms[form]);
        if (width > column->widest[form])
            column->widest[form] = width;
    }
    table->cells = xgrow(table->cells, &table->cell_capacity, table->cell_count + 1, sizeof(cell));
    table->cells[table->cell_count++] = cell;
}

void table_add_column(struct table *table, struct table_column column)
{
    assert(table->cell_count == table->column_count);
    table->columns = xgrow(table->columns, &table->column_capacity, table->column_count + 1,
                           sizeof(table->columns[0]));
    table->columns[table->column_count++] = (struct column){.given = column};
    struct str heading = str_of(column.heading);
    add_cell(table, heading, str_or(str_of(column.compact_heading), heading));
}

static struct str keep_scratch(struct table *table)
{
    struct str text = arena_copy(&table->texts, buf_str(&table->scratch));
    buf_clear(&table->scratch);
    return text;
}

void table_add_text(struct table *table, struct str text)
{
    terminal_add_text(&table->scratch, text);
    struct str safe = keep_scratch(table);
    add_cell(table, safe, safe);
}

void table_add_count(struct table *table, int64_t count)
{
    number_add_grouped(&table->scratch, count);
    struct str full = keep_scratch(table);
    number_add_compact(&table->scratch, count);
    add_cell(table, full, keep_scratch(table));
}

void table_add_rule(struct table *table)
{
    table->rule_pending = true;
}

static size_t total_width(const struct table *table)
{
    size_t total = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        if (!table->columns[i].omitted)
            total += (total > 0 ? GAP : 0) + table->columns[i].width;
    }
    return total;
}

static bool fits_uncut(struct table *table, enum form form, size_t width)
{
    table->form = form;
    for (size_t i = 0; i < table->column_count; i++)
        table->columns[i].width = table->columns[i].widest[form];
    return total_width(table) <= width;
}

/* The column with the most to spare, or NULL. */
static struct column *roomiest(struct table *table, bool last_resort)
{
    struct column *found = NULL;
    size_t most = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        struct column *column = &table->columns[i];
        bool can_cut = column->given.kind == TABLE_NAME || column->given.kind == TABLE_TEXT;
        size_t least = column->given.cut_width;
        if (last_resort || least < SHORTEST_CUT)
            least = SHORTEST_CUT;
        if (can_cut && !column->omitted && column->width > least + most) {
            found = column;
            most = column->width - least;
        }
    }
    return found;
}

static bool fits_cut(struct table *table, size_t width, bool last_resort)
{
    fits_uncut(table, FORM_COMPACT, width);
    while (total_width(table) > width) {
        struct column *column = roomiest(table, last_resort);
        if (!column)
            return false;
        column->width--;
    }
    return true;
}

static bool omit_one(struct table *table)
{
    struct column *found = NULL;
    for (size_t i = 0; i < table->column_count; i++) {
        struct column *column = &table->columns[i];
        if (!column->omitted && column->given.drop_rank > (found ? found->given.drop_rank : 0))
            found = column;
    }
    if (found)
        found->omitted = true;
    return found != NULL;
}

static void lay_out(struct table *table, size_t width)
{
    for (size_t i = 0; i < table->column_count; i++)
        table->columns[i].omitted = false;
    do {
        if (fits_uncut(table, FORM_FULL, width) || fits_cut(table, width, false))
            return;
    } while (omit_one(table));
    fits_cut(table, width, true);
}

static void write_rule(const struct table *table, struct buf *out)
{
    size_t gap = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].omitted)
            continue;
        buf_add_repeated(out, ' ', gap);
        buf_add_repeated(out, '-', table->columns[i].width);
        gap = GAP;
    }
    buf_add_char(out, '\n');
}

static void write_row(struct table *table, const struct cell cells[], struct buf *out)
{
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        if (column->omitted)
            continue;
        terminal_add_cut(&table->scratch, cells[i].forms[table->form], column->width,
                         column->given.kind == TABLE_NAME && cells != table->cells);
        size_t padding = column->width - terminal_width(buf_str(&table->scratch));
        size_t before = column->given.kind == TABLE_NUMBER ? padding : 0;
        buf_add_repeated(out, ' ', before);
        buf_add_str(out, buf_str(&table->scratch));
        buf_add_repeated(out, ' ', padding - before + GAP);
        buf_clear(&table->scratch);
    }
    while (str_ends(buf_str(out), " "))
        buf_set_len(out, out->len - 1);
    buf_add_char(out, '\n');
}

void table_write(struct table *table, size_t width, struct buf *out, struct buf *omitted)
{
    assert(table->column_count > 0 && table->cell_count % table->column_count == 0);
    lay_out(table, width);
    for (size_t first = 0; first < table->cell_count; first += table->column_count) {
        if (first == table->column_count || table->cells[first].under_rule)
            write_rule(table, out);
        write_row(table, &table->cells[first], out);
    }
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].omitted)
            buf_printf(omitted, "%s%s", omitted->len ? ", " : "", table->columns[i].given.heading);
    }
}
