#include "own_files.h"
#include "parts.h"
#include "user_file.h"

#include "tma1/base/fs.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What is recorded, and what only describes that. The user's settings and prices stay. */
static const char *const purged[] = {
    "data",
    "bin",
    "state.db",
    "state.db-wal",
    "state.db-shm",
    "journal",
    "spool",
    "engine.json",
    "migrate.journal",
    "last-run",
    "store.lock",
    ".tma1-version",
    "budgets.state",
    "identity.json",
    "state.db.damaged",
    "state.db.damaged-wal",
    "state.db.new",
};

struct work {
    struct site *site;
    const struct adapter *adapter;
    int forgotten_port;
    /* What the edits found. */
    bool still_exports;
    int moved_hooks;
};

static int edit(const struct change *change, struct buf *text, struct error *err)
{
    struct work *work = change->arg;
    struct site *site = work->site;
    const struct adapter *adapter = work->adapter;
    struct document doc = {change->file->syntax, change->path, &site->receipt};
    document_open(&doc, buf_str(text));
    if (change->file == adapter->otlp.file) {
        export_adopt(site, adapter, &doc, work->forgotten_port);
        work->still_exports = !export_remove(site, adapter, &doc);
    }
    if (change->file == adapter->mcp.file)
        document_remove(&doc, adapter->mcp.path);
    if (adapter->status_line && change->file == adapter->hooks.file)
        status_line_remove(site, adapter, &doc);
    if (change->file == adapter->hooks.file)
        work->moved_hooks += hooks_remove(site, adapter, &doc);
    return document_close(&doc, text, err);
}

/* Names each other folder of this agent, such as a second CODEX_HOME, that still has our hooks. */
static bool name_other_homes(struct site *site, const struct adapter *adapter)
{
    bool has_any = false;
    struct note note;
    for (size_t cursor = site->receipt.count; receipt_next(&site->receipt, &cursor, &note);) {
        if (strcmp(note.key, HOOKS_NOTE) != 0 || strcmp(note.value, adapter->name) != 0)
            continue;
        if (!file_mentions(note.file, "tma1-hook")) {
            receipt_put(&site->receipt, note.file, note.key, NULL);
            continue;
        }
        has_any = true;
        const char *folder = arena_copy(&site->arena, path_parent(str_of(note.file))).ptr;
        bool is_usual = strcmp(note.file, site_format(site, "%s/%s", site->config->home,
                                                      adapter->hooks.file->place.usual)) == 0;
        site_report(site, STEP_SKIPPED, note.file,
                    site_format(site, "still has hooks; to remove them, run this with %s=%s",
                                adapter->folder.variable,
                                is_usual ? "" : shell_word(site, folder)));
    }
    return has_any;
}

/* Returns false when something of ours may be left. */
static bool edit_files(struct work *work)
{
    struct site *site = work->site;
    const struct adapter *adapter = work->adapter;
    const struct agent_file *files[ADAPTER_MAX_FILES];
    struct change changes[ADAPTER_MAX_FILES] = {0};
    bool has_failed[ADAPTER_MAX_FILES], is_done = true;
    size_t count = adapter_files(adapter, files);
    for (size_t i = 0; i < count; i++) {
        changes[i] = (struct change){
            .path = site_file(site, files[i]),
            .purpose = adapter_purpose(site, adapter, files[i], true),
            .edit = edit,
            .arg = work,
            .file = files[i],
            .is_undoing = true,
        };
    }
    change_agent_files(site, changes, count, has_failed);
    for (size_t i = 0; i < count; i++) {
        bool has_hooks = files[i] == adapter->hooks.file;
        /* While hooks may still be registered, their script stays. */
        if (has_failed[i] || (has_hooks && name_other_homes(site, adapter)))
            is_done = false;
        else if (has_hooks)
            remove_own_file(site, script_path(site, adapter), "hook script");
    }
    return is_done;
}

static bool is_recorded(struct site *site, const struct adapter *adapter)
{
    return receipt_get(&site->receipt, adapter->name, INSTALLED_NOTE) != NULL;
}

