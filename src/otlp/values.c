/* Attribute values: finding them, and reading them as a type. */
#include "request.h"

#include <math.h>

Otlp__AnyValue__ValueCase otlp_value_kind(const Otlp__AnyValue *value)
{
    return value ? value->value_case : OTLP__ANY_VALUE__VALUE__NOT_SET;
}

bool otlp_point_value(const Otlp__NumberPoint *point, double *value)
{
    if (point->value_case == OTLP__NUMBER_POINT__VALUE__NOT_SET)
        return false;
    bool is_int = point->value_case == OTLP__NUMBER_POINT__VALUE_AS_INT;
    *value = is_int ? (double)point->as_int : point->as_double;
    return true;
}

const Otlp__AnyValue *otlp_find(struct otlp_attributes attributes, const char *key)
{
    struct str wanted = str_of(key);
    for (size_t i = attributes.count; i-- > 0;) {
        const Otlp__KeyValue *attribute = otlp_attribute_at(attributes, i);
        if (attribute->key.len == wanted.len && str_equal(otlp_str(attribute->key), wanted))
            return attribute->value;
    }
    return NULL;
}

static struct str text_of(const Otlp__AnyValue *value)
{
    bool is_string = otlp_value_kind(value) == OTLP__ANY_VALUE__VALUE_STRING_VALUE;
    return is_string ? otlp_str(value->string_value) : STR_EMPTY;
}

static bool double_of(const Otlp__AnyValue *value, double *number)
{
    switch (otlp_value_kind(value)) {
    case OTLP__ANY_VALUE__VALUE_INT_VALUE:
        *number = (double)value->int_value;
        return true;
    case OTLP__ANY_VALUE__VALUE_DOUBLE_VALUE:
        if (!isfinite(value->double_value))
            return false;
        *number = value->double_value;
        return true;
    default:
        return str_to_double(text_of(value), number);
    }
}

struct str otlp_text(struct otlp_attributes attributes, const char *key)
{
    return text_of(otlp_find(attributes, key));
}

bool otlp_int(struct otlp_attributes attributes, const char *key, int64_t *value)
{
    const Otlp__AnyValue *found = otlp_find(attributes, key);
    if (otlp_value_kind(found) == OTLP__ANY_VALUE__VALUE_INT_VALUE) {
        *value = found->int_value;
        return true;
    }
    if (str_to_int(text_of(found), value))
        return true;
    double real;
    if (!double_of(found, &real) || fabs(real) > 0x1p53)
        return false;
    *value = llround(real);
    return true;
}

bool otlp_double(struct otlp_attributes attributes, const char *key, double *value)
{
    return double_of(otlp_find(attributes, key), value);
}

bool otlp_bool(struct otlp_attributes attributes, const char *key, bool *value)
{
    const Otlp__AnyValue *found = otlp_find(attributes, key);
    if (otlp_value_kind(found) == OTLP__ANY_VALUE__VALUE_BOOL_VALUE) {
        *value = found->bool_value;
        return true;
    }
    bool is_true = str_is_nocase(text_of(found), "true");
    if (!is_true && !str_is_nocase(text_of(found), "false"))
        return false;
    *value = is_true;
    return true;
}
