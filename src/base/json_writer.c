#include "tma1/base/json_writer.h"

#include "tma1/base/clock.h"

#include <math.h>

static struct buf *begin_value(struct writer *out, const char *name)
{
    const char *last = out->text.len > 0 ? &out->text.data[out->text.len - 1] : NULL;
    if (last && *last != '{' && *last != '[')
        buf_add_char(&out->text, ',');
    if (name) {
        json_add_string(&out->text, str_of(name));
        buf_add_char(&out->text, ':');
    }
    return &out->text;
}

void write_open(struct writer *out, const char *name, char bracket)
{
    buf_add_char(begin_value(out, name), bracket);
}

void write_close(struct writer *out, char bracket)
{
    buf_add_char(&out->text, bracket);
}

void write_text(struct writer *out, const char *name, struct str text)
{
    json_add_string(begin_value(out, name), text);
}

void write_text_if_any(struct writer *out, const char *name, struct str text)
{
    if (text.len > 0)
        write_text(out, name, text);
}

void write_texts(struct writer *out, const char *name, const struct str texts[], size_t count)
{
    write_open(out, name, '[');
    for (size_t i = 0; i < count; i++)
        write_text(out, NULL, texts[i]);
    write_close(out, ']');
}

void write_int(struct writer *out, const char *name, int64_t number)
{
    buf_add_int(begin_value(out, name), number);
}

void write_real(struct writer *out, const char *name, double number)
{
    if (isfinite(number))
        buf_printf(begin_value(out, name), "%.15g", number);
    else
        write_null(out, name);
}

void write_bool(struct writer *out, const char *name, bool value)
{
    buf_add_cstr(begin_value(out, name), value ? "true" : "false");
}

void write_null(struct writer *out, const char *name)
{
    buf_add_cstr(begin_value(out, name), "null");
}

void write_time(struct writer *out, const char *name, int64_t ms)
{
    char text[CLOCK_TEXT_SIZE];
    clock_format(ms, text);
    write_text(out, name, str_of(text));
}

void write_span(struct writer *out, const char *name, struct span value)
{
    struct buf *text = begin_value(out, name);
    if (span_given(value))
        span_add_compact(text, value, SIZE_MAX);
    else
        buf_add_cstr(text, "null");
}
