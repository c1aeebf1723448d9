/* An export: one .tar.gz with a data directory's settings, knowledge and telemetry, and no key or
 * password. Every call blocks. Results are written as members of an open object. */
#ifndef TMA1_ARCHIVE_ARCHIVE_H
#define TMA1_ARCHIVE_ARCHIVE_H

#include "tma1/base/json_writer.h"
#include "tma1/store/dump.h"

struct export_order {
    const struct config *config;
    bool with_databases;             /* else only the files */
    const struct dump_source *store; /* NULL leaves out the telemetry */
    bool is_store_shared;
    int fd;
};

/* Writes the archive to `fd`, and its `counts` to `out`. A daemon may be running. */
int archive_export(const struct export_order *order, struct writer *out, struct error *err);

/* Removes the unpacked copies of exports and imports that were killed. */
void archive_remove_abandoned(const char *data_dir);

struct import;

/* Unpacks and checks all of an archive, and changes nothing. Borrows `config`. NULL on failure. */
struct import *import_open(const struct config *config, int fd, struct error *err);
/* Adds what the data directory lacks, so one that failed can be run again. The caller holds the
 * directory's lock, unless it is a dry run and import_has_store is false. */
int import_apply(struct import *import, bool is_dry_run, struct writer *out, struct error *err);
/* Whether the directory holds telemetry already. */
bool import_has_store(const struct import *import);
void import_close(struct import *import);

#endif
