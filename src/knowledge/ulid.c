#include "tma1/knowledge/ulid.h"

#include <stdlib.h>
#include <string.h>
#include <uv.h>

#define TIME_DIGITS 10
#define RANDOM_DIGITS (ULID_LENGTH - TIME_DIGITS)
#define DIGIT_BITS 5
#define DIGIT_MASK 31

static const char alphabet[] = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";

struct str ulid_mint(struct arena *arena, int64_t now_ms)
{
    static _Thread_local int64_t last_ms = -1;
    static _Thread_local unsigned char digits[RANDOM_DIGITS];
    if (now_ms != last_ms) {
        if (uv_random(NULL, NULL, digits, sizeof(digits), 0, NULL) < 0)
            abort();
        digits[0] &= DIGIT_MASK >> 1; /* room to count up */
        last_ms = now_ms;
    } else {
        for (int i = RANDOM_DIGITS - 1; i >= 0 && (++digits[i] & DIGIT_MASK) == 0;)
            i--;
    }
    char id[ULID_LENGTH];
    for (int i = 0; i < TIME_DIGITS; i++)
        id[i] = alphabet[((uint64_t)now_ms >> (DIGIT_BITS * (TIME_DIGITS - 1 - i))) & DIGIT_MASK];
    for (int i = 0; i < RANDOM_DIGITS; i++)
        id[TIME_DIGITS + i] = alphabet[digits[i] & DIGIT_MASK];
    return arena_copy(arena, (struct str){id, sizeof(id)});
}

bool ulid_is_valid(struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (!memchr(alphabet, text.ptr[i], sizeof(alphabet) - 1))
            return false;
    }
    return text.len == ULID_LENGTH;
}
