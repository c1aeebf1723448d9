/* Finds where recorded edits ended up. The edits are added first (hunks.c), and then each change
 * that git knows of, oldest first (trace.c). Every line that an edit wrote keeps the one place that
 * fits it best, so it can account for one line of history and no more. */
#ifndef TMA1_REPORTS_BLAME_TRACE_H
#define TMA1_REPORTS_BLAME_TRACE_H

#include "lines.h"

#include "tma1/base/json_writer.h"
#include "tma1/base/map.h"

/* Lines say this much before they are taken to be more than chance. */
#define TELLING_LETTERS 8

/* A commit, or what is not committed in one working tree. */
struct revision {
    struct str id;   /* empty for a working tree */
    struct str tree; /* empty for a commit */
    struct str subject;
    struct str author;
    int64_t authored_ms; /* both are whole seconds */
    int64_t committed_ms;
};

/* When a revision took in an edit made at `edit_ms`: as it was authored, or as it was amended.
 * Git's times are cut to seconds, so this is the end of one. */
int64_t revision_took_ms(const struct revision *revision, int64_t edit_ms);
/* Writes a commit as members of the open object. */
void revision_write(struct writer *out, const struct revision *commit);

struct landing {
    const struct revision *revision; /* NULL while none is known */
    const struct traced_file *file;
    size_t line;      /* from 1 */
    size_t run;       /* how many lines of the hunk stand there in a row */
    int64_t score;    /* of that run */
    int64_t rival;    /* the best score of another place in the same revision */
    bool is_complete; /* the run is all that the hunk says */
    bool is_blind;    /* the edit overwrote a file whose content then is not known */
};

struct hunk_line {
    struct line_key key;
    bool is_written;   /* else it is context */
    int64_t undone_ms; /* when a later edit removed it, or INT64_MAX */
    struct landing landing;
};

struct removed_line {
    struct line_key key;
    uint64_t marks[2]; /* hashed with the line before, and the one after; 0 for none */
};

struct hunk {
    struct recorded_edit *edit;
    struct str path; /* as it was recorded */
    struct str name; /* within the repository */
    struct str tree;
    struct str text;
    struct hunk_line *lines; /* as the edit left them */
    size_t count;
    int64_t letters;
    struct removed_line *removed;
    size_t removed_count;
    bool has_context;
    bool is_whole_file;
    const struct revision *removed_in; /* the first to remove a line that this removed */
    struct hunk *next;                 /* of the same edit */
};

struct recorded_edit {
    int64_t at_ms;
    struct str id;
    struct str agent;
    struct str session_id;
    struct str subagent;
    struct str tool;
    bool is_partial; /* its patch was cut, or not recorded */
    struct hunk *hunks;
    struct recorded_edit *next; /* the next older */
};

struct traced_file {
    struct str name;
    struct hunk **hunks; /* those made under its former names too */
    size_t count;
    size_t capacity;
};

/* Set `arena`, which holds the edits and revisions, and zero the rest. */
struct trace {
    struct arena *arena;
    struct map files; /* by name */
    struct recorded_edit *edits;
    int64_t earliest_ms; /* of an edit, if there is any */
};

void trace_release(struct trace *trace);

enum edit_column {
    EDIT_AT,
    EDIT_ID,
    EDIT_AGENT,
    EDIT_SESSION,
    EDIT_SUBAGENT,
    EDIT_TOOL,
    EDIT_CWD,
    EDIT_ROOT,
    EDIT_FILES,
    EDIT_CHANGED,
    EDIT_PATCH,
    EDIT_COLUMNS,
};

/* With patches at their cap, this many fit in one reply of the store. */
#define EDITS_PER_READ 3000

/* A row of reports/blame#edits. */
struct edit_row {
    struct span cells[EDIT_COLUMNS];
};

/* Says where a recorded path lies. Returns false to leave it out. */
typedef bool (*path_namer)(struct hunk *hunk, struct str cwd, struct str project_root, void *arg);

/* Takes the rows oldest first. An edit of no named path is left out. */
void trace_add_edit(struct trace *trace, const struct edit_row *row, path_namer namer, void *arg);
/* Notes which written lines a later edit removed. Such a line lands nowhere after that. */
void trace_find_undone(const struct traced_file *file);
/* Makes the file if need be. */
struct traced_file *trace_file(struct trace *trace, struct str name);
/* From now on, edits of the old name also count for the new one. */
void trace_rename(struct trace *trace, struct str old_name, struct str new_name);

/* What one revision did to one file. */
struct file_change {
    const struct revision *revision;
    const struct traced_file *file;
    struct keyed_lines lines; /* as it left them */
    bool *is_added;           /* for each of those */
    struct map removed;       /* a set of hashes */
    bool is_new;
    int64_t base_ms; /* when the version that it changed was authored; 0 when long ago */
};

void trace_match(const struct file_change *change);
/* False when another place fits about as well. */
bool landing_is_sure(const struct landing *landing);

#endif
