/* The parts of a price file below the level of a model. */
#ifndef TMA1_INGEST_PRICES_FILE_H
#define TMA1_INGEST_PRICES_FILE_H

#include "prices_list.h"

#include <jansson.h>

/* Reads a price or multiplier; null unlists it. `key` is for the error. */
int price_read(int64_t *millionths, const char *key, const json_t *value, struct error *err);

/* A model with nothing listed. */
void model_price_init(struct model_price *model);
/* Sets the keys that `entry` gives and keeps the rest. */
int model_price_read(struct model_price *model, json_t *entry, struct error *err);

#endif