static void uninstall_adapter(struct site *site, const struct adapter *adapter,
                              const bool staying[SETUP_ADAPTER_COUNT])
{
    site_report(site, STEP_AGENT, NULL, adapter->title);
    struct work work = {site, adapter};
    work.forgotten_port = mcp_entry_forgotten_port(site, adapter);
    if (edit_files(&work))
        receipt_put(&site->receipt, adapter->name, INSTALLED_NOTE, NULL);
    if (work.still_exports)
        site_report(site, STEP_SKIPPED, site_file(site, adapter->otlp.file),
                    "it still exports OTLP to tma1, by settings that install did not write");
    skills_remove(site, adapter, staying);
    if (adapter->instructions && site->request->project)
        project_remove(site, adapter, staying);
    if (adapter->hooks.trust_file && work.moved_hooks > 0)
        site_report(site, STEP_ADVICE, NULL,
                    site_format(site,
                                "Hooks of yours have moved up in %s. Trust them again with /hooks.",
                                site_file(site, adapter->hooks.file)));
}

static void purge(struct site *site)
{
    site_report(site, STEP_AGENT, NULL, "Data");
    for (size_t i = 0; i < COUNT_OF(purged); i++) {
        const char *path = site_format(site, "%s/%s", site->config->data_dir, purged[i]);
        struct stat info;
        if (lstat(path, &info) < 0)
            continue;
        if (!site->request->is_dry_run && fs_remove_tree(path) != 0)
            site_report(site, STEP_FAILED, path,
                        site_format(site, "cannot delete it: %s", strerror(errno)));
        else
            site_report(site, STEP_REMOVED, path,
                        S_ISLNK(info.st_mode) ? "a link; what it led to stays" : "");
    }
}

/* Whatever links or '..' lead to either. */
static bool data_dir_holds_home(const struct config *config)
{
    char *home = realpath(config->home, NULL), *data_dir = realpath(config->data_dir, NULL);
    bool holds = home && data_dir && path_within(str_of(home), str_of(data_dir));
    free(home);
    free(data_dir);
    return holds;
}

static int check_purge(struct site *site, const bool staying[SETUP_ADAPTER_COUNT],
                       struct error *err)
{
    if (data_dir_holds_home(site->config))
        return error_set(err, "'%s' holds your home folder, so its 'bin' and 'data' may be yours",
                         site->config->data_dir);
    const char *bin = site_format(site, "%s/bin", site->config->data_dir);
    for (size_t i = 0; i < SETUP_ADAPTER_COUNT; i++) {
        struct wiring_part mcp = {.target = "", .detail = ""};
        if (staying[i])
            mcp_entry_inspect(site, adapters[i], &mcp);
        if (path_within(str_of(mcp.target), str_of(bin)))
            return error_set(err, "%s still runs the programs in '%s'; use '--adapter all'",
                             adapters[i]->title, bin);
    }
    return 0;
}

static bool has_traces(struct site *site, const struct adapter *adapter)
{
    return adapter->instructions || is_recorded(site, adapter) ||
           adapter_is_installed(site, adapter);
}

static int uninstall(struct site *site, struct error *err)
{
    bool chosen[SETUP_ADAPTER_COUNT] = {0}, staying[SETUP_ADAPTER_COUNT];
    if (site_choose(site, has_traces, chosen, err) < 0)
        return -1;
    for (size_t i = 0; i < SETUP_ADAPTER_COUNT; i++)
        staying[i] = !chosen[i] && adapter_is_installed(site, adapters[i]);
    if (site->request->purges && check_purge(site, staying, err) < 0)
        return -1;
    bool is_last = true;
    for (size_t i = 0; i < SETUP_ADAPTER_COUNT; i++) {
        if (chosen[i])
            uninstall_adapter(site, adapters[i], staying);
        is_last &= !is_recorded(site, adapters[i]);
    }
    if (is_last)
        project_name_others(site);
    if (site->request->purges)
        purge(site);
    if (!site->request->is_dry_run)
        (void)rmdir(site_format(site, "%s/hooks", site->config->data_dir));
    remove_own_folders(site, is_last);
    return 0;
}

int setup_uninstall(const struct config *config, const struct setup_request *request,
                    struct error *err)
{
    struct site site;
    int rc = site_open(&site, config, request, err);
    if (rc == 0)
        rc = uninstall(&site, err);
    site_close(&site);
    return rc;
}
