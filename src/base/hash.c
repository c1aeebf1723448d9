#include "tma1/base/hash.h"

#include <xxhash.h>

static void put_little_endian(unsigned char out[8], uint64_t value)
{
    for (size_t i = 0; i < 8; i++)
        out[i] = (unsigned char)(value >> (8 * i));
}

static void mix(struct hash *hash, uint64_t high, uint64_t low)
{
    unsigned char bytes[32];
    put_little_endian(bytes, hash->high);
    put_little_endian(bytes + 8, hash->low);
    put_little_endian(bytes + 16, high);
    put_little_endian(bytes + 24, low);
    XXH128_hash_t mixed = XXH3_128bits(bytes, sizeof(bytes));
    *hash = (struct hash){mixed.high64, mixed.low64};
}

uint64_t hash_bytes(struct str bytes)
{
    return XXH3_64bits(bytes.ptr, bytes.len);
}

void hash_add(struct hash *hash, struct str part)
{
    XXH128_hash_t digest = XXH3_128bits(part.ptr, part.len);
    mix(hash, digest.high64, digest.low64);
}

void hash_add_int(struct hash *hash, int64_t part)
{
    mix(hash, 0, (uint64_t)part);
}

struct str hash_format(struct hash hash, char out[HASH_TEXT_SIZE])
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < 16; i++) {
        out[i] = digits[(hash.high >> (60 - 4 * i)) & 0xF];
        out[16 + i] = digits[(hash.low >> (60 - 4 * i)) & 0xF];
    }
    out[HASH_TEXT_SIZE - 1] = '\0';
    return (struct str){out, HASH_TEXT_SIZE - 1};
}
