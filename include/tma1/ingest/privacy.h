/* What must not be stored: excluded folders, what was forgotten, and text when only numbers are
 * kept. Blocking; each object is for one thread at a time. */
#ifndef TMA1_INGEST_PRIVACY_H
#define TMA1_INGEST_PRIVACY_H

#include "tma1/agents/records.h"
#include "tma1/config/privacy.h"

/* `<data>/forgotten`: the line "tma1-forgotten 1", then "<kind> <hash> <time>" for each thing that
 * was forgotten. It is only ever added to, and is no part of the ledger, which may be deleted. */
#define FORGOTTEN_FILE "forgotten"

/* The letters are stored. */
enum forgotten_kind {
    FORGOTTEN_SESSION = 's',
    FORGOTTEN_FOLDER = 'f', /* up to its time */
    FORGOTTEN_ITEM = 'i',   /* a call, tool call or message, which a fork's file may repeat */
};

struct tombstone {
    uint64_t hash;
    int64_t time_ms;
    char kind;
};

/* A zeroed one is empty. */
struct forgotten {
    struct tombstone *items;
    size_t count;
    size_t sorted_count; /* only these are found */
    size_t capacity;
};

/* A missing file is empty. One that is damaged or newer is a failure, since going on would import
 * what was forgotten. */
int forgotten_load(struct forgotten *forgotten, const char *data_dir, bool with_items,
                   struct error *err);
void forgotten_release(struct forgotten *forgotten);
/* `hash` is hash_bytes of the id or path. It is found once it has been saved. */
void forgotten_add(struct forgotten *forgotten, enum forgotten_kind kind, uint64_t hash,
                   int64_t time_ms);
int forgotten_save(struct forgotten *forgotten, const char *data_dir, struct error *err);
/* NULL when there is none. */
const struct tombstone *forgotten_find(const struct forgotten *forgotten, enum forgotten_kind kind,
                                       struct str name);
/* When a folder that holds `path` was last forgotten, or 0. */
int64_t forgotten_until(const struct forgotten *forgotten, struct str path);

/* The excluded folders, absolute, each also with its links resolved. A zeroed one has none. */
struct exclusions {
    struct buf folders; /* each ended by a NUL */
};

void exclusions_set(struct exclusions *exclusions, const struct privacy_config *privacy,
                    const char *home);
void exclusions_release(struct exclusions *exclusions);
/* The excluded folder that holds `path`, or empty. */
struct str exclusions_find(const struct exclusions *exclusions, struct str path);

/* Leaves numbers, ids, names and paths. A message keeps nothing worth storing. */
void record_drop_text(struct record *record);
void tool_drop_text(struct tool *tool);
/* Whether a text column of tma1's own tables holds an id, a name, a keyword or a path. */
bool column_is_plain(struct str column);

#endif
