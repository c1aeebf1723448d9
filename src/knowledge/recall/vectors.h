/* The vectors of memories and notes. Each is stored at length 1, so a cosine is a dot product. */
#ifndef TMA1_KNOWLEDGE_RECALL_VECTORS_H
#define TMA1_KNOWLEDGE_RECALL_VECTORS_H

#include "index.h"

#define EMBEDDED_MAX_CHARS 8000

struct vector {
    float *values;
    size_t count;
};

/* Scales it to length 1. Returns false when it has no length. Any thread. */
bool vector_normalise(struct vector vector);

/* What is embedded of an item. */
struct embeddable {
    struct str id;
    struct str text;
    int64_t text_hash;
};

/* Returns false when there is no such item. */
bool vectors_text_of(struct corpus *corpus, struct str id, struct embeddable *item);
/* Fills in those that `model` has not seen yet, and returns how many. */
size_t vectors_missing(struct corpus *corpus, struct str model, struct embeddable items[],
                       size_t most);
/* Does nothing when the item's text has changed meanwhile. An empty vector says that the model
 * refused the text, which is then not offered again until the next start. */
void vectors_put(struct corpus *corpus, const struct embeddable *item, struct str model,
                 struct vector vector);

struct neighbour {
    struct str id;
    double cosine;
};

/* Fills in those in scope with a cosine of at least `least`, nearest first. Returns how many. */
size_t vectors_nearest(struct corpus *corpus, const struct search_scope *scope, struct str model,
                       struct vector to, double least, struct neighbour nearest[], size_t most);

#endif
