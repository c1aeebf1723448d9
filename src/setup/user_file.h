/* A user's file as it was read, and its replacement only if it is still so. Symbolic links are
 * followed, and the file keeps its mode, owner, extended attributes and other names. */
#ifndef TMA1_SETUP_USER_FILE_H
#define TMA1_SETUP_USER_FILE_H

#include "tma1/base/buf.h"
#include "tma1/base/error.h"

#include <sys/stat.h>

#define USER_FILE_MAX_BYTES (256 * 1024 * 1024)

struct user_file {
    char *path; /* where the links lead */
    bool exists;
    struct stat info;
    struct buf text;
};

/* A missing file is no error. Release it after a failure too. */
int user_file_read(struct user_file *file, const char *path, struct error *err);
void user_file_release(struct user_file *file);
bool user_file_is_current(const struct user_file *file);
/* How long ago it was modified, as it was read. */
int64_t user_file_age_ms(const struct user_file *file);
bool file_mentions(const char *path, const char *text);

/* Both fail with the code EAGAIN when another program has written the file since, and then leave
 * what that wrote. `mode` is for a new file, less the umask. */
int user_file_replace(const struct user_file *file, struct str text, mode_t mode,
                      struct error *err);
int user_file_delete(const struct user_file *file, struct error *err);

#endif
