/* What must hold for any bytes given to the JSON scanner and to the masker. The fuzzer and the
 * unit tests share it. */
#ifndef TMA1_TESTS_JSON_CHECKS_H
#define TMA1_TESTS_JSON_CHECKS_H

#include "tma1/base/json.h"
#include "tma1/base/mask.h"
#include "tma1/base/text.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static json_t *load_strictly(struct str text, json_error_t *error)
{
    /* jansson takes a NUL after a number or a keyword for the end of the text. */
    if (text.len > 0 && memchr(text.ptr, '\0', text.len)) {
        *error = (json_error_t){0};
        return NULL;
    }
    return json_loadb(text.len ? text.ptr : "", text.len, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES,
                      error);
}

static bool is_same_text(struct span value, const char *text, size_t len)
{
    struct buf read = BUF_INIT;
    span_add_text(&read, value, SIZE_MAX);
    bool same =
        span_type(value) == SPAN_STRING && str_equal(buf_str(&read), (struct str){text, len});
    buf_release(&read);
    return same;
}

static bool is_same_value(struct span value, json_t *expected)
{
    struct span name, item;
    int64_t whole;
    double real;
    switch (json_typeof(expected)) {
    case JSON_OBJECT: {
        struct span_cursor cursor = span_members(value);
        void *member = json_object_iter(expected);
        for (; member; member = json_object_iter_next(expected, member)) {
            const char *key = json_object_iter_key(member);
            if (!span_next_member(&cursor, &name, &item) || !is_same_text(name, key, strlen(key)) ||
                !is_same_value(item, json_object_iter_value(member)))
                return false;
        }
        return span_type(value) == SPAN_OBJECT && !span_next_member(&cursor, &name, &item);
    }
    case JSON_ARRAY: {
        struct span_cursor cursor = span_elements(value);
        for (size_t i = 0; i < json_array_size(expected); i++) {
            if (!span_next_element(&cursor, &item) ||
                !is_same_value(item, json_array_get(expected, i)))
                return false;
        }
        return span_type(value) == SPAN_ARRAY && !span_next_element(&cursor, &item);
    }
    case JSON_STRING:
        return is_same_text(value, json_string_value(expected), json_string_length(expected));
    case JSON_INTEGER:
        return span_int(value, &whole) && whole == json_integer_value(expected);
    case JSON_REAL: /* a number of over 127 bytes is not read */
        return span_double(value, &real) ? real == json_real_value(expected) : value.len > 127;
    case JSON_TRUE:
        return span_is_true(value);
    case JSON_FALSE:
        return span_is_false(value);
    default:
        return span_type(value) == SPAN_NULL;
    }
}

/* True when jansson refused valid JSON for a limit of its own. */
static bool is_beyond_jansson(const json_error_t *error)
{
    return json_error_code(error) == json_error_numeric_overflow ||
           json_error_code(error) == json_error_duplicate_key;
}

static const char *check_compact(struct span value, json_t *expected)
{
    struct buf compact = BUF_INIT;
    json_error_t error;
    span_add_compact(&compact, value, SIZE_MAX);
    json_t *loaded = load_strictly(buf_str(&compact), &error);
    const char *fault = NULL;
    if (!loaded && !is_beyond_jansson(&error))
        fault = "the scanner accepted what does not compact to valid JSON";
    else if (expected && !json_equal(loaded, expected))
        fault = "compacting changed the value";
    json_decref(loaded);
    buf_release(&compact);
    return fault;
}

/* The text with every string emptied. Strings are lenient, but the rest must satisfy jansson. */
static const char *check_structure(struct span value)
{
    struct buf outline = BUF_INIT;
    bool in_string = false;
    for (size_t i = 0; i < value.len; i++) {
        if (!in_string || value.ptr[i] == '"')
            buf_add_char(&outline, value.ptr[i]);
        if (in_string && value.ptr[i] == '\\')
            i++;
        else if (value.ptr[i] == '"')
            in_string = !in_string;
    }
    json_error_t error;
    json_t *loaded = json_loadb(outline.data, outline.len, JSON_DECODE_ANY, &error);
    bool valid = loaded || is_beyond_jansson(&error);
    json_decref(loaded);
    buf_release(&outline);
    return valid ? NULL : "the scanner accepted a broken structure";
}

static const char *check_scanner(struct str text, json_t *expected)
{
    struct span value;
    struct error err;
    if (span_parse(text, &value, &err) < 0) {
        bool too_deep = strstr(err.message, "nested too deeply");
        return expected && !too_deep ? "the scanner refused valid JSON" : NULL;
    }
    if (expected && !is_same_value(value, expected))
        return "the scanner read another value than jansson";
    const char *fault = check_structure(value);
    return fault ? fault : check_compact(value, expected);
}

static bool is_valid_json(struct str text)
{
    json_error_t error;
    json_t *loaded = load_strictly(text, &error);
    bool valid = loaded || is_beyond_jansson(&error);
    json_decref(loaded);
    return valid;
}

static const char *check_masker(struct str text, bool (*mask)(char *, size_t), bool was_json)
{
    /* No byte to spare, so that the sanitizer sees a read past the end. */
    char *copy = xmalloc(text.len);
    if (text.len > 0)
        memcpy(copy, text.ptr, text.len);
    struct str masked = {copy, text.len};
    bool changed = mask(copy, text.len);
    struct span value;
    const char *fault = NULL;
    if (changed == str_equal(masked, text))
        fault = "the masker misreported whether it changed something";
    else if (changed && text_clean_length(masked) < text_clean_length(text))
        fault = "masking broke a character";
    else if (changed && mask == mask_json && was_json && !is_valid_json(masked))
        fault = "masking broke valid JSON";
    else if (changed && mask == mask_json && span_parse(text, &value, NULL) == 0 &&
             span_parse(masked, &value, NULL) < 0)
        fault = "masking broke what the scanner could read";
    else if (changed && mask(copy, text.len))
        fault = "masking again changed more";
    free(copy);
    return fault;
}

/* Returns what is wrong, or NULL. */
static const char *check_json(struct str text)
{
    json_error_t error;
    json_t *expected = load_strictly(text, &error);
    const char *fault = check_scanner(text, expected);
    if (!fault)
        fault = check_masker(text, mask_json, expected != NULL);
    if (!fault)
        fault = check_masker(text, mask_text, false);
    json_decref(expected);
    return fault;
}

#endif
