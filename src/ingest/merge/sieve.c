#include "sieve.h"

#include "tma1/base/alloc.h"

#include <stdlib.h>

/* Half a megabyte, which is wrong once in a hundred times when it holds 300,000. */
#define WORDS ((size_t)1 << 16)

static size_t word_of(uint64_t hash)
{
    return (size_t)(hash >> 32) % WORDS;
}

static uint64_t bits_of(uint64_t hash)
{
    const uint64_t one = 1;
    return one << hash % 64 | one << (hash >> 6) % 64 | one << (hash >> 12) % 64;
}

void sieve_init(struct sieve *sieve)
{
    sieve->words = xcalloc(WORDS, sizeof(*sieve->words));
}

void sieve_release(struct sieve *sieve)
{
    free(sieve->words);
    sieve->words = NULL;
}

void sieve_add(struct sieve *sieve, uint64_t hash)
{
    if (sieve->words)
        sieve->words[word_of(hash)] |= bits_of(hash);
}

bool sieve_may_hold(const struct sieve *sieve, uint64_t hash)
{
    return !sieve->words || (sieve->words[word_of(hash)] & bits_of(hash)) == bits_of(hash);
}
