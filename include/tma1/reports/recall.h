/* Looking back at sessions: search, what other agents did, and one conversation. Each report is
 * the result of an MCP tool, and knows no agent by name. Loop thread only.
 *
 * Every function copies its query. */
#ifndef TMA1_REPORTS_RECALL_H
#define TMA1_REPORTS_RECALL_H

#include "tma1/store/store.h"

/* Runs exactly once, and never before the call that took it returns. Both are borrowed. `failure`
 * is NULL on success, and else as store_read_all gives it. */
typedef void (*recall_done)(struct str json, const struct error *failure, void *arg);

/* Which sessions are looked at. */
struct recall_scope {
    /* An absolute path takes the sessions that worked at or under it, and a name those whose
     * folder has a part that starts with it. Empty takes all. */
    struct str project;
    const char *agent_source; /* static; "" takes all */
    int64_t since_min;
    int64_t now_ms;
};

struct search_query {
    struct recall_scope scope;
    struct str term;
    int64_t session_limit;
    int64_t snippet_limit;
};

void recall_search(struct store *store, const struct search_query *query, recall_done done,
                   void *arg);

struct peers_query {
    struct recall_scope scope;
    struct str host;
    struct str user;
    const char *caller;    /* static; the agent that asks, which is left out unless named, or "" */
    struct str cwd;        /* the caller's */
    int64_t limit;         /* of sessions for each agent */
    int64_t message_limit; /* may be 0 */
    int64_t message_chars;
};

void recall_peers(struct store *store, const struct peers_query *query, recall_done done,
                  void *arg);

/* Messages of one session, counted back from its newest. */
struct message_page {
    const char *type; /* static; "" takes all */
    int64_t offset;
    int64_t limit;
    int64_t chars; /* of each */
};

struct transcript_query {
    struct str session; /* an id, or the start of one */
    struct message_page page;
    int64_t now_ms;
};

void recall_transcript(struct store *store, const struct transcript_query *query, recall_done done,
                       void *arg);

#endif
