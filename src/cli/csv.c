#include "tma1/cli/csv.h"

#include "tma1/base/text.h"
#include "tma1/cli/terminal.h"

#include <string.h>

static bool looks_like_formula(struct str text)
{
    struct str visible = str_trim(text);
    return (text.len > 0 && char_is_any(text.ptr[0], "\t\r\n")) ||
           (visible.len > 0 && char_is_any(visible.ptr[0], "=+-@"));
}

/* Some spreadsheets also split fields at semicolons and tabs. */
static bool needs_quotes(struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (char_is_any(text.ptr[i], "\",;\t\r\n"))
            return true;
    }
    return false;
}

static void start_field(struct csv *csv)
{
    if (csv->fields_in_row++ > 0)
        buf_add_char(csv->out, ',');
}

void csv_add_text(struct csv *csv, struct str text)
{
    start_field(csv);
    const char *quote = needs_quotes(text) ? "\"" : "";
    buf_add_cstr(csv->out, quote);
    if (looks_like_formula(text))
        buf_add_char(csv->out, '\'');
    while (text.len > 0) {
        bool is_layout = char_is_any(text.ptr[0], "\t\n") || str_starts(text, "\r\n");
        uint32_t code_point = text_next(&text);
        if (terminal_is_control(code_point) && !is_layout)
            code_point = TEXT_REPLACEMENT;
        if (code_point == '"')
            buf_add_char(csv->out, '"');
        text_add_char(csv->out, code_point);
    }
    buf_add_cstr(csv->out, quote);
}

void csv_add_number(struct csv *csv, struct str number)
{
    start_field(csv);
    buf_add_str(csv->out, number);
}

void csv_end_row(struct csv *csv)
{
    buf_add_cstr(csv->out, "\r\n");
    csv->fields_in_row = 0;
}
