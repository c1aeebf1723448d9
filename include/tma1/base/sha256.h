/* SHA-256, for hashes that other programs make or check. For our own, see hash.h. */
#ifndef TMA1_BASE_SHA256_H
#define TMA1_BASE_SHA256_H

#include "tma1/base/hex.h"

#define SHA256_BYTES 32
#define SHA256_TEXT_SIZE HEX_TEXT_SIZE(SHA256_BYTES)

/* Writes 64 hex digits and returns them. */
struct str sha256_format(struct str bytes, char out[SHA256_TEXT_SIZE]);

#endif
