#include "fields.h"

#include <string.h>

#define AT(type, row, field) ((type *)(void *)((char *)(row) + (field)->offset))
#define CONST_AT(type, row, field) \
    ((const type *)(const void *)((const char *)(row) + (field)->offset))

/* Seven bits to a byte, the sign in the lowest, so that small numbers of either sign are short. */
static void pack_number(struct buf *out, int64_t number)
{
    uint64_t bits = ((uint64_t)number << 1) ^ (number < 0 ? UINT64_MAX : 0);
    unsigned char bytes[10];
    size_t len = 0;
    for (; bits >= 0x80; bits >>= 7)
        bytes[len++] = (unsigned char)(bits | 0x80);
    bytes[len++] = (unsigned char)bits;
    buf_add(out, bytes, len);
}

static bool unpack_number(struct str *rest, int64_t *number)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < rest->len && i < 10; i++) {
        unsigned char byte = (unsigned char)rest->ptr[i];
        bits |= (uint64_t)(byte & 0x7F) << (7 * i);
        if (byte < 0x80) {
            *number = (int64_t)((bits >> 1) ^ (bits & 1 ? UINT64_MAX : 0));
            *rest = str_skip(*rest, i + 1);
            return true;
        }
    }
    return false;
}

/* A field of any type, seen alike. */
struct value {
    bool is_empty;
    int64_t number;
    struct str text;
};

static struct value value_of(const struct field *field, const void *row)
{
    if (field->type == FIELD_TEXT) {
        struct str text = *CONST_AT(struct str, row, field);
        return (struct value){.is_empty = text.len == 0, .text = text};
    }
    if (field->type == FIELD_INT) {
        int64_t number = *CONST_AT(int64_t, row, field);
        return (struct value){.is_empty = number == 0, .number = number};
    }
    struct maybe maybe = *CONST_AT(struct maybe, row, field);
    return (struct value){.is_empty = !maybe.known, .number = maybe.known ? maybe.value : 0};
}

static void set_value(const struct field *field, void *row, struct value value)
{
    if (field->type == FIELD_TEXT)
        *AT(struct str, row, field) = value.text;
    else if (field->type == FIELD_INT)
        *AT(int64_t, row, field) = value.number;
    else
        *AT(struct maybe, row, field) = (struct maybe){!value.is_empty, value.number};
}

static int compare_values(struct value a, struct value b)
{
    if (a.is_empty != b.is_empty)
        return a.is_empty ? -1 : 1;
    if (a.number != b.number)
        return a.number < b.number ? -1 : 1;
    return str_compare(a.text, b.text);
}

void fields_pack(struct buf *out, const struct fields *fields, const void *row)
{
    for (size_t i = 0; i < fields->count; i++) {
        const struct field *field = &fields->items[i];
        struct value value = value_of(field, row);
        if (field->type == FIELD_MAYBE)
            pack_number(out, !value.is_empty);
        if (field->type == FIELD_TEXT) {
            pack_number(out, (int64_t)value.text.len);
            buf_add_str(out, value.text);
        } else if (field->type == FIELD_INT || !value.is_empty) {
            pack_number(out, value.number);
        }
    }
}

bool fields_unpack(struct str packed, const struct fields *fields, void *row)
{
    memset(row, 0, fields->row_size);
    for (size_t i = 0; i < fields->count && packed.len > 0; i++) {
        const struct field *field = &fields->items[i];
        struct value value = {0};
        if (!unpack_number(&packed, &value.number))
            return false;
        if (field->type == FIELD_TEXT) {
            if (value.number < 0 || (uint64_t)value.number > packed.len)
                return false;
            value.text = str_head(packed, (size_t)value.number);
            packed = str_skip(packed, value.text.len);
        } else if (field->type == FIELD_MAYBE) {
            value.is_empty = value.number == 0;
            if (!value.is_empty && !unpack_number(&packed, &value.number))
                return false;
        }
        set_value(field, row, value);
    }
    return true;
}

bool fields_equal(const struct fields *fields, const void *a, const void *b)
{
    for (size_t i = 0; i < fields->count; i++) {
        const struct field *field = &fields->items[i];
        if (compare_values(value_of(field, a), value_of(field, b)) != 0)
            return false;
    }
    return true;
}

void fields_merge(const struct fields *fields, enum field_group group, void *row, const void *other,
                  bool other_is_better)
{
    for (size_t i = 0; i < fields->count; i++) {
        const struct field *field = &fields->items[i];
        if (field->group == OWNER && group == BY_ORIGIN && other_is_better)
            set_value(field, row, value_of(field, other));
        if (field->group != group)
            continue;
        struct value own = value_of(field, row);
        struct value offered = value_of(field, other);
        bool take = group == GREATEST ? compare_values(offered, own) > 0
                                      : !offered.is_empty && (other_is_better || own.is_empty);
        if (take)
            set_value(field, row, offered);
    }
}

void fields_keep(struct arena *arena, const struct fields *fields, void *row)
{
    for (const struct field *field = fields->items; field < fields->items + fields->count;
         field++) {
        struct str *text = (struct str *)(void *)((char *)row + field->offset);
        if (field->type == FIELD_TEXT)
            *text = arena_copy(arena, *text);
    }
}
