/* What the parts of the merger share. */
#ifndef TMA1_INGEST_MERGE_PARTS_H
#define TMA1_INGEST_MERGE_PARTS_H

#include "merger.h"

/* Sums over calls. */
struct totals {
    int64_t calls;
    struct tokens tokens;
    int64_t cost; /* billionths of a dollar, of the calls that have a price */
    int64_t unpriced_calls;
    int64_t uncounted_calls; /* whose tokens are unknown, wholly or in part */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): a member's name cannot stand in parentheses */
#define TOTALS_FIELDS(type, totals) \
    FIELD(type, totals.calls, KEPT), TOKEN_FIELDS(type, totals.tokens, KEPT), \
        FIELD(type, totals.cost, KEPT), FIELD(type, totals.unpriced_calls, KEPT), \
        FIELD(type, totals.uncounted_calls, KEPT)

/* Where a call or tool call is filed, once its origin has been completed from its session. */
struct placement {
    struct str session_id;
    struct str agent_id;
    struct str project_root;
    struct str branch;
};

#define PLACEMENT_FIELDS(type, place) \
    FIELD(type, place.session_id, KEPT), FIELD(type, place.agent_id, KEPT), \
        FIELD(type, place.project_root, KEPT), FIELD(type, place.branch, KEPT)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A number as a map's key. */
static inline struct str number_key(const int64_t *number)
{
    return STR_BYTES_OF(*number);
}

/* sessions.c */

struct session {
    struct origin opening;  /* the best source that knew its folder */
    struct str merged_into; /* it turned out to be a thread of that session */
    struct str parent_id;
    struct str title;
    int64_t title_rank;
    int64_t title_ms;
    struct str branch; /* the latest */
    int64_t branch_ms;
    int64_t state;
    int64_t state_ms;
    int64_t first_ms;
    int64_t last_ms;
    int64_t seen_firsthand; /* not only in another session's copies */

    struct totals totals;
    int64_t failed_calls;
    int64_t tool_calls;
    int64_t failed_tool_calls;
    int64_t has_counters;
    int64_t itemises_calls; /* its OTLP reports each call, so its counters add nothing */
    int64_t stored_ms;      /* the time of its row in the store; 0 while it has none */
    int64_t has_filed;      /* some call or tool call was placed by what was known of it */
    int64_t totalled_ms;    /* its file gives a total of the calls up to this time */

    /* Not packed. */
    int64_t key;    /* its session_key, once session_get has given it */
    bool has_moved; /* what was filed must be placed again */
    bool resend;
};

extern const struct fields session_fields;

/* Loads or creates it. It stays valid, and is saved, until merger_flush. */
struct session *session_get(struct merger *merger, struct str agent_source, struct str id);
/* The same, following threads to the session they belong to. */
struct session *session_of(struct merger *merger, const struct origin *origin);
/* How the ledger's other tables refer to a session. */
int64_t session_key(struct str agent_source, struct str id);
void session_note(struct merger *merger, const struct record *record);
/* Takes in what another ledger knows of the session. Its totals follow from its calls. */
void session_absorb(struct merger *merger, struct session *session, const struct session *other);
struct placement session_place(struct merger *merger, const struct origin *origin);
/* Unknown when none of its calls has a price. */
struct maybe session_cost(const struct session *session);
void sessions_flush(struct merger *merger);

/* calls.c */

struct call_entry {
    struct origin origin;
    struct call call;
    /* What the other classes' matching calls know, and whether one of them stands for this. */
    int64_t matched_output;
    struct maybe matched_cost;
    struct maybe matched_duration_ms;
    struct maybe matched_ttft_ms;
    int64_t is_hidden;
    int64_t is_in_messages;

    /* Derived by call_save. */
    struct placement place;
    struct maybe cost;
    int64_t is_uncounted;
};

extern const struct fields call_fields;

/* A call is often reported several times in a row, so the last one is held back until another
 * comes, or calls_flush. */
void call_merge(struct merger *merger, const struct record *record, bool numbers_only);
void calls_flush(struct merger *merger);
/* Replaces `old` by `entry`; either may be NULL. With `resend`, queues its rows in any case. */
void call_save(struct merger *merger, const struct call_entry *old, struct call_entry *entry,
               bool resend);
