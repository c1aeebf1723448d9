/* The active memories of a project and of the global scope, as a briefing names them. */
#ifndef TMA1_KNOWLEDGE_BRIEFING_PICKS_H
#define TMA1_KNOWLEDGE_BRIEFING_PICKS_H

#include "../visit.h"

struct pick {
    struct str id;
    struct str name;
    struct str kind;
    struct str description;
    struct str stage_status;
    struct str stage_gate;
    int64_t updated_ms;
    bool is_favorite;
    bool is_cited; /* by a mishap, lately; known only of constraints */
    double rank;
};

struct picks {
    struct pick *items; /* best first, in the corpus's arena */
    size_t count;
    size_t total; /* how many there are in all */
};

enum pick_group {
    PICK_CONSTRAINTS,
    PICK_STAGES, /* the live ones */
    PICK_CONVENTIONS,
    PICK_OTHERS,
};

/* Whether the project's memories are ranked by demand as well as by recency. */
bool picks_follow_utility(struct corpus *corpus, struct str project);
/* Favorites come first, and are all there; of the rest, about the best `most`. */
struct picks picks_load(struct corpus *corpus, struct str project, enum pick_group group,
                        size_t most, bool by_utility);
/* Returns false unless that is an active memory. */
bool pick_find(struct corpus *corpus, struct str id, struct pick *pick);

/* "name: description", with what it awaits and whether it may be stale, on one line. `note`, unless
 * it is empty, stands in brackets after the name. It lives in the arena. */
struct str pick_line(struct corpus *corpus, const struct pick *pick, const char *note);
/* The same without the description. */
struct str pick_name(struct corpus *corpus, const struct pick *pick);

#endif
