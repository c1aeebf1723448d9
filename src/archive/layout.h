/* What an archive holds, and the private folder in which it is gathered or unpacked. */
#ifndef TMA1_ARCHIVE_LAYOUT_H
#define TMA1_ARCHIVE_LAYOUT_H

#include "tma1/config/config.h"

#define ARCHIVE_FORMAT "tma1-export"
#define ARCHIVE_VERSION 1

#define MANIFEST_ENTRY "manifest.json"
#define SETTINGS_ENTRY "settings.json"
#define DOCKET_ENTRY "docket.db"
#define TELEMETRY_FOLDER "telemetry"
#define LEDGER_ENTRY TELEMETRY_FOLDER "/ledger.db"
#define SMALL_ENTRY_MAX ((size_t)16 * 1024 * 1024)

/* Budgets, prices and what was forgotten, which are carried as they are. Ends with NULL. */
extern const char *const carried_files[];

/* How large an entry of that name may be; 0 when no archive has one. */
size_t entry_max_bytes(struct str name);

/* It lies in the data directory, whose disk has room for such things. */
struct staging {
    const char *data_dir;
    const char *folder; /* NULL until it is made */
    bool made_data_dir;
    struct arena arena;
};

/* Also removes those of processes that were killed. Close it whatever the result. */
int staging_open(struct staging *staging, const char *data_dir, struct error *err);
/* Both live as long as it does. */
const char *staged(struct staging *staging, const char *name);
const char *in_data_dir(struct staging *staging, const char *name);
/* Removes it, and a data directory that was made only for it. */
void staging_close(struct staging *staging);

#endif
