#include "spool.h"

#include "tma1/base/fs.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BATCH_BYTES ((size_t)2 * 1024 * 1024)
/* Opening a file costs about as much as reading this many bytes. */
#define OPEN_COST_BYTES 4096
#define ENVELOPE_HEADER_MAX 1024

struct spool_drops spool_load_drops(struct ledger *ledger)
{
    return (struct spool_drops){ledger_get(ledger, "spool_drops.inode"),
                                ledger_get(ledger, "spool_drops.count")};
}

void spool_save_drops(struct ledger *ledger, struct spool_drops drops)
{
    ledger_set(ledger, "spool_drops.inode", INT_ARG(drops.inode));
    ledger_set(ledger, "spool_drops.count", INT_ARG(drops.count));
}

static void count_drops(struct spool_batch *batch, int folder)
{
    struct stat info;
    if (fstatat(folder, SPOOL_DROPPED_FILE, &info, 0) < 0 || !S_ISREG(info.st_mode))
        return;
    struct spool_drops now = {(int64_t)info.st_ino, info.st_size};
    bool is_same_file = now.inode == batch->drops.inode && now.count >= batch->drops.count;
    batch->dropped += now.count - (is_same_file ? batch->drops.count : 0);
    batch->drops = now;
}

/* Returns false when the file must stay. */
static bool take_file(struct spool_batch *batch, struct str content)
{
    struct envelope hook;
    enum envelope_status status = envelope_take(&content, &hook);
    if (status == ENVELOPE_OK)
        batch->take(&hook, batch->arg);
    else if (status != ENVELOPE_NEWER)
        batch->dropped++;
    return status != ENVELOPE_NEWER;
}

void spool_read(struct spool_batch *batch)
{
    DIR *folder = opendir(batch->directory);
    if (!folder)
        return;
    count_drops(batch, dirfd(folder));
    struct buf content = BUF_INIT;
    size_t bytes = 0;
    for (const struct dirent *entry; bytes < BATCH_BYTES && (entry = readdir(folder));) {
        if (!str_ends(str_of(entry->d_name), SPOOL_SUFFIX))
            continue;
        char *path = xasprintf("%s/%s", batch->directory, entry->d_name);
        struct error err = {0};
        buf_clear(&content);
        if (fs_read_file(path, HOOK_BODY_MAX + ENVELOPE_HEADER_MAX, &content, &err) == 0 &&
            take_file(batch, buf_str(&content))) {
            buf_add(&batch->read, path, strlen(path) + 1);
            bytes += content.len + OPEN_COST_BYTES;
        } else if (err.code != ENOENT) {
            batch->left++;
        }
        free(path);
    }
    batch->has_more = bytes >= BATCH_BYTES;
    buf_release(&content);
    closedir(folder);
}

void spool_finish(struct spool_batch *batch, bool is_safe)
{
    struct str rest = buf_str(&batch->read);
    struct str path;
    while (is_safe && str_split(&rest, '\0', &path)) {
        /* A file that cannot be deleted must not be read over and over. */
        if (unlink(path.ptr) < 0 && errno != ENOENT)
            batch->has_more = false;
    }
    buf_release(&batch->read);
}
