/* What uninstall cannot tell from the files themselves, such as that install created one, kept in
 * `<data>/install.json`. It holds none of their content. Without it, uninstall still removes our
 * entries, but may leave an empty file or folder. */
#ifndef TMA1_SETUP_RECEIPT_H
#define TMA1_SETUP_RECEIPT_H

#include "tma1/base/arena.h"
#include "tma1/base/buf.h"
#include "tma1/base/error.h"

struct note {
    const char *file;
    const char *key;
    const char *value; /* NULL withdraws the earlier ones */
};

/* A log, in which the last note for a file and key counts. Lowering `count` undoes later ones. */
struct receipt {
    struct note *notes;
    size_t count;
    size_t capacity;
    struct arena arena;
    const char *path;
    struct buf saved;
};

/* A missing file is an empty receipt. Release it after a failure too. */
int receipt_load(struct receipt *receipt, const char *data_dir, struct error *err);
/* Writes it if it has changed, and deletes it once it is empty. */
int receipt_save(struct receipt *receipt, struct error *err);
void receipt_release(struct receipt *receipt);

/* NULL when there is no such note. */
const char *receipt_get(const struct receipt *receipt, const char *file, const char *key);
/* Copies its arguments. */
void receipt_put(struct receipt *receipt, const char *file, const char *key, const char *value);
void receipt_forget_file(struct receipt *receipt, const char *file);
/* Gives each note that counts, newest first. `*cursor` starts at `count`. */
bool receipt_next(const struct receipt *receipt, size_t *cursor, struct note *note);

#endif
