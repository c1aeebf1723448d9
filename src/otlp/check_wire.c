/* A pass over protobuf bytes before protobuf-c sees them. That library recurses without limit,
 * merges a message given twice in quadratic time, and does not say why it failed. */
#include "request.h"

#include "tma1/base/varint.h"

#include <errno.h>

#define FIELD_NUMBER_MAX ((1 << 29) - 1)

struct checker {
    const char *start;
    size_t fields;
    struct error *err;
};

enum wire_type otlp_wire_type(const ProtobufCFieldDescriptor *field)
{
    switch (field->type) {
    case PROTOBUF_C_TYPE_BYTES:
    case PROTOBUF_C_TYPE_MESSAGE:
        return WIRE_LENGTH;
    case PROTOBUF_C_TYPE_FIXED64:
    case PROTOBUF_C_TYPE_SFIXED64:
    case PROTOBUF_C_TYPE_DOUBLE:
        return WIRE_FIXED64;
    case PROTOBUF_C_TYPE_FIXED32:
        return WIRE_FIXED32;
    default:
        return WIRE_VARINT;
    }
}

/* Takes one value off `*rest`. Returns what is wrong with it, or NULL. */
static const char *take_value(struct str *rest, unsigned wire_type, struct str *payload)
{
    uint64_t len;
    switch (wire_type) {
    case WIRE_VARINT:
        return varint_take(rest, &len) ? NULL : "is cut short";
    case WIRE_FIXED64:
        len = 8;
        break;
    case WIRE_FIXED32:
        len = 4;
        break;
    case WIRE_LENGTH:
        if (!varint_take(rest, &len))
            return "is cut short";
        break;
    default:
        return "has an unknown wire type";
    }
    if (len > rest->len)
        return "is cut short";
    *payload = (struct str){rest->ptr, len};
    *rest = (struct str){rest->ptr + len, rest->len - len};
    return NULL;
}

/* `*seen` has a bit for each field of the enclosing message that has come before. */
static const char *check_known(struct checker *checker, const ProtobufCFieldDescriptor *field,
                               unsigned wire_type, struct str payload, uint32_t *seen)
{
    enum wire_type expected = otlp_wire_type(field);
    bool repeated = field->label == PROTOBUF_C_LABEL_REPEATED;
    if (repeated && wire_type == WIRE_LENGTH && expected != WIRE_LENGTH) {
        struct str element;
        for (; payload.len > 0; checker->fields++) {
            if (take_value(&payload, expected, &element))
                return "is cut short";
        }
        return NULL;
    }
    if (wire_type != expected)
        return "has the wrong type";
    uint32_t bit = UINT32_C(1) << field->id;
    if (!repeated && field->type == PROTOBUF_C_TYPE_MESSAGE && (*seen & bit))
        return "is given twice";
    *seen |= bit;
    return NULL;
}

/* Most types number their fields from 1 without a gap. */
static const ProtobufCFieldDescriptor *field_of(const ProtobufCMessageDescriptor *type,
                                                unsigned number)
{
    bool is_in_place = number <= type->n_fields && type->fields[number - 1].id == number;
    return is_in_place ? &type->fields[number - 1]
                       : protobuf_c_message_descriptor_get_field(type, number);
}

static int check_message(struct checker *checker, const ProtobufCMessageDescriptor *type,
                         struct str rest, int depth)
{
    if (depth > OTLP_DEPTH_MAX)
        return error_set_code(checker->err, EINVAL, "messages are nested more than %d deep",
                              OTLP_DEPTH_MAX);
    uint32_t seen = 0;
    while (rest.len > 0) {
        ptrdiff_t offset = rest.ptr - checker->start;
        uint64_t tag;
        if (!varint_take(&rest, &tag) || tag >> 3 == 0 || tag >> 3 > FIELD_NUMBER_MAX)
            return error_set_code(checker->err, EINVAL,
                                  "invalid protobuf: bad field number in %s at byte %td",
                                  type->short_name, offset);
        const ProtobufCFieldDescriptor *field = field_of(type, (unsigned)(tag >> 3));
        struct str payload = STR_EMPTY;
        const char *problem = take_value(&rest, tag & 7, &payload);
        if (!problem && field)
            problem = check_known(checker, field, tag & 7, payload, &seen);
        if (problem)
            return error_set_code(checker->err, EINVAL, "invalid protobuf: %s of %s %s at byte %td",
                                  field ? field->name : "a field", type->short_name, problem,
                                  offset);
        if (++checker->fields > OTLP_FIELDS_MAX)
            return error_set_code(checker->err, EFBIG, "it has more than %d fields",
                                  OTLP_FIELDS_MAX);
        if (field && field->type == PROTOBUF_C_TYPE_MESSAGE &&
            check_message(checker, field->descriptor, payload, depth + 1) < 0)
            return -1;
    }
    return 0;
}

int otlp_check_wire(const ProtobufCMessageDescriptor *type, struct str protobuf, struct error *err)
{
    struct checker checker = {.start = protobuf.ptr, .err = err};
    return check_message(&checker, type, protobuf, 1);
}
