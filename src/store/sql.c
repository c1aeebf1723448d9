#include "tma1/store/sql.h"

#include "tma1/base/embedded.h"
#include "tma1/base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NAME_MARK "-- name: "
#define BILLION UINT64_C(1000000000)

extern const struct embedded_file sql_files[];

static _Noreturn void bug(const char *what, struct str name)
{
    (void)fprintf(stderr, "tma1: no SQL %s '%.*s'\n", what, STR_ARG(name));
    abort();
}

static const struct embedded_file *find_file(struct str name)
{
    char file_name[128];
    (void)snprintf(file_name, sizeof(file_name), "%.*s.sql", STR_ARG(name));
    return embedded_find(sql_files, str_of(file_name));
}

static bool find_part(struct str file, struct str name, struct str *part)
{
    char mark[128];
    (void)snprintf(mark, sizeof(mark), NAME_MARK "%.*s\n", STR_ARG(name));
    return str_after(file, mark, part);
}

bool sql_exists(const char *name)
{
    struct str statement = str_of(name), file_name = STR_EMPTY, part;
    str_split(&statement, '#', &file_name);
    const struct embedded_file *file = find_file(file_name);
    return file && (statement.len == 0 || find_part(file->content, statement, &part));
}

static struct str file_text(struct str name)
{
    const struct embedded_file *file = find_file(name);
    if (!file)
        bug("file", name);
    return file->content;
}

static struct str named_part(struct str file, struct str name)
{
    struct str part, later;
    if (!find_part(file, name, &part))
        bug("statement", name);
    if (str_after(part, NAME_MARK, &later))
        part.len -= later.len + strlen(NAME_MARK);
    return part;
}

struct str sql_text(const char *name)
{
    struct str statement = str_of(name);
    struct str file = STR_EMPTY;
    str_split(&statement, '#', &file);
    struct str text = file_text(file);
    text = str_trim(statement.len ? named_part(text, statement) : text);
    struct str comment;
    while (str_starts(text, "--") && str_split(&text, '\n', &comment))
        text = str_trim(text);
    if (str_ends(text, ";"))
        text.len--;
    return text;
}

/* The length of the quoted text, comment or cast that starts `text`, else 1. */
static size_t opaque_length(struct str text)
{
    char closer = text.ptr[0];
    if (str_starts(text, "::"))
        return 2;
    if (str_starts(text, "--"))
        closer = '\n';
    else if (closer != '\'' && closer != '"')
        return 1;
    const char *end = memchr(text.ptr + 1, closer, text.len - 1);
    return end ? (size_t)(end - text.ptr) + 1 : text.len;
}

static size_t name_length(struct str text)
{
    size_t len = 0;
    while (len < text.len && (isalnum((unsigned char)text.ptr[len]) || text.ptr[len] == '_'))
        len++;
    return len;
}

bool sql_next_parameter(struct str *rest, struct str *before, struct str *name)
{
    for (size_t at = 0; at < rest->len; at++) {
        char c = rest->ptr[at];
        if (c != ':' && c != '-' && c != '\'' && c != '"')
            continue;
        struct str after = str_skip(*rest, at + 1);
        if (c == ':' && name_length(after) > 0) {
            *before = str_head(*rest, at);
            *name = str_head(after, name_length(after));
            *rest = str_skip(after, name->len);
            return true;
        }
        at += opaque_length(str_skip(*rest, at)) - 1;
    }
    return false;
}

void sql_fill(struct buf *out, struct str text, const struct sql_arg args[], size_t count)
{
    struct str before, parameter;
    size_t next = 0; /* arguments usually come in the order of their parameters */
    while (sql_next_parameter(&text, &before, &parameter)) {
        size_t tried = 0;
        while (tried < count && !str_is(parameter, args[(next + tried) % count].name))
            tried++;
        if (tried == count)
            bug("argument for", parameter);
        next = (next + tried) % count;
        buf_add_str(out, before);
        sql_add_value(out, &args[next++].value);
    }
    buf_add_str(out, text);
}

void sql_render(struct buf *out, const char *name, const struct sql_arg args[], size_t count)
{
    sql_fill(out, sql_text(name), args, count);
}

static void add_text(struct buf *out, struct str text)
{
    buf_add_char(out, '\'');
    bool is_clean = text_clean_length(text) == text.len;
    while (text.len > 0) {
        const char *quote = memchr(text.ptr, '\'', text.len);
        struct str piece = quote ? str_head(text, (size_t)(quote - text.ptr) + 1) : text;
        if (is_clean)
            buf_add_str(out, piece);
        else
            text_add_repaired(out, piece);
        if (quote)
            buf_add_char(out, '\'');
        text = str_skip(text, piece.len);
    }
    buf_add_char(out, '\'');
}

static void add_money(struct buf *out, int64_t billionths)
{
    uint64_t magnitude = billionths < 0 ? 0 - (uint64_t)billionths : (uint64_t)billionths;
    buf_printf(out, "%s%" PRIu64 ".%09" PRIu64, billionths < 0 ? "-" : "", magnitude / BILLION,
               magnitude % BILLION);
}

static void add_real(struct buf *out, double value)
{
    if (!isfinite(value)) {
        buf_add_cstr(out, "NULL");
        return;
    }
    size_t start = out->len;
    buf_printf(out, "%.17g", value);
    if (!strpbrk(out->data + start, ".e"))
        buf_add_cstr(out, ".0");
}

void sql_add_value(struct buf *out, const struct sql_value *value)
{
    switch (value->type) {
    case SQL_NULL:
        buf_add_cstr(out, "NULL");
        break;
    case SQL_TEXT:
        add_text(out, value->text);
        break;
    case SQL_INT:
        buf_add_int(out, value->number);
        break;
    case SQL_BOOL:
        buf_add_cstr(out, value->number ? "true" : "false");
        break;
    case SQL_MONEY:
        add_money(out, value->number);
        break;
    case SQL_REAL:
        add_real(out, value->real);
        break;
    case SQL_FRAGMENT:
        buf_add_str(out, value->text);
        break;
    }
}

void sql_add_to_list(struct buf *list, struct str text)
{
    if (list->len > 0)
        buf_add_cstr(list, ", ");
    sql_add_value(list, &(struct sql_value){.type = SQL_TEXT, .text = text});
}

void sql_add_name(struct buf *out, struct str name)
{
    buf_add_char(out, '"');
    for (size_t i = 0; i < name.len; i++) {
        if (name.ptr[i] == '"')
            buf_add_char(out, '"');
        buf_add_char(out, name.ptr[i]);
    }
    buf_add_char(out, '"');
}
