/* Changing bytes at random mostly breaks JSON, and a reader then sees nothing. So where an input
 * holds `"name":`, most changes replace that member's value and leave the rest whole. */
#include "fuzz.h"

#include <string.h>

#define GROWTH_BYTES 64

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

static const char *const odd_values[] = {
    "null",
    "true",
    "false",
    "0",
    "-1",
    "0.5",
    "1e308",
    "-1e308",
    "4294967296",
    "99999999999",
    "9223372036854775",
    "9223372036854775807",
    "-9223372036854775808",
    "\"9223372036854775807\"",
    "\"18446744073709551615\"",
    "\"0000-01-01T00:00:00Z\"",
    "\"9999-12-31T23:59:59.999-23:59\"",
    "\"\"",
    "\"/\"",
    "\"'\\\\\"",
    "\"\\u0000\\ud800\xff\"",
    "[]",
    "[null,1,\"a\",[],{}]",
    "{}",
};

static size_t pick(uint64_t *state, size_t count)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*state >> 33) % count;
}

static size_t value_length(struct str text)
{
    size_t depth = 0;
    bool in_string = false;
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (c == '"')
            in_string = !in_string;
        else if (in_string)
            i += c == '\\';
        else if (c == '{' || c == '[')
            depth++;
        else if (depth == 0 && (c == ',' || c == '}' || c == ']'))
            return i;
        else if (c == '}' || c == ']')
            depth--;
    }
    return 0;
}

/* Empty when there is none after the place that it picks. */
static struct str some_value(struct str input, uint64_t *state)
{
    struct str after;
    if (!str_after(str_skip(input, pick(state, input.len + 1)), "\":", &after))
        return STR_EMPTY;
    return str_trim(str_head(after, value_length(after)));
}

static void add_mutated_string(struct buf *out, struct str value)
{
    struct span string;
    struct buf text = BUF_INIT;
    if (span_parse(value, &string, NULL) == 0)
        span_add_text(&text, string, SIZE_MAX);
    buf_reserve(&text, GROWTH_BYTES);
    buf_set_len(&text, LLVMFuzzerMutate((uint8_t *)text.data, text.len, text.len + GROWTH_BYTES));
    json_add_string(out, buf_str(&text));
    buf_release(&text);
}

static void add_replacement(struct buf *out, struct str input, struct str value, uint64_t *state)
{
    size_t choice = pick(state, 4);
    if (choice == 0)
        buf_add_str(out, str_or(some_value(input, state), value));
    else if (choice == 1 || value.ptr[0] != '"')
        buf_add_cstr(out, odd_values[pick(state, COUNT_OF(odd_values))]);
    else
        add_mutated_string(out, value);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    uint64_t state = seed;
    struct str input = {(const char *)data, size};
    struct str value = pick(&state, 4) > 0 ? some_value(input, &state) : STR_EMPTY;
    if (value.len == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    size_t start = (size_t)(value.ptr - input.ptr);
    struct buf out = BUF_INIT;
    buf_add_str(&out, str_head(input, start));
    add_replacement(&out, input, value, &state);
    buf_add_str(&out, str_skip(input, start + value.len));
    if (out.len <= max_size) {
        memcpy(data, out.data, out.len);
        size = out.len;
    }
    buf_release(&out);
    return size;
}
