/* What the files behind sensors.h share. Work in flight finds its project again by the tree's path,
 * so a project can be dropped at any time. */
#ifndef TMA1_SENSORS_PARTS_H
#define TMA1_SENSORS_PARTS_H

#include "authors.h"
#include "builds.h"
#include "changes.h"
#include "tma1/sensors/place.h"
#include "tree_watch.h"
#include "waits.h"

#define INDEX_KEPT_MS MS_PER_DAY

struct project {
    struct sensors *sensors;
    struct place place;
    struct arena names; /* holds the place */
    int64_t used_ms;
    int64_t hooked_ms; /* 0 until a hook came from it */

    struct project_index index;
    struct arena index_texts;
    int64_t index_read_ms; /* 0 until the folder was read */
    bool is_indexing;
    bool is_index_stored;
    struct hash stored_index; /* the content and time of the newest row in the store */
    int64_t stored_index_ms;

    struct builds builds;
    struct changes changes;
    struct tree_watch *watch;
    struct map repeats; /* the latest report of each path, since the last tool call */

    struct history_read *read; /* the one in flight */
    int64_t read_ms;           /* when the last one began */
    bool has_history;
    bool is_history_whole; /* nothing was still on its way to the store then */
};

struct sensors {
    uv_loop_t *loop;
    const struct config *config;
    struct store *store;
    struct ingest *ingest;

    /* Both start on first use. The second walks trees, so that a large one delays no look-up. */
    struct worker *lookup_worker;
    struct worker *watch_worker;
    struct map lookups;  /* by folder */
    struct map projects; /* by tree */
    struct authors authors;
    struct waits waits;
    struct project_view view;

    uv_timer_t idle_timer;
    uv_timer_t held_timer;
    struct held_change *first_held;
    struct held_change *last_held;
    bool has_warned_of_polling;
    bool has_caught_up; /* ingest has stored what it found at the start */

    bool is_closing;
    int open_parts;
    void (*closed)(void *arg);
    void *closed_arg;
};

/* registry.c */

/* NULL until `cwd` has been looked up. This starts that, and repeats it once it is old. */
struct project *registry_find(struct sensors *sensors, struct str cwd, int64_t now_ms);
/* Says that a hook came from `cwd`. A new session has it looked up again. */
void registry_hook(struct sensors *sensors, struct str cwd, bool starts_session, int64_t now_ms);
/* True while a look-up that may change the answer for `cwd` is in flight. */
bool registry_is_unsure(const struct sensors *sensors, struct str cwd);
/* Starts nothing. Empty when `cwd` has not been looked up. */
struct str registry_tree_of(const struct sensors *sensors, struct str cwd);
/* Finds or adds it. */
struct project *registry_at(struct sensors *sensors, const struct place *place, int64_t now_ms);
void registry_submit(struct sensors *sensors, struct job *job);
void registry_release(struct sensors *sensors);
struct project_view project_view_of(struct project *project, struct str tag, int64_t now_ms);

/* indexing.c */

/* Reads the folder unless that was done within INDEX_KEPT_MS. */
void indexing_refresh(struct project *project, int64_t now_ms);
/* Stores the index once a hook came, and the store is known to lack it. */
void indexing_settle(struct project *project);
struct hash indexing_hash(const struct project_index *index);

/* watching.c */

void watching_start(struct project *project);
void watching_stop(struct project *project);
/* Call it after the authors have seen a tool call. */
void watching_review(struct sensors *sensors);
/* Has the folders of `files`, a JSON array, watched even in a tree too large to be watched whole.
 */
void watching_cover(struct sensors *sensors, struct str cwd, struct str files);
/* Stores the changes whose author was still in doubt. */
void watching_flush(struct sensors *sensors);

/* build_rows.c */

/* A spooled_row_seen: adds a row that is on its way to the store to its project's builds. */
void build_rows_see(const struct envelope *row, void *sensors);

/* history.c */

/* `problem` is NULL on success. */
typedef void (*history_done)(const struct error *problem, void *arg);

/* Lays the stored builds over the project's, and adds the changes from `since_ms` on to `changes`.
 * `done` runs later, unless the read is cancelled first. */
struct history_read *history_read(struct project *project, int64_t since_ms,
                                  struct changes *changes, history_done done, void *arg);
/* Accepts NULL. */
void history_cancel(struct history_read *read);
/* Starts the project's own read, when it needs one and the store is ready. */
void history_refresh(struct project *project, int64_t now_ms);

#endif
