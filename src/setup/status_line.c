/* The agent's status line. It has room for one command, so another's is never replaced. */
#include "hook_entry.h"

#include "tma1/base/fs.h"

static const char *member_path(const struct adapter *adapter, struct document *doc,
                               const char *member)
{
    return document_path(doc, "%s.%s", adapter->status_line, member);
}

/* A command that does more than run ours, as a pipeline does, is the user's. */
bool status_line_is_ours(struct site *site, const struct adapter *adapter, struct document *doc)
{
    struct str command = document_text(doc, member_path(adapter, doc, "command"));
    struct str program = str_of(hook_program_of(site, command));
    return (str_is(path_base(program), "tma1") || str_is(program, site->program)) &&
           str_contains(command, " statusline");
}

static const char *command_json(struct site *site)
{
    struct buf json = BUF_INIT;
    json_add_string(&json, str_of(site_format(site, "%s statusline --data-dir %s",
                                              shell_word(site, site->program),
                                              shell_word(site, site->config->data_dir))));
    return arena_take(&site->arena, &json).ptr;
}

bool status_line_add(struct site *site, const struct adapter *adapter, struct document *doc)
{
    const char *path = member_path(adapter, doc, "command"), *command = command_json(site);
    if (document_has(doc, path, str_of(command)))
        return true;
    if (status_line_is_ours(site, adapter, doc))
        document_set(doc, path, str_of(command), 0);
    else if (document_get(doc, adapter->status_line).ptr)
        return false;
    else
        document_set(doc, adapter->status_line,
                     str_of(site_format(site, "{\"type\":\"command\",\"command\":%s}", command)),
                     0);
    return true;
}

void status_line_remove(struct site *site, const struct adapter *adapter, struct document *doc)
{
    if (status_line_is_ours(site, adapter, doc) ||
        document_has(doc, member_path(adapter, doc, "command"), str_of(command_json(site))))
        document_remove(doc, adapter->status_line);
}
