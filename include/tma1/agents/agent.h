/* The agents that tma1 reads. Adding one is a `struct agent` and a line in src/agents/agents.c.
 * Decoders are pure: they touch no file and keep no state of their own. */
#ifndef TMA1_AGENTS_AGENT_H
#define TMA1_AGENTS_AGENT_H

#include "tma1/agents/records.h"
#include "tma1/base/envelope.h"
#include "tma1/otlp/otlp.h"

/* A transcript, as far as it has been read. */
struct transcript {
    struct str path;
    int64_t created_ms; /* no earlier than it was created */
    bool numbers_only;  /* only calls and their sessions are wanted, as fast as can be */
    int64_t offset;     /* of the current line */
    void *state;        /* the decoder's: state_size bytes, zeroed at the start of the file */
};

/* A folder of transcripts: `below` the directory in `variable`, or below `home_directory`. */
struct agent_root {
    const char *variable;       /* may hold several directories, separated by commas */
    const char *home_directory; /* relative to the user's home */
    const char *below;
};

struct agent {
    const char *name; /* the agent_source */

    const struct agent_root *roots; /* ends with a NULL `below`; NULL when it has no files */
    bool (*is_transcript)(struct str path);
    /* The state is saved as raw bytes with the read position. Raise the version when its layout
     * changes or the decoder learns more, and every file is read again, which is harmless. */
    size_t state_size;
    int reader_version;
    /* With numbers_only, says whether a line can matter, without parsing it. */
    bool (*may_hold_numbers)(const struct transcript *file, struct str line);
    void (*read_line)(struct transcript *file, struct span line, struct records *out);

    /* Adds what a hook says beyond its own `event`, which it may complete. May be NULL. */
    void (*read_hook)(struct span payload, const struct origin *origin, struct event *event,
                      struct records *out);

    bool (*sent_otlp)(const struct otlp_item *item);
    void (*read_otlp)(const struct otlp_item *item, struct records *out);
};

/* Ends with NULL. */
extern const struct agent *const agents[];

/* NULL for a name that is no agent's. */
const struct agent *agent_named(struct str name);

/* The member that the daemon adds to a hook's payload, with the text it answered. */
#define HOOK_INJECTED_MEMBER "tma1_injected"

/* The event name of a hook's payload, corrected to PostToolUseFailure where the tool failed.
 * Empty when the payload is no hook: not an object, or without a session or an event name. */
struct span hook_event_name(struct span payload);
/* The last record that it adds is the hook's event. */
void agents_read_hook(const struct envelope *hook, struct records *out);
void agents_read_otlp(const struct otlp_request *request, struct records *out);

#endif
