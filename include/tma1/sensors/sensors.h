/* What goes on in the projects that agents work in: builds, changes to files and to git, and what
 * kind of project each is. It is stored, and the recent part is kept in memory. Loop thread only.
 */
#ifndef TMA1_SENSORS_SENSORS_H
#define TMA1_SENSORS_SENSORS_H

#include "tma1/agents/records.h"
#include "tma1/ingest/ingest.h"
#include "tma1/sensors/build_event.h"

#define CHANGES_KEPT_MS (INT64_C(90) * 60 * 1000)

struct project_index {
    int64_t indexed_ms; /* 0 when there is none */
    struct str language;
    struct str build_system;
    struct str test_framework;
    struct str frameworks; /* these three are JSON arrays */
    struct str key_files;
    struct str top_level_dirs;
};

struct build_status {
    int64_t last_event_ms; /* 0 when there was no build in 24 hours */
    struct str tag;
    struct str command;
    struct str session_id; /* of the agent that ran it; empty for `tma1 build` */
    bool is_running;
    bool has_failed;        /* by its exit status or by its output */
    struct maybe exit_code; /* may be 0 for a failure, behind a pipe */
    struct maybe duration_ms;
    int64_t recent_errors; /* these are of the last 30 minutes */
    struct str last_error;
    int64_t last_error_ms;
};

enum change_type {
    CHANGE_FILE_ADDED,
    CHANGE_FILE_MODIFIED,
    CHANGE_FILE_DELETED,
    CHANGE_GIT_COMMIT,
    CHANGE_GIT_BRANCH_SWITCH,
};

/* What the store calls each. */
extern const char *const change_type_names[];

/* A change that no agent is known to have made. */
struct change_seen {
    int64_t time_ms;
    enum change_type type;
    struct str path; /* absolute */
    struct str git_sha;
    struct str git_message;
};

/* One working tree. All of it is valid until the next call into the sensors or round of the loop.
 */
struct project_view {
    struct str name;
    struct str root; /* a worktree's is that of its main repository */
    struct str tree; /* the folder itself when it belongs to no project, and is not watched */
    bool is_project;
    bool has_history; /* what the store held from before this daemon has been read */
    struct project_index index;
    struct build_status build;         /* of the most recently active tag */
    const struct change_seen *changes; /* of the last CHANGES_KEPT_MS, oldest first */
    size_t change_count;
};

struct sensors;

/* Borrows all of its arguments. With config->temporary it watches nothing. */
struct sensors *sensors_start(uv_loop_t *loop, const struct config *config, struct store *store,
                              struct ingest *ingest);
/* Ends every wait, calls `closed` from the loop and frees it. It gives ingest no row after that,
 * and a read of the store that is still in flight does no harm. */
void sensors_close(struct sensors *sensors, void (*closed)(void *arg), void *arg);

/* Takes each hook's records, and those of transcript lines as they are written; a tool call can
 * come from both. A hook's folder starts the watcher and the indexer. Tool calls decide who made a
 * change. */
void sensors_see(struct sensors *sensors, const struct records *records);

/* A build or test that an agent ran to its end. */
struct agent_build {
    const struct origin *origin;
    struct str tool_id; /* the same one again corrects it */
    struct str tag;
    struct str command;
    int64_t end_ms;
    bool has_failed;
    struct maybe exit_code;
    struct maybe duration_ms;
    struct str error; /* the line that names what went wrong */
};

void sensors_note_build(struct sensors *sensors, const struct agent_build *build);

/* Never blocks, and takes microseconds. NULL until `cwd` has been looked up, which this starts. */
const struct project_view *sensors_project(struct sensors *sensors, struct str cwd, int64_t now_ms);
/* Calls `ready` exactly once: as soon as the project of `cwd` is looked up, indexed and has its
 * history (which is not waited for while the store is not ready), and outside changes that were
 * noticed by now are in its view; or after `limit_ms`. With nothing to wait for, that is before
 * this returns. */
void sensors_await(struct sensors *sensors, struct str cwd, uint64_t limit_ms,
                   void (*ready)(void *arg), void *arg);

/* Call it after each change of the store's state. */
void sensors_store_changed(struct sensors *sensors);
/* Drops the builds of these sessions, and the builds and changes of the projects in these folders.
 * Each name ends with a NUL. */
void sensors_forget(struct sensors *sensors, struct str sessions, struct str folders);
/* Stores an event of `tma1 build`. */
void sensors_take_build_event(struct sensors *sensors, const struct build_event *event);

struct project_question {
    struct str cwd;
    struct str tag;   /* of the build; empty for the most recently active */
    int64_t since_ms; /* of the changes, which may be older than CHANGES_KEPT_MS */
};

/* `view` is borrowed, and NULL when the folder could not be looked up in time. `problem` is empty
 * unless what the store holds is missing from it. */
typedef void (*project_answer)(const struct project_view *view, struct str problem, void *arg);

/* Reads the store where memory may not be enough. Calls `answer` exactly once, within a few seconds
 * and perhaps before this returns. */
void sensors_ask(struct sensors *sensors, const struct project_question *question,
                 project_answer answer, void *arg);

#endif
