#include "own_files.h"
#include "parts.h"
#include "program.h"

#include "tma1/base/fs.h"

#include <stdlib.h>
#include <string.h>

struct work {
    struct site *site;
    const struct adapter *adapter;
    struct release release;
    int forgotten_port;
    bool adds_hooks;
    bool adds_otlp;
    /* What the edits found. */
    int changed_hooks;
    bool has_new_otlp;
    bool has_other_status_line;
    struct wiring_part otlp;
};

static int edit(const struct change *change, struct buf *text, struct error *err)
{
    struct work *work = change->arg;
    struct site *site = work->site;
    const struct adapter *adapter = work->adapter;
    struct document doc = {change->file->syntax, change->path, &site->receipt};
    document_open(&doc, buf_str(text));
    if (work->adds_hooks && change->file == adapter->hooks.file)
        work->changed_hooks += hooks_add(site, adapter, work->release, &doc);
    if (adapter->status_line && change->file == adapter->hooks.file &&
        (site->request->adds_status_line ||
         (site->request->refreshes && status_line_is_ours(site, adapter, &doc))))
        work->has_other_status_line = !status_line_add(site, adapter, &doc);
    if (change->file == adapter->mcp.file)
        mcp_entry_add(site, adapter, &doc);
    if (change->file == adapter->otlp.file)
        export_adopt(site, adapter, &doc, work->forgotten_port);
    if (work->adds_otlp && change->file == adapter->otlp.file) {
        size_t notes = site->receipt.count;
        export_add(site, adapter, &doc);
        work->has_new_otlp |= site->receipt.count > notes;
        work->otlp = (struct wiring_part){.path = doc.file, .detail = ""};
        export_inspect(site, adapter, &doc, &work->otlp);
    }
    return document_close(&doc, text, err);
}

static void edit_files(struct work *work)
{
    struct site *site = work->site;
    const struct adapter *adapter = work->adapter;
    const struct agent_file *files[ADAPTER_MAX_FILES];
    struct change changes[ADAPTER_MAX_FILES] = {0};
    bool has_failed[ADAPTER_MAX_FILES];
    size_t count = adapter_files(adapter, files);
    for (size_t i = 0; i < count; i++) {
        changes[i] = (struct change){
            .path = site_file(site, files[i]),
            .purpose = adapter_purpose(site, adapter, files[i], work->adds_otlp),
            .edit = edit,
            .arg = work,
            .file = files[i],
            .mode = 0600,
        };
    }
    change_agent_files(site, changes, count, has_failed);
    for (size_t i = 0; i < count; i++) {
        if (has_failed[i] && files[i] == adapter->hooks.file)
            work->adds_hooks = false;
        if (has_failed[i] && files[i] == adapter->otlp.file)
            work->adds_otlp = false;
    }
}

static struct release release_of(struct site *site, const struct adapter *adapter)
{
    const char *program = program_find(&site->arena, adapter->program);
    bool version_matters = adapter->hooks.arguments_since != NULL;
    int64_t version = program && version_matters ? program_version(program) : 0;
    return (struct release){version_matters ? version > 0 : program != NULL, version};
}

/* A hook with no program behind it would show an error in the agent on every event. */
static bool prepare_hooks(struct site *site, const struct adapter *adapter)
{
    if (program_find(&site->arena, site->hook_program))
        return script_write(site, adapter) != STEP_FAILED;
    site_report(site, STEP_FAILED, site->hook_program,
                "it must be beside tma1, so no hook was registered");
    return false;
}

static void advise_on_hooks(const struct work *work)
{
    struct site *site = work->site;
    const struct adapter *adapter = work->adapter;
    struct inspection found = {0};
    hooks_inspect(site, adapter, &found);
    if (found.hooks.state == WIRING_FOREIGN)
        site_report(site, STEP_ADVICE, NULL, site_format(site, "%s.", found.hooks.detail));
    if (adapter->hooks.trust_file && (work->changed_hooks > 0 || found.untrusted_hook_count > 0))
        site_report(site, STEP_ADVICE, NULL,
                    site_format(site,
                                "%s runs a hook only once you trust it: start it and use /hooks.",
                                adapter->title));
    if (!work->release.is_known && work->changed_hooks > 0)
        site_report(
            site, STEP_ADVICE, NULL,
            site_format(site,
                        "The version of '%s' could not be read, so only the usual events are "
                        "registered. Run this again with it on PATH.",
                        adapter->program));
}

static void advise_on_otlp(struct work *work)
{
    struct site *site = work->site;
    const struct adapter *adapter = work->adapter;
    if (!adapter->otlp.file)
        export_inspect(site, adapter, NULL, &work->otlp);
    if (work->otlp.state == WIRING_FOREIGN)
        site_report(site, STEP_SKIPPED, NULL,
                    site_format(site, "OTLP: %s; tma1 will miss the calls that only OTLP reports",
                                work->otlp.detail));
    else if (work->otlp.state == WIRING_ABSENT)
        site_report(site, STEP_ADVICE, NULL,
                    site_format(site, "Only a variable gives %s its OTLP endpoint: %s",
                                adapter->title, work->otlp.detail));
    else if (work->has_new_otlp && adapter->otlp.advice)
        site_report(site, STEP_ADVICE, NULL, adapter->otlp.advice);
}

