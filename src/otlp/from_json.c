/* OTLP/JSON rewritten as protobuf, led by the generated descriptors. */
#include "request.h"

#include "tma1/base/json.h"
#include "tma1/base/varint.h"

#include <errno.h>
#include <math.h>

#define TRACE_ID_LEN 16
#define SPAN_ID_LEN 8

struct converter {
    struct buf *out;
    struct buf text;
    const char *start;
    struct error *err;
};

static void add_number(struct buf *out, enum wire_type wire_type, uint64_t bits)
{
    char bytes[VARINT_MAX_LEN];
    if (wire_type == WIRE_VARINT) {
        buf_add(out, bytes, varint_write(bytes, bits));
        return;
    }
    for (size_t i = 0; i < 8; i++)
        bytes[i] = (char)(bits >> (8 * i));
    buf_add(out, bytes, wire_type == WIRE_FIXED64 ? 8 : 4);
}

/* Puts the length of what was added since `start` in front of it. */
static void insert_length(struct buf *out, size_t start)
{
    char prefix[VARINT_MAX_LEN];
    size_t len = out->len - start;
    size_t prefix_len = varint_write(prefix, len);
    buf_reserve(out, prefix_len);
    memmove(out->data + start + prefix_len, out->data + start, len);
    memcpy(out->data + start, prefix, prefix_len);
    buf_set_len(out, out->len + prefix_len);
}

static bool read_unsigned(struct span value, uint64_t *number)
{
    int64_t small;
    if (span_int(value, &small)) {
        *number = (uint64_t)small;
        return small >= 0;
    }
    struct str digits = span_type(value) == SPAN_NUMBER ? span_source(value) : span_raw(value);
    *number = 0;
    for (size_t i = 0; i < digits.len; i++) {
        unsigned digit = (unsigned)(digits.ptr[i] - '0');
        if (digit > 9 || *number > (UINT64_MAX - digit) / 10)
            return false;
        *number = *number * 10 + digit;
    }
    return digits.len > 0;
}

static bool read_double(struct span value, uint64_t *bits)
{
    double number;
    if (span_is(value, "NaN"))
        number = NAN;
    else if (span_is(value, "Infinity"))
        number = INFINITY;
    else if (span_is(value, "-Infinity"))
        number = -INFINITY;
    else if (!span_double(value, &number))
        return false;
    memcpy(bits, &number, sizeof(*bits));
    return true;
}

/* A name from a later version of the protocol reads as the default. */
static uint64_t enum_of_name(const ProtobufCEnumDescriptor *type, struct span name)
{
    for (unsigned i = 0; i < type->n_values; i++) {
        if (span_is(name, type->values[i].name))
            return (uint64_t)type->values[i].value;
    }
    return 0;
}

/* Sets `*bits` to what goes on the wire. Returns what was expected instead, or NULL. */
static const char *read_number(const ProtobufCFieldDescriptor *field, struct span value,
                               uint64_t *bits)
{
    int64_t number = 0;
    bool is_int = field->type != PROTOBUF_C_TYPE_DOUBLE && span_int(value, &number);
    bool is_int32 = is_int && number >= INT32_MIN && number <= INT32_MAX;
    *bits = (uint64_t)number;
    switch (field->type) {
    case PROTOBUF_C_TYPE_BOOL:
        *bits = span_is_true(value) || span_is(value, "true");
        return *bits || span_is_false(value) || span_is(value, "false") ? NULL : "true or false";
    case PROTOBUF_C_TYPE_DOUBLE:
        return read_double(value, bits) ? NULL : "a number";
    case PROTOBUF_C_TYPE_ENUM:
        if (is_int || span_type(value) != SPAN_STRING)
            return is_int32 ? NULL : "a name or a 32-bit integer";
        *bits = enum_of_name(field->descriptor, value);
        return NULL;
    case PROTOBUF_C_TYPE_SINT32:
        *bits = number < 0 ? ~(*bits << 1) : *bits << 1;
        return is_int32 ? NULL : "a 32-bit integer";
    case PROTOBUF_C_TYPE_UINT32:
    case PROTOBUF_C_TYPE_FIXED32:
        return is_int && *bits <= UINT32_MAX ? NULL : "an unsigned 32-bit integer";
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_FIXED64:
        return read_unsigned(value, bits) ? NULL : "an unsigned 64-bit integer";
    default:
        return is_int ? NULL : "a 64-bit integer";
    }
}

static int digit_value(const char *alphabet, char c)
{
    const char *found = c ? strchr(alphabet, c) : NULL;
    return found ? (int)(found - alphabet) : -1;
}

static int hex_digit(char c)
{
    return digit_value("0123456789abcdef", (char)(c >= 'A' && c <= 'F' ? c - 'A' + 'a' : c));
}

/* Reads the standard and the URL-safe alphabet. */
static int base64_digit(char c)
{
    if (c == '-' || c == '_')
        return c == '-' ? 62 : 63;
    return digit_value("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", c);
}

/* Adds the bytes spelled by digits of `width` bits each, or nothing when they spell none. */
static bool add_digits(struct buf *out, struct str digits, int (*value_of)(char), int width)
{
    size_t start = out->len;
    uint32_t pending = 0;
    int pending_bits = 0;
    size_t at = 0;
    for (int digit; at < digits.len && (digit = value_of(digits.ptr[at])) >= 0; at++) {
        pending = pending << width | (uint32_t)digit;
        pending_bits += width;
        if (pending_bits >= 8) {
            pending_bits -= 8;
            buf_add_char(out, (char)(pending >> pending_bits));
        }
    }
    if (at == digits.len && pending_bits < width)
        return true;
    buf_set_len(out, start);
    return false;
}

