/* Carries knowledge from one data directory to another. Every call blocks. */
#ifndef TMA1_KNOWLEDGE_TRANSFER_H
#define TMA1_KNOWLEDGE_TRANSFER_H

#include "tma1/base/tally.h"
#include "tma1/config/config.h"

#include "tma1/base/buf.h"

/* Of an item's file that is carried, whether it parses or not. */
#define KNOWLEDGE_FILE_MAX ((size_t)16 * 1024 * 1024)

/* Whether a relative path is "memory/<project>/<name>.md" or the same under "notes". */
bool knowledge_is_item_path(struct str path);
/* Calls `take` with each such path in the directory, in order, until it fails. */
int knowledge_each_item(const char *data_dir,
                        int (*take)(void *arg, const char *path, struct error *err), void *arg,
                        struct error *err);

struct knowledge_import {
    const struct config *config; /* the caller holds its data directory's lock, but in a dry run */
    const char *folder;          /* laid out as a data directory; what it holds may be moved away */
    const char *scratch;         /* an empty folder */
    bool is_dry_run;

    struct tally memories;
    struct tally notes;
    struct tally records;  /* the rows of knowledge.db that no file holds */
    struct buf collisions; /* the paths that we use for other items, each ended by a newline */
};

/* Fails unless this release can read the folder's knowledge.db, if there is one. */
int knowledge_check_copy(const char *folder, struct error *err);
/* Adds the items and records whose ids are new here. Release `collisions` either way. */
int knowledge_import(struct knowledge_import *import, struct error *err);

#endif
