/* A session as this layer knows it. It is telemetry's session: subagents share their parent's. */
#ifndef TMA1_KNOWLEDGE_VISIT_H
#define TMA1_KNOWLEDGE_VISIT_H

#include "corpus.h"

/* A session that has not ended and is silent for this long has expired. */
#define SESSION_IDLE_MS (45 * MS_PER_MINUTE)

/* The caller fills in the first three, where it knows them. */
struct visit {
    struct str session;
    struct str agent;
    struct str cwd;

    struct str project;       /* empty when the folder is not mapped */
    struct str repository;    /* the root of the git repository that holds the folder, or empty */
    struct str tree;          /* its working tree, which in a worktree is another folder */
    bool is_written;          /* the project has had an explicit write */
    struct str model;         /* of its latest call; may be empty */
    struct str context_since; /* when its context window last started afresh */
};

/* Fills in the rest, changing nothing. */
void visit_find(struct corpus *corpus, struct visit *visit);
/* Records it, and that the session is active now. Does nothing without a session. */
void visit_keep(struct corpus *corpus, const struct visit *visit);
/* Marks it as ended, and tells the parts. */
void visit_end(struct corpus *corpus, const struct visit *visit);

#endif
