/* Edits a file of the user's or an agent's, and reports the step. A dry run only reports. */
#ifndef TMA1_SETUP_CHANGE_H
#define TMA1_SETUP_CHANGE_H

#include "site.h"

#include <sys/types.h>

struct change {
    const char *path;
    const char *purpose;
    /* Turns the file's text, empty if there is none, into what it should be. It runs again, on the
     * new text, whenever another program has written the file meanwhile. */
    int (*edit)(const struct change *change, struct buf *text, struct error *err);
    void *arg;
    const struct agent_file *file; /* NULL for a project's */
    mode_t mode;                   /* for a new file */
    bool is_undoing;               /* also restores what the receipt noted, and forgets that */
    bool is_lasting;               /* uninstall leaves it, so nothing is noted */
};

/* A user's file. Returns the kind of step that it reported. */
enum step_kind change_file(struct site *site, const struct change *change);
/* An agent's files. The agent may have read one before our write, and then write over ours. So they
 * are looked at again, after a moment if one is in use, and a change that is gone is made anew.
 * Sets for each whether it has failed. */
void change_agent_files(struct site *site, const struct change changes[], size_t count,
                        bool has_failed[]);

#endif
