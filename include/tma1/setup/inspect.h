/* How each agent is wired to tma1, as its files say. Blocking and read-only: it starts no program
 * and changes nothing. Any thread but the loop's. */
#ifndef TMA1_SETUP_INSPECT_H
#define TMA1_SETUP_INSPECT_H

#include "tma1/base/arena.h"
#include "tma1/config/config.h"

#define SETUP_ADAPTER_COUNT 5

enum wiring {
    WIRING_UNSUPPORTED, /* this adapter has no such part */
    WIRING_ABSENT,
    WIRING_OK,
    WIRING_STALE,      /* ours, but `tma1 install` would change it, or its program is gone */
    WIRING_FOREIGN,    /* the place is taken: another collector, or hooks switched off */
    WIRING_UNREADABLE, /* the file cannot be read or does not parse */
};

/* No text here is NULL; what does not apply is empty. */
struct wiring_part {
    enum wiring state;
    const char *path;   /* the file or folder that holds it */
    const char *target; /* the hook's or the MCP entry's program; where OTLP points */
    bool target_exists; /* for a program */
    /* Why it is stale, foreign or unreadable, with the line of a syntax error. For OTLP that only
     * variables switch on, what to set. */
    const char *detail;
};

struct inspection {
    const char *adapter;      /* as `--adapter` takes it: "claude-code" */
    const char *agent_source; /* "claude_code" */
    const char *title;        /* "Claude Code" */
    bool found;               /* its folder exists, or its program is on PATH */
    bool installed;           /* our hooks, or without hooks our MCP entry, are there */

    struct wiring_part hooks;
    struct wiring_part mcp;
    struct wiring_part otlp;
    struct wiring_part skills; /* and commands; stale when they differ from the built-in ones */

    int hook_count; /* events that we are registered for */
    /* Codex: those with no entry of trust in config.toml, or that are disabled there. Whether an
     * entry still matches its hook only Codex can tell. */
    int untrusted_hook_count;
};

/* Describes every adapter. Entries are compared with the port and data directory of `config`.
 * The texts live in `arena`. */
void setup_inspect(const struct config *config, struct arena *arena,
                   struct inspection inspections[SETUP_ADAPTER_COUNT]);

#endif
