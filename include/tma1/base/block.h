/* Tests of sixteen bytes at once. Each gives a mask whose bit i stands for at[i], and reads all
 * sixteen, so the caller sees to it that they are there. */
#ifndef TMA1_BASE_BLOCK_H
#define TMA1_BASE_BLOCK_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define BLOCK_BYTES 16

typedef signed char block_vector __attribute__((vector_size(BLOCK_BYTES)));

static inline block_vector block_load(const char *at)
{
    block_vector bytes;
    memcpy(&bytes, at, sizeof(bytes));
    return bytes;
}

/* Each byte of `verdicts` is 0 or -1. */
static inline uint32_t block_mask(block_vector verdicts)
{
#ifdef __SSE2__
    typedef char native_vector __attribute__((vector_size(BLOCK_BYTES)));
    return (uint32_t)__builtin_ia32_pmovmskb128((native_vector)verdicts);
#else
    /* Each byte keeps its own bit, and a multiplication sums eight of them in the top byte. */
    const block_vector bits = {1, 2, 4, 8, 16, 32, 64, -128, 1, 2, 4, 8, 16, 32, 64, -128};
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t halves[2];
    verdicts &= bits;
    memcpy(halves, &verdicts, sizeof(halves));
    return (uint32_t)(halves[0] * ones >> 56 | (halves[1] * ones >> 56) << 8);
#endif
}

static inline uint32_t block_equal(const char *at, char wanted)
{
    return block_mask(block_load(at) == (signed char)wanted);
}

/* The bytes below `least`, and those beyond ASCII. */
static inline uint32_t block_outside(const char *at, char least)
{
    return block_mask(block_load(at) < (signed char)least);
}

static inline uint32_t block_between(const char *at, char least, char most)
{
    block_vector bytes = block_load(at);
    return block_mask((bytes >= (signed char)least) & (bytes <= (signed char)most));
}

/* The place of the first byte that `mask` marks, or BLOCK_BYTES. */
static inline size_t block_first(uint32_t mask)
{
    return (size_t)__builtin_ctz(mask | 1U << BLOCK_BYTES);
}

#endif
