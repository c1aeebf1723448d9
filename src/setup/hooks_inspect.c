#include "hook_entry.h"
#include "program.h"
#include "user_file.h"

#include "tma1/base/fs.h"

#include <ctype.h>
#include <stdlib.h>

/* Codex names a hook "<file>:<event_in_snake_case>:<group>:<index>". */
static bool is_trusted_as(struct document *trust, const char *file, const char *event,
                          const struct hook_entry *entry)
{
    struct buf name = BUF_INIT, path = BUF_INIT;
    buf_printf(&name, "%s:", file);
    for (const char *at = event; *at; at++) {
        buf_add_cstr(&name, at > event && isupper((unsigned char)*at) ? "_" : "");
        buf_add_char(&name, (char)tolower((unsigned char)*at));
    }
    buf_printf(&name, ":%zu:%zu", entry->group, entry->index);
    buf_add_cstr(&path, "hooks.state");
    toml_add_key(&path, buf_str(&name));
    bool is_trusted =
        document_text(trust, document_path(trust, "%s.trusted_hash", path.data)).len > 0 &&
        !span_is_false(document_get(trust, document_path(trust, "%s.enabled", path.data)));
    buf_release(&name);
    buf_release(&path);
    return is_trusted;
}

static bool is_trusted(struct document *trust, const char *file, const char *event,
                       const struct hook_entry *entry)
{
    char *real = realpath(file, NULL);
    bool found = is_trusted_as(trust, file, event, entry) ||
                 (real && is_trusted_as(trust, real, event, entry));
    free(real);
    return found;
}

/* Why install would change a hook of ours, or NULL. */
static const char *fault_of(struct site *site, const struct adapter *adapter, struct document *doc,
                            const struct hook_event *event, const struct hook_entry *entry)
{
    if (entry->program[0] == '\0')
        return site_format(site, "%s does not run tma1-hook", event->name);
    if (!program_find(&site->arena, entry->program))
        return site_format(site, "'%s' is not there to be run", entry->program);
    if (entry->count > 1)
        return site_format(site, "%s is registered more than once", event->name);
    if ((event->flags & EVENT_ANSWERED) &&
        span_is_true(document_get(doc, document_path(doc, "%s.async", entry->path))))
        return site_format(site, "%s does not wait for its reply", event->name);
    if (hook_entry_is_current(site, adapter, doc, entry, true))
        return NULL;
    if (hook_entry_is_current(site, adapter, doc, entry, false) &&
        fs_file_holds(entry->program, script_text(site, adapter)))
        return NULL;
    return "they name another port, data directory or copy of tma1";
}

static void inspect_events(struct site *site, const struct adapter *adapter, struct document *doc,
                           struct document *trust, struct inspection *out)
{
    const char *fault = NULL;
    struct hook_entry entry;
    for (const struct hook_event *event = adapter->hooks.events; event->name; event++) {
        if (!hook_entry_find(site, adapter, doc, event->name, &entry)) {
            /* Which of the others this release knows, only running it would tell. */
            if (!fault && event->flags & EVENT_ANSWERED && !(event->flags & EVENT_EXTRA))
                fault = site_format(site, "%s is not registered", event->name);
            continue;
        }
        out->hook_count++;
        out->hooks.target = entry.program;
        out->untrusted_hook_count += trust && !is_trusted(trust, doc->file, event->name, &entry);
        if (!fault)
            fault = fault_of(site, adapter, doc, event, &entry);
    }
    for (const char *const *event = adapter->hooks.unsafe_events; event && *event; event++) {
        if (hook_entry_find(site, adapter, doc, *event, &entry)) {
            out->hook_count++;
            fault = "a worktree hook is registered, which breaks the agent's worktrees";
        }
    }
    out->hooks.state = out->hook_count == 0 ? WIRING_ABSENT : fault ? WIRING_STALE : WIRING_OK;
    out->hooks.detail = out->hooks.state == WIRING_STALE ? fault : "";
    out->hooks.target_exists = program_find(&site->arena, out->hooks.target) != NULL;
}

static void inspect_switch(struct site *site, const struct hooks_part *part,
                           struct wiring_part *out)
{
    struct document doc;
    if (site_read(site, part->switch_file, &doc) &&
        document_has(&doc, part->switch_path, str_of(part->switch_off))) {
        out->state = WIRING_FOREIGN;
        out->path = doc.file;
        out->detail = site_format(site, "%s is %s in %s, so no hook runs", part->switch_path,
                                  part->switch_off, doc.file);
    }
    document_release(&doc);
}

void hooks_inspect(struct site *site, const struct adapter *adapter, struct inspection *out)
{
    const struct hooks_part *part = &adapter->hooks;
    struct document doc, trust = {0};
    if (part_read(site, part->file, &doc, &out->hooks)) {
        if (part->trust_file)
            site_read(site, part->trust_file, &trust);
        inspect_events(site, adapter, &doc, part->trust_file ? &trust : NULL, out);
    }
    document_release(&doc);
    document_release(&trust);
    if (out->hooks.state == WIRING_OK && part->switch_file)
        inspect_switch(site, part, &out->hooks);
}
