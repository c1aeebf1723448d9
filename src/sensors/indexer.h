/* Tells what kind of project a folder holds, from the names near its top. Blocking. */
#ifndef TMA1_SENSORS_INDEXER_H
#define TMA1_SENSORS_INDEXER_H

#include "tma1/sensors/sensors.h"

/* The texts are in `arena`, or are constants. `indexed_ms` is left 0. */
struct project_index indexer_read(struct arena *arena, const char *tree);

#endif
