/* What is particular to each agent. Adding one is a description in adapters.c, and one more in
 * SETUP_ADAPTER_COUNT. Lists end with NULL or a zeroed item, and may themselves be NULL.
 *
 * A template is JSON in whose strings $PROGRAM, $SOURCE, $PORT, $DATA and $URL are filled in. */
#ifndef TMA1_SETUP_ADAPTER_H
#define TMA1_SETUP_ADAPTER_H

#include "document.h"

#include "tma1/setup/inspect.h"

/* `$<variable>/<moved>` when that variable is set, else `~/<usual>`. */
struct place {
    const char *usual;
    const char *variable;
    const char *moved;
};

struct agent_file {
    struct place place;
    enum syntax syntax;
    const char *other_ending; /* a file with this after its name is used instead, if there is one */
    bool has_lock;            /* the agent writes it holding the folder `<path>.lock` */
};

enum event_flag {
    EVENT_ANSWERED = 1, /* the agent must wait for the reply */
    EVENT_EXTRA = 2,    /* only for an agent whose program was found */
    EVENT_NO_MATCHER = 4,
};

struct hook_event {
    const char *name;
    unsigned flags;
    const char *since; /* the first version that knows it; NULL for all */
};

struct hooks_part {
    const struct agent_file *file;
    const struct hook_event *events;
    const char *const *unsafe_events; /* ours are removed from these */
    const char *script;               /* in `<data>/hooks` */
    const char *arguments_since;      /* the first version that runs a hook without a shell */
    /* Where `trusted_hash` entries name each hook by its position. */
    const struct agent_file *trust_file;
    /* The value with which the user turns every hook off. */
    const struct agent_file *switch_file;
    const char *switch_path;
    const char *switch_off;
};

struct mcp_part {
    const struct agent_file *file;
    const char *path;
    const char *entry;    /* a template; members that the user added to the entry stay */
    const char *defaults; /* a template of members that the user may change; may be NULL */
    const char *env_key;
};

struct setting {
    const char *path;
    const char *value; /* a template */
};

/* Export is someone else's when an endpoint leads elsewhere; or when none leads to us, and a claim
 * is set or one of our settings has another value. */
struct otlp_part {
    const struct agent_file *file;
    const struct setting *settings;
    const char *endpoint; /* its path; NULL when only OTEL_EXPORTER_OTLP_ENDPOINT can give it */
    const char *const *claims;
    const char *const *endpoint_variables;
    const char *const *claim_variables;
    const char *variables_path; /* an object of the file that sets variables too */
    const char *advice;         /* for when it has just been switched on */
};

struct skills_part {
    struct place folder;
    const char *const *names;
};

struct adapter {
    const char *name;
    const char *agent_source;
    const char *title;
    const char *program;
    struct place folder;
    struct hooks_part hooks;
    struct mcp_part mcp;
    struct otlp_part otlp;
    struct skills_part skills;       /* <name>/SKILL.md */
    struct skills_part commands;     /* <name>.md, with the text of that skill */
    const char *status_line;         /* its path in the file of the hooks; NULL when it has none */
    const char *const *instructions; /* in a project: the first that exists, else the first */
};

#define ADAPTER_MAX_FILES 3

extern const struct adapter *const adapters[SETUP_ADAPTER_COUNT];

/* Its distinct files that we edit. Returns how many. */
size_t adapter_files(const struct adapter *adapter,
                     const struct agent_file *files[ADAPTER_MAX_FILES]);

#endif