static bool add_base64(struct buf *out, struct str text)
{
    while (str_ends(text, "="))
        text.len--;
    return add_digits(out, text, base64_digit, 6);
}

/* OTLP asks for hex, but a generic protobuf library writes base64. */
static bool add_id(struct buf *out, struct str text)
{
    size_t start = out->len;
    if (add_digits(out, text, hex_digit, 4))
        return true;
    return add_base64(out, text) &&
           (out->len - start == TRACE_ID_LEN || out->len - start == SPAN_ID_LEN);
}

/* Returns what was expected instead, or NULL. */
static const char *add_bytes(struct converter *converter, const ProtobufCFieldDescriptor *field,
                             struct span value)
{
    if (span_type(value) != SPAN_STRING)
        return "a string";
    if (!otlp_field_is_id(field) && !otlp_field_is_binary(field)) {
        span_add_text(converter->out, value, SIZE_MAX);
        return NULL;
    }
    buf_clear(&converter->text);
    span_add_text(&converter->text, value, SIZE_MAX);
    if (otlp_field_is_id(field))
        return add_id(converter->out, buf_str(&converter->text)) ? NULL : "hex digits";
    return add_base64(converter->out, buf_str(&converter->text)) ? NULL : "base64";
}

static int refuse(struct converter *converter, const char *name, struct span value,
                  const char *expected)
{
    return error_set_code(converter->err, EINVAL, "invalid JSON: %s must be %s at byte %td", name,
                          expected, value.ptr - converter->start);
}

static int add_message(struct converter *converter, const ProtobufCMessageDescriptor *type,
                       struct span object, int depth);

static int add_value(struct converter *converter, const ProtobufCFieldDescriptor *field,
                     struct span value, int depth)
{
    struct buf *out = converter->out;
    enum wire_type wire_type = otlp_wire_type(field);
    add_number(out, WIRE_VARINT, field->id << 3 | wire_type);
    size_t start = out->len;
    const char *expected = NULL;
    if (wire_type != WIRE_LENGTH) {
        uint64_t bits;
        expected = read_number(field, value, &bits);
        add_number(out, wire_type, bits);
    } else if (field->type == PROTOBUF_C_TYPE_BYTES) {
        expected = add_bytes(converter, field, value);
    } else if (span_given(value) && span_type(value) != SPAN_OBJECT) {
        expected = "an object";
    } else if (add_message(converter, field->descriptor, value, depth + 1) < 0) {
        return -1;
    }
    if (expected)
        return refuse(converter, field->name, value, expected);
    if (wire_type == WIRE_LENGTH)
        insert_length(out, start);
    if (out->len > OTLP_BODY_MAX)
        return error_set_code(converter->err, EFBIG, "it is larger than %zu MiB as protobuf",
                              MIB(OTLP_BODY_MAX));
    return 0;
}

static int add_field(struct converter *converter, const ProtobufCFieldDescriptor *field,
                     struct span value, int depth)
{
    if (field->label != PROTOBUF_C_LABEL_REPEATED)
        return add_value(converter, field, value, depth);
    if (span_type(value) != SPAN_ARRAY)
        return refuse(converter, field->name, value, "an array");
    struct span_cursor cursor = span_elements(value);
    for (struct span element; span_next_element(&cursor, &element);) {
        /* A null is an empty value within an attribute's array, and nothing elsewhere. */
        bool is_kept = span_given(element) || field->descriptor == &otlp__any_value__descriptor;
        if (is_kept && add_value(converter, field, element, depth) < 0)
            return -1;
    }
    return 0;
}

/* True when `name` is `snake_case`, or its camelCase form. */
static bool is_name_of(struct str name, const char *snake_case)
{
    for (size_t i = 0; i < name.len; i++, snake_case++) {
        char expected = *snake_case;
        if (expected == '_' && name.ptr[i] != '_')
            expected = (char)(*++snake_case - 'a' + 'A');
        if (expected == '\0' || name.ptr[i] != expected)
            return false;
    }
    return *snake_case == '\0';
}

static const ProtobufCFieldDescriptor *find_field(const ProtobufCMessageDescriptor *type,
                                                  struct str name)
{
    for (unsigned i = 0; i < type->n_fields; i++) {
        if (is_name_of(name, type->fields[i].name))
            return &type->fields[i];
    }
    return NULL;
}

static int add_message(struct converter *converter, const ProtobufCMessageDescriptor *type,
                       struct span object, int depth)
{
    if (depth > OTLP_DEPTH_MAX)
        return error_set_code(converter->err, EINVAL, "messages are nested more than %d deep",
                              OTLP_DEPTH_MAX);
    struct span_cursor cursor = span_members(object);
    for (struct span name, value; span_next_member(&cursor, &name, &value);) {
        const ProtobufCFieldDescriptor *field = find_field(type, span_raw(name));
        if (field && span_given(value) && add_field(converter, field, value, depth) < 0)
            return -1;
    }
    return 0;
}

int otlp_from_json(const ProtobufCMessageDescriptor *type, struct str json, struct buf *protobuf,
                   struct error *err)
{
    struct span root;
    struct error cause;
    if (span_parse(json, &root, &cause) < 0)
        return error_set_code(err, EINVAL, "%s", cause.message);
    struct converter converter = {.out = protobuf, .start = json.ptr, .err = err};
    if (span_type(root) != SPAN_OBJECT)
        return refuse(&converter, "the request", root, "an object");
    int rc = add_message(&converter, type, root, 1);
    buf_release(&converter.text);
    return rc;
}
