/* The files and folders that install creates, and its receipt. A dry run only reports. */
#ifndef TMA1_SETUP_OWN_FILES_H
#define TMA1_SETUP_OWN_FILES_H

#include "site.h"

#include <sys/types.h>

/* A file that is all ours. */
enum step_kind change_own_file(struct site *site, const char *path, const char *purpose,
                               struct str text, mode_t mode);
/* Says nothing when there is no such file. A link is removed, not followed. */
void remove_own_file(struct site *site, const char *path, const char *purpose);
/* Removes the folders that install created, where they are empty, and saves the receipt. With
 * `is_last` it forgets those that have come to hold something else. */
void remove_own_folders(struct site *site, bool is_last);
/* Reports a failure. */
void save_receipt(struct site *site);

/* These two write even in a dry run, and report nothing. Each new folder goes in the receipt. */
int make_own_folders(struct site *site, struct str folder, struct error *err);
int write_receipt(struct site *site, struct error *err);

#endif
