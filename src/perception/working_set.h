/* What the rules know of one session. It is built from records alone, and a record seen twice, or
 * once from a hook and once from a transcript, changes nothing the second time. For one thread. */
#ifndef TMA1_PERCEPTION_WORKING_SET_H
#define TMA1_PERCEPTION_WORKING_SET_H

#include "runs.h"
#include "told.h"

#include "tma1/base/map.h"
#include "tma1/ingest/news.h"

#define CONTEXT_DIPS_KEPT 8

/* A file that the session read or edited. */
struct known_file {
    struct str path;
    uint64_t base_hash;       /* of its last part */
    struct known_file *older; /* by when it was last touched */
    struct known_file *newer;
    moment read_at;
    moment first_edit_at;
    moment edit_at;    /* the end of the latest edit that worked */
    moment attempt_at; /* the start of the latest edit, however it ended */
    int64_t edits;
};

struct tool_count {
    struct str name;
    int64_t calls;
};

/* One tool call. */
struct step {
    const struct tool_count *tool; /* NULL until a record names it */
    enum tool_kind kind;
    enum outcome outcome;
    moment start_at;
    moment end_at;
    int64_t end_rank;
    int64_t edits_before; /* of the session, when it ended */
    struct str command;   /* its opening */
    struct str cwd;       /* at its start; a `cd` in the command has moved that of its end */
    struct known_file **files;
    size_t file_count;
    bool has_edited;
    bool is_check;
    struct str error_line; /* of a command that failed */
};

struct context_size {
    moment at;
    int64_t tokens;
};

struct working_set {
    struct arena arena;
    struct str agent_source;
    struct str id;
    struct buf cwd; /* the latest of the main thread */
    bool is_loaded; /* it holds what happened before this daemon met the session */
    bool is_loading;
    bool has_news;    /* which a recall that began before it must not undo */
    int64_t asked_ms; /* when it was last wanted, however old it is */

    enum session_state state;
    int64_t state_ms;
    moment first_at;
    moment last_at;
    struct tokens tokens;
    struct maybe cost;

    struct step *steps;
    size_t step_count;
    size_t step_capacity;
    struct map step_indexes; /* by tool call id */
    struct map tools;        /* struct tool_count by name */
    int64_t tool_calls;
    int64_t edits;
    struct map files;
    struct known_file *newest_file;
    struct str path_prefix; /* what all of their paths start with */
    struct runs runs;

    struct context_size
        context; /* of the main thread's latest request; 0 tokens after compaction */
    struct context_size dips[CONTEXT_DIPS_KEPT]; /* the latest times it shrank, newest first */
    struct told told;
};

struct working_set *working_set_new(struct str agent_source, struct str id);
void working_set_free(struct working_set *set);

/* `tick` is added to the record's times, and is less than MOMENTS_PER_MS. Returns the run that the
 * record ended or corrected, or NULL; it is valid until the next call. */
const struct run *working_set_see(struct working_set *set, const struct record *record,
                                  moment tick);
void working_set_hear(struct working_set *set, const struct session_news *news);
void working_set_note_context(struct working_set *set, struct context_size size);
/* NULL for a tool call that it has not seen. */
const struct step *working_set_step(const struct working_set *set, struct str tool_id);

/* When the session last knew the whole of the file. */
static inline moment file_seen_at(const struct known_file *file)
{
    return file->read_at ? file->read_at : file->first_edit_at;
}

#endif
