#include "parts.h"
#include "program.h"

/* The entry is a table of its own in TOML. */
#define TABLE_DEPTH 2

/* Sets each member, at any depth, that is missing or, with `overrides`, different. */
static void merge(struct document *doc, const char *path, struct span value, bool overrides)
{
    struct span found = document_get(doc, path), name, member;
    if (span_type(found) == SPAN_OBJECT && span_type(value) == SPAN_OBJECT) {
        for (struct span_cursor at = span_members(value); span_next_member(&at, &name, &member);)
            merge(doc, document_path(doc, "%s.%.*s", path, STR_ARG(span_raw(name))), member,
                  overrides);
    } else if (overrides || !found.ptr) {
        document_set(doc, path, span_source(value), TABLE_DEPTH);
    }
}

static void merge_template(struct site *site, const struct adapter *adapter, struct document *doc,
                           const char *template, bool overrides)
{
    struct str json = site_fill(site, adapter, template);
    merge(doc, adapter->mcp.path, (struct span){json.ptr, json.len}, overrides);
}

static struct span command_of(const struct adapter *adapter, struct document *doc)
{
    struct span command = document_get(doc, document_path(doc, "%s.command", adapter->mcp.path));
    struct span_cursor words = span_elements(command);
    struct span first;
    return span_next_element(&words, &first) ? first : command;
}

void mcp_entry_add(struct site *site, const struct adapter *adapter, struct document *doc)
{
    const struct mcp_part *part = &adapter->mcp;
    /* The keys of another transport could not stand beside ours. */
    if (document_get(doc, document_path(doc, "%s.url", part->path)).ptr)
        document_remove(doc, part->path);
    merge_template(site, adapter, doc, part->entry, true);
    if (part->defaults)
        merge_template(site, adapter, doc, part->defaults, false);
    const char *host = document_path(doc, "%s.%s.TMA1_HOST", part->path, part->env_key);
    if (site->host)
        document_set(doc, host, str_of(site_format(site, "\"%s\"", site->host)), TABLE_DEPTH);
    else
        document_remove(doc, host);
}

void mcp_entry_inspect(struct site *site, const struct adapter *adapter, struct wiring_part *out)
{
    struct document doc;
    if (part_read(site, adapter->mcp.file, &doc, out) &&
        document_get(&doc, adapter->mcp.path).ptr) {
        out->target = span_text(&site->arena, command_of(adapter, &doc)).ptr;
        out->target_exists = program_find(&site->arena, out->target) != NULL;
        struct str before = arena_copy(&doc.arena, buf_str(&doc.text));
        mcp_entry_add(site, adapter, &doc);
        if (!out->target_exists)
            out->detail = site_format(site, "'%s' is not there to be run", out->target);
        else if (doc.failed || !str_equal(before, buf_str(&doc.text)))
            out->detail = "it names another port, data directory or copy of tma1, or none";
        out->state = *out->detail ? WIRING_STALE : WIRING_OK;
    }
    document_release(&doc);
}

int mcp_entry_forgotten_port(struct site *site, const struct adapter *adapter)
{
    const struct mcp_part *part = &adapter->mcp;
    if (receipt_get(&site->receipt, adapter->name, INSTALLED_NOTE))
        return 0;
    struct document doc;
    site_read(site, part->file, &doc);
    const char *path = document_path(&doc, "%s.%s.TMA1_PORT", part->path, part->env_key);
    int64_t port = span_int_or(document_get(&doc, path), 0);
    document_release(&doc);
    return port > 0 && port <= UINT16_MAX ? (int)port : 0;
}
