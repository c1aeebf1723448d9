/* The parts of an agent's wiring. Each can be added, removed and inspected. Those that take a
 * document only edit its text, and report nothing. */
#ifndef TMA1_SETUP_PARTS_H
#define TMA1_SETUP_PARTS_H

#include "change.h"

struct release {
    bool is_known;   /* the program was found, and said its version if that matters */
    int64_t version; /* as version_number gives it, or 0 */
};

/* Each returns how many hooks lost or changed their definition or position: ours when adding, and
 * the user's when removing. */
int hooks_add(struct site *site, const struct adapter *adapter, struct release release,
              struct document *doc);
int hooks_remove(struct site *site, const struct adapter *adapter, struct document *doc);
void hooks_inspect(struct site *site, const struct adapter *adapter, struct inspection *out);

const char *script_path(struct site *site, const struct adapter *adapter);
struct str script_text(struct site *site, const struct adapter *adapter);
enum step_kind script_write(struct site *site, const struct adapter *adapter);
/* `text` as one word of a shell command. */
const char *shell_word(struct site *site, const char *text);

void mcp_entry_add(struct site *site, const struct adapter *adapter, struct document *doc);
void mcp_entry_inspect(struct site *site, const struct adapter *adapter, struct wiring_part *out);
/* The port in an entry of which the receipt knows nothing, else 0. The Go TMA1 wrote none. */
int mcp_entry_forgotten_port(struct site *site, const struct adapter *adapter);

/* Changes nothing where export is someone else's. `doc` is NULL for an agent with no file. */
void export_add(struct site *site, const struct adapter *adapter, struct document *doc);
/* After the receipt was lost, takes settings that lead to `port` for ours again. 0 does nothing. */
void export_adopt(struct site *site, const struct adapter *adapter, struct document *doc, int port);
/* Removes what install added. Returns false when the user's own settings still lead to tma1. */
bool export_remove(struct site *site, const struct adapter *adapter, struct document *doc);
void export_inspect(struct site *site, const struct adapter *adapter, struct document *doc,
                    struct wiring_part *out);

bool status_line_is_ours(struct site *site, const struct adapter *adapter, struct document *doc);
/* Returns false, having changed nothing, when the status line is another's. */
bool status_line_add(struct site *site, const struct adapter *adapter, struct document *doc);
void status_line_remove(struct site *site, const struct adapter *adapter, struct document *doc);

void skills_add(struct site *site, const struct adapter *adapter);
/* `staying` marks the adapters that remain installed, whose skills are kept. */
void skills_remove(struct site *site, const struct adapter *adapter,
                   const bool staying[SETUP_ADAPTER_COUNT]);
void skills_inspect(struct site *site, const struct adapter *adapter, struct wiring_part *out);

void project_add(struct site *site, const struct adapter *adapter);
/* `staying` marks the adapters that remain installed, whose block is kept. */
void project_remove(struct site *site, const struct adapter *adapter,
                    const bool staying[SETUP_ADAPTER_COUNT]);
/* Names the other projects that still have a block. */
void project_name_others(struct site *site);

/* Whether our hooks, or for an agent without hooks our MCP entry, are there. */
bool adapter_is_installed(struct site *site, const struct adapter *adapter);
/* What we keep in the file: "hooks, OTLP". */
const char *adapter_purpose(struct site *site, const struct adapter *adapter,
                            const struct agent_file *file, bool with_otlp);
/* Reads the file of a part, and sets the part's path. On failure it marks the part unreadable. */
bool part_read(struct site *site, const struct agent_file *file, struct document *doc,
               struct wiring_part *part);

/* The receipt has this key, for the adapter's name, once install has run for it. */
#define INSTALLED_NOTE "installed"
/* And this one, with that name as its value, for each file in which it registered hooks. */
#define HOOKS_NOTE "has hooks"

#endif
