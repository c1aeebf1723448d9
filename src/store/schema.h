/* Brings a store's tables up to date. */
#ifndef TMA1_STORE_SCHEMA_H
#define TMA1_STORE_SCHEMA_H

#include "client.h"

struct schema_options {
    const struct config *config;
    enum engine engine;
    const struct endpoint *endpoint;
    bool repair; /* create what is missing even when the ledger says that all is there */
    /* STORE_REJECT means that trying again cannot help. `problem` is borrowed. */
    void (*done)(enum store_verdict verdict, const char *problem, void *arg);
    void *arg;
};

/* `done` runs exactly once, from the loop. A run that is cut short can be repeated. */
void schema_apply(struct client *client, const struct schema_options *options);

#endif
