/* Reading one file of dump.h, which may have come from anywhere. */
#ifndef TMA1_STORE_MIGRATE_DUMP_FILE_H
#define TMA1_STORE_MIGRATE_DUMP_FILE_H

#include "shape.h"

#include <stdio.h>

struct dump_file {
    struct shape shape;
    struct span *cells; /* of the current row, one for each column */

    FILE *stream;
    struct buf line;
    int64_t line_number;
};

/* Whether a table of that name belongs in a dump. */
bool dump_holds_table(struct str name);
/* Reads the description. Close the file whatever the result. */
int dump_file_open(struct dump_file *file, const char *path, struct error *err);
/* Returns 1 for a row, 0 at the end, or -1. */
int dump_file_next(struct dump_file *file, struct error *err);
void dump_file_close(struct dump_file *file);

#endif
