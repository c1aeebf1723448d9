#include "hook_entry.h"
#include "program.h"

#include <string.h>

static struct str command_json(struct site *site, const struct adapter *adapter,
                               bool takes_arguments)
{
    struct buf json = BUF_INIT;
    const char *script = shell_word(site, script_path(site, adapter));
    json_add_string(&json, str_of(takes_arguments ? site->hook_program : script));
    return arena_take(&site->arena, &json);
}

static struct str arguments_json(struct site *site, const struct adapter *adapter)
{
    return site_fill(site, adapter, "[\"--port\",\"$PORT\",\"--data-dir\",\"$DATA\"]");
}

bool hook_entry_is_current(struct site *site, const struct adapter *adapter, struct document *doc,
                           const struct hook_entry *entry, bool takes_arguments)
{
    const char *command = document_path(doc, "%s.command", entry->path);
    const char *arguments = document_path(doc, "%s.args", entry->path);
    if (takes_arguments)
        return document_has(doc, command, command_json(site, adapter, true)) &&
               document_has(doc, arguments, arguments_json(site, adapter));
    /* Any spelling of the script's path will do, since a new one would need trusting again. */
    const char *script = script_path(site, adapter);
    return !document_get(doc, arguments).ptr &&
           strcmp(hook_program_of(site, document_text(doc, command)), script) == 0;
}

/* Returns how many other hooks moved up. */
static int remove_from(struct site *site, const struct adapter *adapter, struct document *doc,
                       const char *event, size_t kept)
{
    int moved = 0;
    struct hook_entry entry;
    while (hook_entry_find(site, adapter, doc, event, &entry) && entry.count > kept) {
        moved += (int)entry.followers;
        const char *group = document_path(doc, "hooks.%s.%zu", event, entry.group);
        document_remove(doc, entry.is_alone ? group : entry.path);
    }
    return moved;
}

static void append_entry(struct site *site, const struct adapter *adapter, struct document *doc,
                         const struct hook_event *event, bool takes_arguments)
{
    struct buf group = BUF_INIT;
    buf_printf(&group, "{\"id\":\"tma1\",%s\"hooks\":[{\"type\":\"command\",\"command\":%s",
               event->flags & EVENT_NO_MATCHER ? "" : "\"matcher\":\"\",",
               command_json(site, adapter, takes_arguments).ptr);
    if (takes_arguments)
        buf_printf(&group, ",\"args\":%s", arguments_json(site, adapter).ptr);
    buf_add_cstr(&group, "}]}");
    document_set(doc, document_path(doc, "hooks.%s.#", event->name), buf_str(&group), 0);
    buf_release(&group);
}

/* Returns whether the hook had to change. What the user added to it, such as a timeout, stays. */
static bool update_entry(struct site *site, const struct adapter *adapter, struct document *doc,
                         const struct hook_event *event, bool takes_arguments)
{
    struct hook_entry entry;
    remove_from(site, adapter, doc, event->name, 1);
    hook_entry_find(site, adapter, doc, event->name, &entry);
    const char *async = document_path(doc, "%s.async", entry.path);
    bool is_late = (event->flags & EVENT_ANSWERED) && span_is_true(document_get(doc, async));
    if (is_late)
        document_remove(doc, async);
    if (hook_entry_is_current(site, adapter, doc, &entry, takes_arguments))
        return is_late;
    const char *arguments = document_path(doc, "%s.args", entry.path);
    document_set(doc, document_path(doc, "%s.type", entry.path), STR("\"command\""), 0);
    document_set(doc, document_path(doc, "%s.command", entry.path),
                 command_json(site, adapter, takes_arguments), 0);
    document_remove(doc, document_path(doc, "%s.url", entry.path));
    document_remove(doc, document_path(doc, "%s.headers", entry.path));
    if (takes_arguments)
        document_set(doc, arguments, arguments_json(site, adapter), 0);
    else
        document_remove(doc, arguments);
    return true;
}

static bool is_too_old(struct release release, const char *since)
{
    return since && release.version > 0 && release.version < version_number(since);
}

int hooks_add(struct site *site, const struct adapter *adapter, struct release release,
              struct document *doc)
{
    const struct hooks_part *part = &adapter->hooks;
    /* tma1-hook has no flag for a host, so the script must set it. */
    bool takes_arguments =
        part->arguments_since && !is_too_old(release, part->arguments_since) && !site->host;
    int changed = 0;
    for (const struct hook_event *event = part->events; event->name; event++) {
        struct hook_entry entry;
        if (is_too_old(release, event->since)) {
            remove_from(site, adapter, doc, event->name, 0);
        } else if (hook_entry_find(site, adapter, doc, event->name, &entry)) {
            changed += update_entry(site, adapter, doc, event, takes_arguments);
        } else if (release.is_known || !(event->flags & EVENT_EXTRA)) {
            append_entry(site, adapter, doc, event, takes_arguments);
            changed++;
        }
    }
    for (const char *const *event = part->unsafe_events; event && *event; event++)
        remove_from(site, adapter, doc, *event, 0);
    return changed;
}

int hooks_remove(struct site *site, const struct adapter *adapter, struct document *doc)
{
    /* The names are read from a copy, since every edit moves the text. */
    struct str copy = arena_copy(&doc->arena, span_source(document_get(doc, "hooks")));
    struct span name, groups;
    int moved = 0;
    for (struct span_cursor at = span_members((struct span){copy.len ? copy.ptr : NULL, copy.len});
         span_next_member(&at, &name, &groups);)
        moved += remove_from(site, adapter, doc, span_text(&doc->arena, name).ptr, 0);
    return moved;
}
