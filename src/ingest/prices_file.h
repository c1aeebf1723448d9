/* The parts of a price file. */
#ifndef TMA1_INGEST_PRICES_FILE_H
#define TMA1_INGEST_PRICES_FILE_H

#include "prices_list.h"

#include "tma1/ingest/prices_edit.h"

#include <jansson.h>

#define PLAIN_VERSION 1
#define DATED_VERSION 2 /* adds "changes" */
#define CHANGES_KEY "changes"
#define FROM_KEY "from"

/* Checks the top level only. A blank text is an empty object. NULL on failure. */
json_t *price_document_parse(struct str text, size_t flags, struct error *err);

struct price_reading {
    struct arena *arena;
    enum price_layer layer;
    const struct vendor_price *vendor; /* for a model that has none yet; may be NULL */
};

/* Applies a model's entry and its dated changes to a copy of the history's periods. */
int price_history_read(struct price_history *history, json_t *entry,
                       const struct price_reading *reading, struct error *err);
/* The `from` of one of an entry's changes. */
int price_change_time(const json_t *change, int64_t *from_ms, struct error *err);

/* LiteLLM's table as a price file. Sets the import's counts. NULL on failure. */
json_t *litellm_convert(struct price_import *import, struct error *err);

/* Reads a price or multiplier; null unlists it. `key` is for the error. */
int price_read(int64_t *millionths, const char *key, const json_t *value, struct error *err);

/* A model with nothing listed. */
void model_price_init(struct model_price *model);
/* Sets the keys that the object gives and keeps the rest. `other_key` is the caller's to read. */
int model_price_read(struct model_price *model, json_t *entry, const char *other_key,
                     struct error *err);
/* Writes what is listed into an open object, under the keys of a price file. */
void model_price_write(struct writer *out, const struct model_price *model);
/* The other key that names the same price, or NULL. */
const char *price_key_twin(const char *key);

#endif
