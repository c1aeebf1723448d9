/* The raw OTLP tables of the built-in store, laid out as GreptimeDB lays them out. */
#ifndef TMA1_STORE_BUILTIN_OTLP_WRITE_H
#define TMA1_STORE_BUILTIN_OTLP_WRITE_H

#include "tma1/otlp/otlp.h"

struct catalog;

/* On the writer thread, inside a transaction that the caller commits on 0 and rolls back on -1.
 * Appends the protobuf reply (empty, or partial_success) to `reply`. */
int otlp_write(struct catalog *catalog, struct otlp_request *request, struct buf *reply,
               struct error *err);

#endif