/* Saves each entry that `query` gives again. Returns the last rowid, or 0 when there was none. */
int64_t calls_refresh(struct merger *merger, sqlite3_stmt *query, bool resend);
struct tokens call_tokens(const struct call_entry *entry);
bool call_knows_prompt(const struct call_entry *entry);
bool call_knows_output(const struct call_entry *entry);

/* matching.c */
/* The calls with this key must be matched again, which matching_flush does. */
void matching_note(struct merger *merger, int64_t key);
void matching_flush(struct merger *merger);

/* standing.c */
/* Returns false for a call that a better source outranks. Removes those that it outranks. */
bool standing_admits(struct merger *merger, const struct record *record);
/* The match key under which the call can be found and removed later, or its own. */
int64_t standing_key(const struct record *record);
/* The standing that a call had when it was filed in that ledger. */
int64_t standing_in(struct ledger *ledger, const struct record *record);

/* call_rows.c: what the store and the totals hold of a call that is not hidden */
int64_t call_context_size(const struct call *call);
void call_publish(struct merger *merger, const struct call_entry *entry);
void call_publish_message(struct merger *merger, const struct call_entry *entry);
/* Deletes the rows that `successor`, which may be NULL, will not overwrite. */
void call_withdraw(struct merger *merger, const struct call_entry *entry,
                   const struct call_entry *successor);

/* usage.c */
void tokens_add(struct tokens *sum, const struct tokens *part, int sign);
/* Adds a call to its session's totals and its quarter hour's, or with a sign of -1 takes it out. */
void usage_account(struct merger *merger, const struct call_entry *entry, int sign, bool resend);
void usage_flush(struct merger *merger);

/* counters.c */
void counter_merge(struct merger *merger, const struct record *record);
/* Takes a row of another ledger's `counter_points`. */
void counter_absorb(struct merger *merger, int64_t session, struct str id, struct str packed);
void counters_adjust(struct merger *merger, struct session *session);

/* tools.c */

struct tool_entry {
    struct origin origin;
    struct tool tool;
    struct placement place; /* derived when it is saved */
};

extern const struct fields tool_fields;

/* The result is held until tools_flush, so that a start and its end are written once. */
void tool_merge(struct merger *merger, const struct record *record);
void tools_flush(struct merger *merger);
/* Sets what is known of a tool call. Zeroed when nothing is. */
void tool_find(struct merger *merger, const struct origin *origin, struct str id,
               struct tool *tool);
int64_t tools_refresh(struct merger *merger, sqlite3_stmt *query, bool resend);
/* Adds each entry that `query` gives to `news`. */
void tools_recall(struct merger *merger, sqlite3_stmt *query, struct news *news);

/* news.c */
/* Adds nothing for a call that says nothing of the size of the main thread's context. */
void news_add_call(struct news *news, const struct call_entry *entry);
struct session_news *news_add_session(struct news *news, const struct session *session);

/* logs.c */
void message_merge(struct merger *merger, const struct record *record);
void event_merge(struct merger *merger, const struct record *record);
void limit_merge(struct merger *merger, const struct record *record);
/* Takes a row of "ledger/transfer#claims", which is that agent's if it is an event's. The id of an
 * event that loses joins `superseded`. `withheld` has the keys of sessions that are left out. */
void claim_absorb(struct merger *merger, sqlite3_stmt *row, struct str agent_source,
                  const struct map *withheld, struct map *superseded);

/* Whose a message is that several files may hold. */
struct message_claim {
    uint64_t id_hash;
    int64_t session_key;
    int64_t time_ms;
};

void message_claims_visit(struct ledger *ledger,
                          void (*visit)(const struct message_claim *claim, void *arg), void *arg);

/* survey.c */
struct ledger_rows sessions_load_all(struct merger *merger);

/* projects.c */
/* The root of the project that holds `cwd`, in a session that began in `session_cwd`. */
struct str project_root(struct merger *merger, struct str cwd, struct str session_cwd);

#define FOLDER_TWINS 3

/* Other paths that stand for a folder, any of which may be empty: without its links, its project's
 * root, and its place in the main repository when it is in a worktree. Records nothing. */
void folder_twins(struct merger *merger, struct str folder, struct str twins[FOLDER_TWINS]);

#endif
