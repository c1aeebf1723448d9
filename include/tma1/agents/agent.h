/* The agents that tma1 reads. Adding one is a `struct agent` and a line in src/agents/agents.c.
 * Decoders keep no state of their own, and read no file but through read_beside in decode.h.
 *
 * An agent may have files of three forms: growing JSON lines, documents and databases. The last
 * two are read again as they change, so give each record the same id and time at every reading.
 * Ingest drops the messages and events that it has already taken from the file. */
#ifndef TMA1_AGENTS_AGENT_H
#define TMA1_AGENTS_AGENT_H

#include "tma1/agents/database.h"
#include "tma1/agents/records.h"
#include "tma1/base/envelope.h"
#include "tma1/otlp/otlp.h"

#define DOCUMENT_MAX ((size_t)128 * 1024 * 1024)

/* A transcript, as far as it has been read. */
struct transcript {
    struct str path;
    int64_t created_ms; /* no earlier than it was created */
    bool numbers_only;  /* only calls and their sessions are wanted, as fast as can be */
    int64_t offset;     /* of the current line */
    void *state;        /* the decoder's: state_size bytes, zeroed at the start of the file */
    int64_t skipped;    /* a document's or database's decoder adds what it could not read */
};

/* A folder of transcripts: `below` the directory in `variable`, or below `home_directory`. */
struct agent_root {
    const char *variable;       /* may hold several directories, separated by commas */
    const char *home_directory; /* relative to the user's home; NULL for none */
    const char *below;          /* may be "" */
    /* The folders under it that are entered and watched, as shell patterns of relative paths with
     * `|` between them. The folders on the way count too. NULL is all, and "" is none. */
    const char *folders;
    bool names_file;  /* the variable holds the one file that is wanted, as an absolute path */
    bool is_replaced; /* the folder in the home is left out while the variable is set */
};

/* The roots of a program that keeps its files where each system's custom has them. Both are
 * looked in on either system. */
#define XDG_DATA_ROOT(below, folders) \
    { \
        "XDG_DATA_HOME", ".local/share", below, folders \
    }
#define XDG_CONFIG_ROOT(below, folders) \
    { \
        "XDG_CONFIG_HOME", ".config", below, folders \
    }
#define MACOS_APP_ROOT(below, folders) \
    { \
        NULL, "Library/Application Support", below, folders \
    }

/* The row that a feed is asked to read. Anything more comes from database_query. */
struct feed_row {
    struct database *database;
    struct row_cursor *group; /* of the feed's list */
    struct row_cursor *row;   /* of its members, or the same as `group` */
};

/* Rows of a database that may change in place. Both statements give a column `key`, which is
 * unique, and a column `version`, any value that differs once the row has changed. A row is read
 * when it is new or has another version.
 *
 * The list runs at every change of the database, so keep it short and cheap: one row a session,
 * and no large column. A feed that names a table or column the database lacks is passed over, and
 * a database that fits no feed is reported as being of an unknown version. */
struct feed {
    const char *list;    /* the name of a statement */
    const char *members; /* lists the rows of the changed group whose key is ?1; may be NULL */
    /* The file's state is zeroed for each group, and may be between two members. */
    void (*read)(struct transcript *file, const struct feed_row *at, struct records *out);
    bool is_text;     /* it gives no calls, so it is left out with numbers_only */
    bool is_extra;    /* that it fits does not show that the database is understood */
    bool is_fallback; /* it is used only when the feed before it does not fit */

    const char *within; /* it is only for databases whose path holds this; NULL for all */
    /* For a list too long to run at every change: a statement whose `version` is a number that
     * grows with each write. The list's ?1 is what that was when the database was last read to its
     * end, at first 0. At most one feed of a database has this. */
    const char *progress;
};

struct agent {
    const char *name; /* the agent_source */

    const struct agent_root *roots; /* ends with a NULL `below`; NULL when it has no files */
    bool (*is_transcript)(struct str path); /* JSON lines; NULL when it has none */
    /* A file outside the roots that a hook names is read only if it has this near its start. NULL
     * when none is. */
    const char *transcript_mark;
    /* The state is saved as raw bytes with the read position. Raise the version when its layout
     * changes or the decoder learns more, and every file is read again, which is harmless.
     * Versions start at 1. */
    size_t state_size;
    int reader_version;
    /* With numbers_only, says whether a line can matter, without parsing it. */
    bool (*may_hold_numbers)(const struct transcript *file, struct str line);
    /* Later lines are read before the records are merged, so no text of theirs may point into
     * `line` or the state. It can run on any thread. */
    void (*read_line)(struct transcript *file, struct span line, struct records *out);

    /* A file that is rewritten, or a log that must be replayed from its start, is handed over
     * whole, with a zeroed state, whenever it has changed; an empty one is not. A failure says
     * what is wrong with the content, and is reported as the file's problem. May be NULL. */
    bool (*is_document)(struct str path);
    int (*read_document)(struct transcript *file, struct str content, struct records *out,
                         struct error *err);

    bool (*is_database)(struct str path); /* SQLite; may be NULL */
    const char *const *tables;            /* all that may be read; ends with NULL */
    const struct feed *feeds;             /* read in this order; ends with a NULL `list` */

    /* Adds what a hook says beyond its own `event`, which it may complete. May be NULL. */
    void (*read_hook)(struct span payload, const struct origin *origin, struct event *event,
                      struct records *out);

    bool (*sent_otlp)(const struct otlp_item *item); /* may be NULL */
    void (*read_otlp)(const struct otlp_item *item, struct records *out);
};

enum file_form {
    FILE_IGNORED,
    FILE_LINES,
    FILE_DOCUMENT,
    FILE_DATABASE,
};

enum file_form agent_file_form(const struct agent *agent, struct str path);

/* Each agent in turn, from 0; then NULL. */
const struct agent *agent_at(size_t index);
/* NULL for a name that is no agent's. */
const struct agent *agent_named(struct str name);

/* The member that the daemon adds to a hook's payload, with the text it answered. */
#define HOOK_INJECTED_MEMBER "tma1_injected"

/* The event name of a hook's payload, corrected to PostToolUseFailure where the tool failed.
 * Empty when the payload is no hook: not an object, or without a session or an event name. */
struct span hook_event_name(struct span payload);
/* The last record that it adds is the hook's event. */
void agents_read_hook(const struct envelope *hook, struct records *out);
/* The same, faster: the event lacks its tool_result and metadata, which only its row needs. */
void agents_skim_hook(const struct envelope *hook, struct records *out);
void agents_read_otlp(const struct otlp_request *request, struct records *out);

#endif
