/* Attribute values written as text or JSON. */
#include "request.h"

#include "tma1/base/hex.h"
#include "tma1/base/json.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void add_value_json(struct buf *out, const Otlp__AnyValue *value);

/* `number` is finite and above zero. */
static void add_decimal(struct buf *out, double number)
{
    char text[32]; /* d.ddde+xx */
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        (void)snprintf(text, sizeof(text), "%.*e", digits - 1, number);
        if (strtod(text, NULL) == number)
            break;
    }
    const char *exponent = strchr(text, 'e');
    long whole_digits = strtol(exponent + 1, NULL, 10) + 1;
    text[1] = text[0]; /* over the point */
    const char *digits = text + 1;
    long count = exponent - digits;
    while (digits[count - 1] == '0')
        count--;
    for (long i = whole_digits > 0 ? 0 : whole_digits - 1; i < count || i < whole_digits; i++) {
        if (i == whole_digits)
            buf_add_char(out, '.');
        buf_add_char(out, (char)(i >= 0 && i < count ? digits[i] : '0'));
    }
}

void otlp_add_double(struct buf *out, double number)
{
    if (isnan(number)) {
        buf_add_cstr(out, "NaN");
        return;
    }
    if (signbit(number))
        buf_add_char(out, '-');
    number = fabs(number);
    if (isinf(number))
        buf_add_cstr(out, "inf");
    else if (number < 0x1p53 && number == floor(number))
        buf_add_int(out, (int64_t)number);
    else
        add_decimal(out, number);
}

void otlp_add_value_text(struct buf *out, const Otlp__AnyValue *value)
{
    switch (otlp_value_kind(value)) {
    case OTLP__ANY_VALUE__VALUE__NOT_SET:
        break;
    case OTLP__ANY_VALUE__VALUE_STRING_VALUE:
        buf_add_str(out, otlp_str(value->string_value));
        break;
    case OTLP__ANY_VALUE__VALUE_DOUBLE_VALUE:
        otlp_add_double(out, value->double_value);
        break;
    case OTLP__ANY_VALUE__VALUE_BYTES_VALUE:
        hex_add(out, otlp_str(value->bytes_value));
        break;
    default:
        add_value_json(out, value);
    }
}

/* For a value whose text needs no escapes. */
static void add_quoted(struct buf *out, const Otlp__AnyValue *value)
{
    buf_add_char(out, '"');
    otlp_add_value_text(out, value);
    buf_add_char(out, '"');
}

static void add_double_json(struct buf *out, const Otlp__AnyValue *value)
{
    if (!isfinite(value->double_value)) {
        add_quoted(out, value);
        return;
    }
    otlp_add_double(out, value->double_value);
    if (value->double_value == floor(value->double_value))
        buf_add_cstr(out, ".0");
}

static void add_array_json(struct buf *out, const Otlp__ArrayValue *array)
{
    buf_add_char(out, '[');
    for (size_t i = 0; i < array->n_values; i++) {
        if (i > 0)
            buf_add_char(out, ',');
        add_value_json(out, array->values[i]);
    }
    buf_add_char(out, ']');
}

static void add_value_json(struct buf *out, const Otlp__AnyValue *value)
{
    switch (otlp_value_kind(value)) {
    case OTLP__ANY_VALUE__VALUE_STRING_VALUE:
        json_add_string(out, otlp_str(value->string_value));
        break;
    case OTLP__ANY_VALUE__VALUE_BOOL_VALUE:
        buf_add_cstr(out, value->bool_value ? "true" : "false");
        break;
    case OTLP__ANY_VALUE__VALUE_INT_VALUE:
        buf_add_int(out, value->int_value);
        break;
    case OTLP__ANY_VALUE__VALUE_DOUBLE_VALUE:
        add_double_json(out, value);
        break;
    case OTLP__ANY_VALUE__VALUE_BYTES_VALUE:
        add_quoted(out, value);
        break;
    case OTLP__ANY_VALUE__VALUE_ARRAY_VALUE:
        add_array_json(out, value->array_value);
        break;
    case OTLP__ANY_VALUE__VALUE_KVLIST_VALUE:
        otlp_add_attributes_json(out, (struct otlp_attributes){value->kvlist_value->values,
                                                               value->kvlist_value->n_values});
        break;
    default:
        buf_add_cstr(out, "null");
    }
}

struct member {
    struct str key;
    size_t index;
};

static int compare_members(const void *left, const void *right)
{
    const struct member *a = left;
    const struct member *b = right;
    int order = str_compare(a->key, b->key);
    return order != 0 ? order : (a->index > b->index) - (a->index < b->index);
}

void otlp_add_attributes_json(struct buf *out, struct otlp_attributes attributes)
{
    struct member *members = xcalloc(attributes.count + 1, sizeof(*members));
    for (size_t i = 0; i < attributes.count; i++)
        members[i] = (struct member){otlp_str(otlp_attribute_at(attributes, i)->key), i};
    qsort(members, attributes.count, sizeof(*members), compare_members);
    buf_add_char(out, '{');
    for (size_t i = 0; i < attributes.count; i++) {
        bool is_last = i + 1 == attributes.count;
        if (!is_last && str_equal(members[i].key, members[i + 1].key))
            continue;
        json_add_string(out, members[i].key);
        buf_add_char(out, ':');
        add_value_json(out, otlp_attribute_at(attributes, members[i].index)->value);
        if (!is_last)
            buf_add_char(out, ',');
    }
    buf_add_char(out, '}');
    free(members);
}

void otlp_add_json(struct buf *out, struct otlp_attributes attributes, const char *key)
{
    add_value_json(out, otlp_find(attributes, key));
}

void otlp_add_body_json(struct buf *out, const struct otlp_item *item)
{
    add_value_json(out, item->body_value);
}

void otlp_hash(struct otlp_attributes attributes, struct hash *hash)
{
    struct buf json = BUF_INIT;
    otlp_add_attributes_json(&json, attributes);
    hash_add(hash, buf_str(&json));
    buf_release(&json);
}
