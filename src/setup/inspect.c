#include "parts.h"

#include "tma1/base/log.h"

static const struct wiring_part no_part = {.path = "", .target = "", .detail = ""};

bool part_read(struct site *site, const struct agent_file *file, struct document *doc,
               struct wiring_part *part)
{
    bool is_read = site_read(site, file, doc);
    *part = no_part;
    part->path = doc->file;
    part->state = is_read ? WIRING_ABSENT : WIRING_UNREADABLE;
    part->detail = is_read ? "" : site_format(site, "%s", doc->error.message);
    return is_read;
}

bool adapter_is_installed(struct site *site, const struct adapter *adapter)
{
    struct inspection found = {0};
    if (adapter->hooks.file)
        hooks_inspect(site, adapter, &found);
    else
        mcp_entry_inspect(site, adapter, &found.mcp);
    return found.hook_count > 0 || found.mcp.state == WIRING_OK || found.mcp.state == WIRING_STALE;
}

const char *adapter_purpose(struct site *site, const struct adapter *adapter,
                            const struct agent_file *file, bool with_otlp)
{
    const char *list = site_format(site, "%s%s%s", file == adapter->hooks.file ? ", hooks" : "",
                                   file == adapter->mcp.file ? ", MCP server" : "",
                                   file == adapter->otlp.file && with_otlp ? ", OTLP" : "");
    return *list ? list + 2 : list;
}

static void inspect_adapter(struct site *site, const struct adapter *adapter,
                            struct inspection *out)
{
    out->found = site_has_agent(site, adapter);
    out->installed = adapter_is_installed(site, adapter);
    if (adapter->hooks.file)
        hooks_inspect(site, adapter, out);
    mcp_entry_inspect(site, adapter, &out->mcp);
    skills_inspect(site, adapter, &out->skills);
    struct document doc = {0};
    if (!adapter->otlp.file || part_read(site, adapter->otlp.file, &doc, &out->otlp))
        export_inspect(site, adapter, &doc, &out->otlp);
    document_release(&doc);
}

static void keep_texts(struct arena *arena, struct wiring_part *part)
{
    part->path = arena_copy(arena, str_of(part->path)).ptr;
    part->target = arena_copy(arena, str_of(part->target)).ptr;
    part->detail = arena_copy(arena, str_of(part->detail)).ptr;
}

void setup_inspect(const struct config *config, struct arena *arena,
                   struct inspection inspections[SETUP_ADAPTER_COUNT])
{
    struct site site;
    struct error err;
    (void)site_open(&site, config, NULL, &err);
    for (size_t i = 0; i < SETUP_ADAPTER_COUNT; i++) {
        struct inspection *out = &inspections[i];
        *out =
            (struct inspection){adapters[i]->name, adapters[i]->agent_source, adapters[i]->title};
        inspect_adapter(&site, adapters[i], out);
        keep_texts(arena, &out->hooks);
        keep_texts(arena, &out->mcp);
        keep_texts(arena, &out->otlp);
        keep_texts(arena, &out->skills);
    }
    site_close(&site);
}

static void log_failure(const struct step *step, void *arg)
{
    (void)arg;
    if (step->kind == STEP_FAILED)
        log_warn("cannot write the hook script", LOG_TEXT("path", step->path),
                 LOG_TEXT("error", step->text));
}

static void refresh_adapter(struct site *site, const struct adapter *adapter)
{
    bool is_installed = adapter_is_installed(site, adapter);
    /* Claude Code's is always there, for those who register it by hand. */
    bool is_wanted =
        is_installed || adapter == adapters[0] || path_exists(script_path(site, adapter));
    if (is_wanted && site->config->port != 0)
        script_write(site, adapter);
    if (!is_installed)
        return;
    struct inspection found = {0};
    hooks_inspect(site, adapter, &found);
    skills_inspect(site, adapter, &found.skills);
    const char *fix = site_format(site, "tma1 install --adapter %s", adapter->name);
    if (found.skills.state == WIRING_STALE || found.skills.state == WIRING_ABSENT)
        log_warn("installed skills or commands differ from the built-in ones",
                 LOG_TEXT("path", found.skills.path), LOG_TEXT("fix", fix));
    if (found.hooks.state == WIRING_STALE && site->config->port != 0)
        log_warn("installed hooks are out of date", LOG_TEXT("path", found.hooks.path),
                 LOG_TEXT("cause", found.hooks.detail), LOG_TEXT("fix", fix));
}

void setup_refresh(const struct config *config)
{
    struct site site;
    struct error err;
    int rc = site_open(&site, config, NULL, &err);
    site.request = &(const struct setup_request){.report = log_failure};
    for (size_t i = 0; rc == 0 && i < SETUP_ADAPTER_COUNT; i++) {
        if (adapters[i]->hooks.file)
            refresh_adapter(&site, adapters[i]);
    }
    site_close(&site);
}
