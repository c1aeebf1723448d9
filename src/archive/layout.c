#include "layout.h"

#include "tma1/archive/archive.h"
#include "tma1/base/fs.h"
#include "tma1/budget/budgets.h"
#include "tma1/ingest/prices.h"
#include "tma1/ingest/privacy.h"
#include "tma1/knowledge/knowledge.h"
#include "tma1/knowledge/transfer.h"
#include "tma1/store/dump.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#define STAGING_PREFIX "staging."

const char *const carried_files[] = {BUDGETS_FILE, PRICES_FILE, PRICES_IMPORTED_FILE,
                                     FORGOTTEN_FILE, NULL};

static bool is_table(struct str name)
{
    int64_t number;
    if (!str_starts(name, TELEMETRY_FOLDER "/") || !str_ends(name, DUMP_SUFFIX))
        return false;
    name = str_skip(name, STR(TELEMETRY_FOLDER "/").len);
    return str_to_int(str_head(name, name.len - STR(DUMP_SUFFIX).len), &number);
}

size_t entry_max_bytes(struct str name)
{
    static const char *const databases[] = {KNOWLEDGE_FILE, DOCKET_ENTRY, LEDGER_ENTRY, NULL};
    if (str_is_any(name, databases) || is_table(name))
        return SIZE_MAX;
    if (str_is(name, MANIFEST_ENTRY) || str_is(name, SETTINGS_ENTRY) ||
        str_is_any(name, carried_files))
        return SMALL_ENTRY_MAX;
    return knowledge_is_item_path(name) ? KNOWLEDGE_FILE_MAX : 0;
}

const char *staged(struct staging *staging, const char *name)
{
    return arena_printf(&staging->arena, "%s/%s", staging->folder, name).ptr;
}

const char *in_data_dir(struct staging *staging, const char *name)
{
    return arena_printf(&staging->arena, "%s/%s", staging->data_dir, name).ptr;
}

void archive_remove_abandoned(const char *data_dir)
{
    struct staging staging = {data_dir};
    DIR *folder = opendir(data_dir);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct str name = str_of(entry->d_name);
        int64_t pid;
        if (str_starts(name, STAGING_PREFIX) &&
            str_to_int(str_skip(name, STR(STAGING_PREFIX).len), &pid) && pid > 0 &&
            pid <= INT32_MAX && (pid == getpid() || (kill((pid_t)pid, 0) < 0 && errno == ESRCH)))
            (void)fs_remove_tree(in_data_dir(&staging, entry->d_name));
    }
    closedir(folder);
    arena_release(&staging.arena);
}

int staging_open(struct staging *staging, const char *data_dir, struct error *err)
{
    *staging = (struct staging){data_dir, .made_data_dir = access(data_dir, F_OK) < 0};
    archive_remove_abandoned(data_dir);
    staging->folder =
        arena_printf(&staging->arena, "%s/" STAGING_PREFIX "%ld", data_dir, (long)getpid()).ptr;
    return fs_make_dirs(staged(staging, TELEMETRY_FOLDER), err);
}

void staging_close(struct staging *staging)
{
    if (staging->folder)
        (void)fs_remove_tree(staging->folder);
    if (staging->made_data_dir)
        (void)rmdir(staging->data_dir);
    arena_release(&staging->arena);
}
