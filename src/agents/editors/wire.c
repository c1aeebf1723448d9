#include "wire.h"

#include "tma1/base/clock.h"
#include "tma1/base/varint.h"

enum encoding {
    ENCODED_NUMBER = 0,
    ENCODED_8_BYTES = 1,
    ENCODED_BYTES = 2,
    ENCODED_4_BYTES = 5,
};

struct wire_field {
    uint64_t number;
    uint64_t encoding;
    uint64_t value; /* or the length of `bytes` */
    struct str bytes;
};

static bool take_field(struct str *rest, struct wire_field *field)
{
    uint64_t tag;
    if (!varint_take(rest, &tag) || tag >> 3 == 0)
        return false;
    *field = (struct wire_field){tag >> 3, tag & 7};
    if (field->encoding == ENCODED_NUMBER)
        return varint_take(rest, &field->value);
    if (field->encoding == ENCODED_8_BYTES || field->encoding == ENCODED_4_BYTES)
        field->value = field->encoding == ENCODED_8_BYTES ? 8 : 4;
    else if (field->encoding != ENCODED_BYTES || !varint_take(rest, &field->value))
        return false;
    if (field->value > rest->len)
        return false;
    field->bytes = str_head(*rest, field->value);
    *rest = str_skip(*rest, field->value);
    return true;
}

static bool find(struct str *rest, uint64_t number, enum encoding encoding,
                 struct wire_field *field)
{
    while (take_field(rest, field)) {
        if (field->number == number && field->encoding == encoding)
            return true;
    }
    return false;
}

bool wire_next(struct str *rest, uint64_t number, struct str *value)
{
    struct wire_field field;
    bool is_found = find(rest, number, ENCODED_BYTES, &field);
    *value = is_found ? field.bytes : STR_EMPTY;
    return is_found;
}

bool wire_is_whole(struct str message)
{
    struct wire_field field;
    while (message.len > 0) {
        if (!take_field(&message, &field))
            return false;
    }
    return true;
}

static bool find_at(struct str message, const char *path, enum encoding encoding,
                    struct wire_field *field)
{
    struct str step;
    *field = (struct wire_field){.bytes = message};
    for (struct str steps = str_of(path); str_split(&steps, '.', &step);) {
        int64_t number = 0;
        str_to_int(step, &number);
        message = field->bytes;
        if (!find(&message, (uint64_t)number, steps.len > 0 ? ENCODED_BYTES : encoding, field))
            return false;
    }
    return true;
}

struct str wire_bytes(struct str message, const char *path)
{
    struct wire_field field;
    return find_at(message, path, ENCODED_BYTES, &field) ? field.bytes : STR_EMPTY;
}

struct maybe wire_number(struct str message, const char *path)
{
    struct wire_field field;
    if (!find_at(message, path, ENCODED_NUMBER, &field))
        return (struct maybe){0};
    return KNOWN((int64_t)field.value);
}

struct maybe wire_ms(struct str message, const char *path)
{
    struct str time = wire_bytes(message, path);
    int64_t seconds = wire_number(time, "1").value;
    int64_t nanos = wire_number(time, "2").value;
    if (time.len == 0 || seconds < 0 || seconds > UINT32_MAX || nanos < 0)
        return (struct maybe){0};
    return KNOWN(seconds * MS_PER_SECOND + nanos / NS_PER_MS);
}
