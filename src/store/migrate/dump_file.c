#include "dump_file.h"

#include "tma1/store/dump.h"

#include <stdlib.h>
#include <string.h>

#define LINE_MAX_BYTES ((size_t)64 * 1024 * 1024)
#define CHUNK_BYTES 65536
#define COLUMNS_MAX 4096
#define TYPE_MAX_BYTES 32

bool dump_holds_table(struct str name)
{
    static const char *const left_out[] = {
        "tma1_llm_calls",
        "tma1_usage_15m",
        "tma1_sessions",
        "tma1_tool_calls",
        "tma1_model_pricing",
        "tma1_ledgers",
        "tma1_schema_version",
        "tma1_token_usage_1m",
        "tma1_cost_1m",
        "tma1_latency_1m",
        "tma1_status_1m",
        "greptime_physical_table",
        "numbers",
        NULL,
    };
    if (str_is_any_nocase(name, left_out))
        return false;
    return name.len > 0;
}

/* Returns 1 for a line, 0 at the end, or -1. */
static int read_line(struct dump_file *file, struct span *value, struct error *err)
{
    struct buf *line = &file->line;
    buf_clear(line);
    file->line_number++;
    while (!str_ends(buf_str(line), "\n") && line->len < LINE_MAX_BYTES) {
        char *room = buf_reserve(line, CHUNK_BYTES);
        if (!fgets(room, CHUNK_BYTES, file->stream))
            break;
        buf_set_len(line, line->len + strlen(room));
    }
    if (ferror(file->stream))
        return error_errno(err, "cannot read it");
    if (line->len == 0)
        return 0;
    if (!str_ends(buf_str(line), "\n") || span_parse(buf_str(line), value, NULL) < 0)
        return error_set(err, "line %lld is not JSON, or longer than 64 MiB",
                         (long long)file->line_number);
    return 1;
}

/* A type is written into SQL as it is: words, perhaps with numbers in brackets after them. */
static bool is_type(struct str type)
{
    size_t words = strspn(type.ptr, "Dabcdefghijklmnopqrstuvwxyz ");
    const char *rest = type.ptr + words;
    if (*rest == '(')
        rest += 1 + strspn(rest + 1, "0123456789, ");
    return words > 0 && type.len <= TYPE_MAX_BYTES && strcmp(rest, type.ptr[words] ? ")" : "") == 0;
}

static bool is_sound(const struct shape *shape)
{
    for (size_t i = 0; i < shape->column_count; i++) {
        if (shape->columns[i].name.len == 0 || !is_type(shape->columns[i].type))
            return false;
    }
    return dump_holds_table(shape->name) && shape->column_count <= COLUMNS_MAX && shape_time(shape);
}

int dump_file_open(struct dump_file *file, const char *path, struct error *err)
{
    *file = (struct dump_file){.stream = fopen(path, "re")};
    if (!file->stream)
        return error_errno(err, "cannot read it");
    struct span description = {0};
    if (read_line(file, &description, err) < 0)
        return -1;
    struct span_cursor tables = span_elements(span_get(description, "tables"));
    if (shape_next(&tables, &file->shape))
        shape_take_columns(&file->shape, span_elements(span_get(description, "columns")));
    if (!is_sound(&file->shape))
        return error_set(err, "its first line describes no table that can be imported");
    /* Its other options, such as the time to live, are the receiving store's to choose. */
    bool appends = str_contains(file->shape.options, "append_mode=true");
    file->shape.options = appends ? STR("append_mode=true") : STR_EMPTY;
    file->cells = xcalloc(file->shape.column_count, sizeof(*file->cells));
    return 0;
}

int dump_file_next(struct dump_file *file, struct error *err)
{
    struct span row = {0}, extra;
    int found = read_line(file, &row, err);
    if (found <= 0)
        return found;
    const struct shape *shape = &file->shape;
    struct span_cursor cells = span_elements(row);
    size_t count = 0;
    while (count < shape->column_count && span_next_element(&cells, &file->cells[count]))
        count++;
    if (count < shape->column_count || span_next_element(&cells, &extra) ||
        span_type(file->cells[shape_time(shape) - shape->columns]) != SPAN_NUMBER)
        return error_set(err, "line %lld is not a row of its table", (long long)file->line_number);
    return 1;
}

void dump_file_close(struct dump_file *file)
{
    if (file->stream)
        (void)fclose(file->stream);
    free(file->cells);
    buf_release(&file->line);
    shape_release(&file->shape);
}

int dump_check(const char *path, struct error *err)
{
    struct dump_file file;
    int rc = dump_file_open(&file, path, err) < 0 ? -1 : 1;
    while (rc > 0)
        rc = dump_file_next(&file, err);
    dump_file_close(&file);
    return rc;
}
