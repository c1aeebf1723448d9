/* Checks a release's archive and takes the program out of it. Blocks, so it is for a worker. */
#ifndef TMA1_STORE_GREPTIME_UNPACK_H
#define TMA1_STORE_GREPTIME_UNPACK_H

#include "tma1/base/error.h"
#include "tma1/base/sha256.h"

#include <stdatomic.h>

struct unpack {
    const char *archive;
    const char *sha256;  /* in hex, of either case */
    const char *program; /* the only file written, whatever paths the archive holds */
    atomic_bool cancelled;
};

/* The code is EBADMSG when the checksum differs. A failure leaves no program behind. */
int unpack_program(struct unpack *unpack, struct error *err);

#endif
