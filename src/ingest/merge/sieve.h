/* A Bloom filter. It spares a first import the lookups that would find nothing. */
#ifndef TMA1_INGEST_SIEVE_H
#define TMA1_INGEST_SIEVE_H

#include <stdbool.h>
#include <stdint.h>

/* A zeroed or released one may hold anything, and adding to it does nothing. */
struct sieve {
    uint64_t *words;
};

/* Makes a zeroed one empty. */
void sieve_init(struct sieve *sieve);
void sieve_release(struct sieve *sieve);
void sieve_add(struct sieve *sieve, uint64_t hash);
/* False only for what was never added. */
bool sieve_may_hold(const struct sieve *sieve, uint64_t hash);

#endif
