/* `<data>/engine.json`: which engine the data directory uses, and what has opened it. */
#ifndef TMA1_STORE_CHOICE_H
#define TMA1_STORE_CHOICE_H

#include "greptime/version.h"
#include "tma1/config/config.h"

#define CHOICE_REASON_SIZE 1024

/* A text that is not known is empty. */
struct choice {
    enum engine engine; /* ENGINE_AUTO while none is recorded */
    char reason[CHOICE_REASON_SIZE];
    char data_version[VERSION_SIZE]; /* the newest GreptimeDB that has opened the data */
    char installed_tag[VERSION_SIZE];
    char installed_version[VERSION_SIZE]; /* what that release calls itself */
};

/* A missing file gives an empty choice. A broken one is an error: a guess could hide data. */
int choice_load(const struct config *config, struct choice *choice, struct error *err);
/* Writes nothing when the file says the same already. */
int choice_save(const struct config *config, const struct choice *choice, struct error *err);

#endif
