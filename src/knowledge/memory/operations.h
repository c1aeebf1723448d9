/* The operations on memories and notes; part.c lists their parameters. */
#ifndef TMA1_KNOWLEDGE_MEMORY_OPERATIONS_H
#define TMA1_KNOWLEDGE_MEMORY_OPERATIONS_H

#include "../errand.h"
#include "items.h"

int memory_remember(struct errand *errand);
int memory_revise(struct errand *errand);
int memory_show(struct errand *errand);
int memory_list_memories(struct errand *errand);
int memory_list_notes(struct errand *errand);
int memory_list_problems(struct errand *errand);

/* Reads the item of the argument "ref". */
int errand_find_item(struct errand *errand, struct item *item);
/* Marks the content as written now, by the asker. */
void errand_sign_item(struct errand *errand, struct item *item);
/* Returns one line of at most DESCRIPTION_MAX_CHARS, and says in the reply when it had to cut. */
struct str errand_take_description(struct errand *errand, struct str given);
/* Writes what the reply to every change has, with a hint for a stage that lacks its first lines. */
void errand_write_saved(struct errand *errand, const struct item *item);

/* edits.c: applies the argument "edits" to a body, and appends what changed to `diff`. */
int edits_apply(struct arena *arena, struct span edits, struct str *body, struct buf *diff,
                struct error *err);

#endif
