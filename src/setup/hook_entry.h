/* Our hook among those of one event, in `hooks.<event>[group].hooks[index]`. */
#ifndef TMA1_SETUP_HOOK_ENTRY_H
#define TMA1_SETUP_HOOK_ENTRY_H

#include "parts.h"

struct hook_entry {
    size_t group;
    size_t index;
    const char *path;
    const char *program; /* what it runs, without quotes and with the home folder filled in */
    size_t count;        /* how many of the event's hooks are ours */
    size_t followers;    /* how many hooks would move up if it went */
    bool is_alone;       /* in its group */
};

/* The program or script that a shell command runs; empty when it does more than run that. */
const char *hook_program_of(struct site *site, struct str command);
/* Finds the last of ours: one that runs tma1-hook or its script, one that posts to the daemon, or
 * the first hook of a group with the id "tma1". */
bool hook_entry_find(struct site *site, const struct adapter *adapter, struct document *doc,
                     const char *event, struct hook_entry *entry);
/* Whether it has the command, and the arguments or lack of them, of that form. */
bool hook_entry_is_current(struct site *site, const struct adapter *adapter, struct document *doc,
                           const struct hook_entry *entry, bool takes_arguments);

#endif
