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

#endif
