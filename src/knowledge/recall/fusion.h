/* One ranking from several: each list gives a record 1 / (60 + its rank there). */
#ifndef TMA1_KNOWLEDGE_RECALL_FUSION_H
#define TMA1_KNOWLEDGE_RECALL_FUSION_H

#include "vectors.h"

struct question {
    struct search_scope scope;
    struct str text;
    struct str model; /* of `vector`; empty for keywords alone */
    struct vector vector;
    double least_cosine; /* for what no keyword finds */
    size_t limit;
};

struct ranked {
    struct searched record;
    double score;
    bool is_named; /* the text is its name, or starts its id; such come first */
    bool by_keywords;
    bool by_vector;
    bool by_link;
};

struct ranking {
    struct ranked *items; /* in the arena, best first; there may be more than the limit */
    size_t count;
};

struct ranking fusion_rank(struct corpus *corpus, const struct question *question);

#endif
