/* Changes to the price files. Each replaces one file whole, and only if all layers can then be
 * read together. They block, and take turns with other threads and processes.
 *
 * A failure's code is EINVAL when what was asked for is at fault, and ENOENT when there is nothing
 * to remove. */
#ifndef TMA1_INGEST_PRICES_EDIT_H
#define TMA1_INGEST_PRICES_EDIT_H

#include "tma1/base/json_writer.h"
#include "tma1/ingest/prices.h"

#define LITELLM_URL \
    "https://raw.githubusercontent.com/BerriAI/litellm/main/model_prices_and_context_window.json"
#define LITELLM_TABLE_MAX ((size_t)32 * 1024 * 1024)

struct price_edit {
    struct str model;
    struct str from; /* RFC 3339 with an offset; empty for all time */
    struct str keys; /* a JSON object with keys of a model's entry */
};

/* Reads a time as a price file has it. */
bool prices_parse_time(struct str time, int64_t *ms);

/* Sets those keys among the user's own prices, and keeps the others. */
int prices_set(const char *user_path, const struct price_edit *edit, struct error *err);
/* Removes the model's change from that time, or without one all of the user's prices for it. */
int prices_unset(const char *user_path, const struct price_edit *edit, struct error *err);

struct price_import {
    struct str table;  /* LiteLLM's JSON */
    struct str source; /* where it came from, for people */
    int64_t models;    /* the two are set on success */
    int64_t skipped;
};

/* Takes the place of any earlier import. */
int prices_import(const char *user_path, struct price_import *import, struct error *err);
int prices_unimport(const char *user_path, struct error *err);

#endif
