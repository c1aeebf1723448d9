/* What the reports of recall.h share. */
#ifndef TMA1_REPORTS_RECALL_PARTS_H
#define TMA1_REPORTS_RECALL_PARTS_H

#include "tma1/reports/recall.h"
#include "tma1/store/reads.h"
#include "tma1/store/sql.h"

/* A report being made. */
struct recall {
    struct store *store;
    struct arena arena;
    recall_done done;
    void *arg;
};

/* Runs the statements and releases them. */
void recall_read(struct recall *recall, struct buf statements[], size_t count, reads_done done,
                 void *arg);
/* Answers with `failure`, or else with `out`, and releases that and the arena. */
void recall_answer(struct recall *recall, struct writer *out, const struct error *failure);

/* The start of the scope's time. */
int64_t recall_since_ms(const struct recall_scope *scope);
/* Asks for the sessions of the scope's project. Appends nothing when it takes all. */
void recall_add_scope_query(struct buf *sql, const struct recall_scope *scope);

/* SQL that keeps a table with `session_id` and `agent_source` to a scope, but for its time. */
struct narrowing {
    struct str conditions; /* each starts with AND */
    bool is_empty;         /* the project has no session */
    bool is_truncated;     /* it has too many, and the newest were taken */
};

/* `body` answers the scope's query. */
struct narrowing recall_narrow(struct arena *arena, const struct recall_scope *scope,
                               struct str body);

/* A row of tma1_sessions. */
struct session_facts {
    struct str id;
    struct str agent_source;
    struct str title;
    struct str cwd;
    struct str project;
    struct str project_root;
    int64_t started_ms;
    int64_t last_ms;
    int64_t tool_calls;
    int64_t input_tokens;
    int64_t output_tokens;
};

/* `ids` is a list for IN. */
void recall_add_facts_query(struct buf *sql, struct str ids);
/* Fills in the session whose `id` is set, from the reply to that query. Returns false, and
 * changes nothing, when it has no row. */
bool recall_find_facts(struct arena *arena, struct str body, struct session_facts *facts);
/* Writes `last_activity_at` and `last_activity_ago`. */
void recall_write_activity(struct writer *out, int64_t last_ms, int64_t now_ms);
/* "just now", "5m ago", "3h ago", "2d ago". */
void recall_write_ago(struct writer *out, const char *name, int64_t then_ms, int64_t now_ms);

/* Asks for one row more than the page, to tell whether there are older ones. */
void recall_add_messages_query(struct buf *sql, struct str session_id,
                               const struct message_page *page);

struct written_page {
    int64_t count;
    bool has_more;
};

/* Writes `messages`, oldest first, from the reply to that query; nothing when there are none. */
struct written_page recall_write_messages(struct writer *out, const struct message_page *page,
                                          struct str body);

#endif
