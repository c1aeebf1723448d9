/* Protobuf's whole numbers: seven bits in each byte, the lowest first. */
#ifndef TMA1_BASE_VARINT_H
#define TMA1_BASE_VARINT_H

#include "tma1/base/str.h"

#define VARINT_MAX_LEN 10

/* Takes one off `*rest`. Returns false, taking nothing, when it is cut short or too long. */
static inline bool varint_take(struct str *rest, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < rest->len && i < VARINT_MAX_LEN; i++) {
        unsigned char byte = (unsigned char)rest->ptr[i];
        *value |= (uint64_t)(byte & 0x7F) << (7 * i);
        if (byte < 0x80) {
            *rest = (struct str){rest->ptr + i + 1, rest->len - i - 1};
            return true;
        }
    }
    return false;
}

/* Returns its length. */
static inline size_t varint_write(char out[VARINT_MAX_LEN], uint64_t value)
{
    size_t len = 0;
    for (; value >= 0x80; value >>= 7)
        out[len++] = (char)(value | 0x80);
    out[len++] = (char)value;
    return len;
}

#endif
