/* The one search index, over active memories, notes, tasks, trials and findings. */
#ifndef TMA1_KNOWLEDGE_RECALL_INDEX_H
#define TMA1_KNOWLEDGE_RECALL_INDEX_H

#include "../corpus.h"

enum searched_type {
    SEARCHED_MEMORY,
    SEARCHED_NOTE,
    SEARCHED_TASK,
    SEARCHED_TRIAL,
    SEARCHED_FINDING,
    SEARCHED_TYPE_COUNT,
};

/* "memory", "note", "task", "trial", "finding", then NULL. */
extern const char *const searched_type_names[SEARCHED_TYPE_COUNT + 1];

#define SEARCHED_BIT(type) (1U << (type))
#define SEARCHED_ALL (SEARCHED_BIT(SEARCHED_TYPE_COUNT) - 1)

struct searched {
    struct str id;
    enum searched_type type;
    struct str project;
    struct str status; /* a task's status, a trial's outcome */
    struct str title;
    struct str body; /* empty in a hit */

    struct str kind;
    struct str name;
    struct str description; /* in a hit, the start of the body when there is none */
};

/* Adds a record, or replaces the one of that id. */
void search_index_put(struct corpus *corpus, const struct searched *record);
void search_index_remove(struct corpus *corpus, struct str id);
/* Rewrites the index, in which the words of removed records would linger. */
void search_index_scrub(struct corpus *corpus);
/* Returns false when there is no such record. */
bool search_index_get(struct corpus *corpus, struct str id, struct searched *record);

struct search_scope {
    struct str project; /* what is global is always in scope */
    unsigned types;     /* of SEARCHED_BIT */
    struct str kind;    /* of memory; empty for any */
    bool has_all_projects;
};

/* The first three parameters of a statement that takes a scope. */
#define SEARCH_SCOPE_ARGS(scope) \
    (scope)->has_all_projects ? NULL_ARG : TEXT_ARG((scope)->project), INT_ARG((scope)->types), \
        TEXT_ARG((scope)->kind)

struct search_hits {
    struct searched *items; /* in the arena, best first */
    size_t count;
};

/* The best matches for any word of `text`, which may be of any length. It earns no utility. */
struct search_hits search_keywords(struct corpus *corpus, const struct search_scope *scope,
                                   struct str text, size_t most);

/* Two active memories of one project whose vectors are alike. */
struct twin {
    struct str older; /* ids */
    struct str newer;
    double cosine;
};

struct twins {
    struct twin *items; /* in the arena, the most alike first */
    size_t count;
};

#define TWIN_COSINE_MIN 0.8

/* Compares vectors that are new since the last call, for a few milliseconds. Returns true while
 * there are more. Without an embedding provider there are none. */
bool twins_compare_some(struct corpus *corpus);
/* The pairs found so far, at `cosine` or above, which is at least TWIN_COSINE_MIN. */
struct twins twins_above(struct corpus *corpus, double cosine, size_t most);

#endif
