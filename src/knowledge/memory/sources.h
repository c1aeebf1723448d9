/* The files of items, and the index that follows them. A path here is relative to the data
 * directory: "memory/<project>/<name>.md" or "notes/<project>/<name>.md". */
#ifndef TMA1_KNOWLEDGE_MEMORY_SOURCES_H
#define TMA1_KNOWLEDGE_MEMORY_SOURCES_H

#include "items.h"

#define ITEM_SUFFIX ".md"

struct str source_path(struct corpus *corpus, struct str project, struct str name, bool is_note);
struct str source_of(struct corpus *corpus, const struct item *item);
const char *source_absolute(struct corpus *corpus, struct str path);
/* False for hidden files, and for what editors and replacements leave beside ours. */
bool source_has_name(struct str file_name);

/* Reads a file and makes the index agree with it, whatever the outcome. The code is ENOENT when it
 * is not there, and EINVAL for any other problem. */
int source_read(struct corpus *corpus, struct str path, struct item *item, struct error *err);
/* Makes the index agree with a file, trusting an unchanged stat unless `is_thorough`. Returns
 * whether anything changed. */
bool source_follow(struct corpus *corpus, struct str path, bool is_thorough);
/* The SHA-256 of the file, or empty when there is none. */
struct str source_hash(struct corpus *corpus, struct str path);

/* rows.c: an item's rows in all tables. */
void item_rows_put(struct corpus *corpus, const struct item *item);
void item_rows_remove(struct corpus *corpus, struct str id);

#endif
