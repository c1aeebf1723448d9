/* Moves files to the shelf and back. */
#include "files.h"

#include <stdlib.h>

/* Fewer are not worth sorting the shelf for. */
#define SHELVED_AT_ONCE_MIN 64

struct file *files_find(struct files *files, struct str path)
{
    struct file *file = map_get(&files->by_path, path);
    struct shelved *item = file ? NULL : shelf_find(&files->shelf, path);
    if (!item)
        return file;
    file = xmalloc(sizeof(*file));
    *file = (struct file){.path = str_dup(path),
                          .agent = item->agent,
                          .stamp = item->stamp,
                          .was_caught_up = true,
                          .is_seen = item->is_seen};
    for (enum pass pass = 0; pass < PASS_COUNT; pass++)
        file->passes[pass].read = item->stamp;
    shelf_take(&files->shelf, item);
    map_put(&files->by_path, path, file);
    return file;
}

/* Whether files_find would make the same file again. */
static bool can_shelve(const struct files *files, const struct file *file)
{
    for (enum pass pass = 0; pass < PASS_COUNT; pass++) {
        if (file->passes[pass].is_waiting || !stamp_equal(file->passes[pass].read, file->stamp))
            return false;
    }
    return file->was_caught_up && !file->is_outside_walks && !file->problem &&
           file->skipped_lines == 0 && file != files->reading_file &&
           agent_file_form(file->agent, str_of(file->path)) != FILE_DATABASE;
}

void files_shelve(struct files *files)
{
    size_t count = 0;
    struct file *file;
    for (size_t at = 0; (file = map_next(&files->by_path, &at, NULL));)
        count += can_shelve(files, file);
    if (count < SHELVED_AT_ONCE_MIN)
        return;
    struct map kept = {0};
    shelf_reserve(&files->shelf, count);
    for (size_t at = 0; (file = map_next(&files->by_path, &at, NULL));) {
        if (can_shelve(files, file)) {
            shelf_add(&files->shelf, file->agent, str_of(file->path), file->stamp);
            free(file->path);
            free(file);
        } else {
            map_put(&kept, str_of(file->path), file);
        }
    }
    shelf_sort(&files->shelf);
    map_release(&files->by_path, NULL);
    files->by_path = kept;
}

void files_unshelve_unseen(struct files *files)
{
    size_t unseen = 0;
    const struct shelved *item;
    for (size_t at = 0; (item = shelf_next(&files->shelf, &at));)
        unseen += !item->is_seen;
    if (unseen == 0)
        return;
    struct db *db = &files->merger->ledger->db;
    sqlite3_stmt *query = db_bind(db, "ledger/positions#all", NULL, 0);
    while (db_next(db, query)) {
        item = shelf_find(&files->shelf, db_bytes(query, 1));
        if (item && !item->is_seen)
            (void)files_find(files, db_bytes(query, 1));
    }
}
