/* The context block, and the injection cache that keeps it to what has changed. */
#ifndef TMA1_PERCEPTION_BLOCK_H
#define TMA1_PERCEPTION_BLOCK_H

#include "rules.h"

#define BLOCK_FINDINGS_MAX 4

struct block {
    const struct scene *scene;
    const struct working_set *described; /* the scene's session, an earlier one, or NULL */
    const struct finding *findings[FINDINGS_MAX];
    size_t finding_count;
};

/* Appends the sections that differ from `*baseline`, or all when that is unset or has expired, and
 * moves it. Appends nothing when no section has a line. What cannot be read yet stays unsent. */
void block_add(struct buf *out, const struct block *block, struct baseline *baseline);
/* The same facts in full, as Markdown. */
void block_add_markdown(struct buf *out, const struct scene *scene,
                        const struct findings *findings);

#endif
