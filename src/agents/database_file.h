/* Opens another program's SQLite file without locks, and tells whether it has been disturbed. */
#ifndef TMA1_AGENTS_DATABASE_FILE_H
#define TMA1_AGENTS_DATABASE_FILE_H

#include "tma1/base/error.h"
#include "tma1/base/hash.h"

#include <sqlite3.h>

struct database_file {
    sqlite3 *db;
    char *path;
    struct hash condition; /* when it was opened */
};

/* Fails as database_open_foreign does. Close it in either case. */
int database_file_open(struct database_file *file, const char *path, struct error *err);
void database_file_close(struct database_file *file);
bool database_file_is_intact(const struct database_file *file);

#endif