static bool exports_to_us(struct site *site, const struct adapter *adapter)
{
    struct document doc = {0};
    struct wiring_part otlp = {0};
    if (adapter->otlp.file && part_read(site, adapter->otlp.file, &doc, &otlp))
        export_inspect(site, adapter, &doc, &otlp);
    document_release(&doc);
    return otlp.state == WIRING_OK || otlp.state == WIRING_STALE;
}

static void install_adapter(struct site *site, const struct adapter *adapter)
{
    site_report(site, STEP_AGENT, NULL, adapter->title);
    struct work work = {site, adapter, .adds_otlp = !site->request->skips_otlp};
    if (site->request->refreshes)
        work.adds_otlp &= exports_to_us(site, adapter);
    work.forgotten_port = mcp_entry_forgotten_port(site, adapter);
    receipt_put(&site->receipt, adapter->name, INSTALLED_NOTE, "");
    if (adapter->hooks.file) {
        work.release = release_of(site, adapter);
        work.adds_hooks = prepare_hooks(site, adapter);
    }
    edit_files(&work);
    if (work.adds_hooks)
        receipt_put(&site->receipt, site_file(site, adapter->hooks.file), HOOKS_NOTE,
                    adapter->name);
    skills_add(site, adapter);
    if (adapter->instructions && site->request->project)
        project_add(site, adapter);
    save_receipt(site);
    if (work.has_other_status_line)
        site_report(site, STEP_SKIPPED, site_file(site, adapter->hooks.file),
                    "it has another status line, whose command can run 'tma1 statusline'");
    else if (site->request->adds_status_line && !adapter->status_line)
        site_report(site, STEP_SKIPPED, NULL, "status line: this agent runs no command for one");
    if (work.adds_otlp)
        advise_on_otlp(&work);
    if (work.adds_hooks)
        advise_on_hooks(&work);
}

/* Refreshes the agent's folder that holds `hooks_file`, such as a second CODEX_HOME. */
static void refresh_home(struct site *site, const struct adapter *adapter, const char *hooks_file)
{
    const char *variable = adapter->folder.variable;
    const char *given = arena_copy(&site->arena, str_of(getenv(variable))).ptr;
    const char *usual = site_format(site, "%s/%s", site->config->home, adapter->folder.usual);
    const char *folder = arena_copy(&site->arena, path_parent(str_of(hooks_file))).ptr;
    setenv(variable, strcmp(folder, usual) == 0 ? "" : folder, 1);
    if (adapter_is_installed(site, adapter))
        install_adapter(site, adapter);
    if (*given)
        setenv(variable, given, 1);
    else
        unsetenv(variable);
}

/* The receipt decides, since entries that it does not know may be another data directory's. */
static void refresh_adapter(struct site *site, const struct adapter *adapter)
{
    if (!adapter->hooks.file && receipt_get(&site->receipt, adapter->name, INSTALLED_NOTE) &&
        adapter_is_installed(site, adapter))
        install_adapter(site, adapter);
    struct receipt before;
    struct note note;
    (void)receipt_load(&before, site->config->data_dir, NULL);
    for (size_t cursor = before.count; receipt_next(&before, &cursor, &note);) {
        if (strcmp(note.key, HOOKS_NOTE) == 0 && strcmp(note.value, adapter->name) == 0)
            refresh_home(site, adapter, note.file);
    }
    receipt_release(&before);
}

int setup_install(const struct config *config, const struct setup_request *request,
                  struct error *err)
{
    if (config->port == 0)
        return error_set(err, "agents need a fixed port, and TMA1_PORT is 0");
    struct site site;
    bool chosen[SETUP_ADAPTER_COUNT] = {0}, has_any = false;
    int rc = site_open(&site, config, request, err);
    for (size_t i = 0; rc == 0 && request->refreshes && i < SETUP_ADAPTER_COUNT; i++)
        refresh_adapter(&site, adapters[i]);
    if (rc == 0 && !request->refreshes)
        rc = site_choose(&site, site_has_agent, chosen, err);
    for (size_t i = 0; rc == 0 && i < SETUP_ADAPTER_COUNT; i++) {
        has_any |= chosen[i];
        if (chosen[i])
            install_adapter(&site, adapters[i]);
    }
    if (rc == 0 && !has_any && !request->refreshes)
        site_report(&site, STEP_ADVICE, NULL,
                    "No agent was found on this machine. To connect one anyway, name it with "
                    "--adapter.");
    site_close(&site);
    return rc;
}
