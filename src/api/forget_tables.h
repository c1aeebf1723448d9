/* Where the store holds rows of what an order names. */
#ifndef TMA1_API_FORGET_TABLES_H
#define TMA1_API_FORGET_TABLES_H

#include "tma1/ingest/forget.h"

struct forget_table {
    struct str name;
    struct buf count;   /* statements */
    struct buf removal; /* empty where the engine allows none */
};

/* Fill in the first five, and zero the rest. */
struct forget_tables {
    const struct forget_order *order;
    bool is_builtin;
    bool is_shared; /* others may have a folder of the same name, so only `host` and `user` count */
    struct str host;
    struct str user;

    struct forget_table *items;
    size_t count;
    struct arena arena;
};

#define FORGET_CATALOGUE_QUERIES 2

void forget_tables_ask(struct buf queries[FORGET_CATALOGUE_QUERIES], struct str database);
/* Takes the replies to those queries. */
void forget_tables_find(struct forget_tables *tables, const struct str replies[]);
void forget_tables_release(struct forget_tables *tables);

#endif
