/* Merging one knowledge.db into another. */
#ifndef TMA1_KNOWLEDGE_TRANSFER_TABLES_H
#define TMA1_KNOWLEDGE_TRANSFER_TABLES_H

#include "../corpus.h"

#include "tma1/base/tally.h"

/* Every table needs one, in tables.c. */
bool table_has_merge_rule(struct str table);
/* Adds the rows of the file at `path`, of the same version, that the corpus lacks. */
void tables_merge(struct corpus *corpus, const char *path, struct tally *records);

#endif
