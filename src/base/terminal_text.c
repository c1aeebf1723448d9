#include "tma1/base/terminal_text.h"

#include "tma1/base/text.h"

bool terminal_is_control(uint32_t code_point)
{
    bool breaks_or_reorders = (code_point >= 0x2028 && code_point <= 0x202E) ||
                              (code_point >= 0x2066 && code_point <= 0x2069);
    return code_point < ' ' || (code_point >= 0x7F && code_point <= 0x9F) || breaks_or_reorders;
}

void terminal_add_text(struct buf *out, struct str text)
{
    while (text.len > 0) {
        uint32_t code_point = text_next(&text);
        if (code_point >= '\t' && code_point <= '\r')
            code_point = ' ';
        text_add_char(out, terminal_is_control(code_point) ? TEXT_REPLACEMENT : code_point);
    }
}

void terminal_add_span(struct buf *out, const char *before, struct span string)
{
    struct buf text = BUF_INIT;
    span_add_text(&text, string, SIZE_MAX);
    buf_add_cstr(out, before);
    terminal_add_text(out, buf_str(&text));
    buf_release(&text);
}

void terminal_add_json(struct buf *out, struct str json)
{
    while (json.len > 0) {
        uint32_t code_point = text_next(&json);
        /* In JSON, anything below a space can only be white space between values. */
        if (code_point >= ' ' && terminal_is_control(code_point))
            buf_printf(out, "\\u%04x", (unsigned)code_point);
        else
            text_add_char(out, code_point);
    }
}
