#include "hook_entry.h"

#include "json_read.h"

#include "tma1/base/fs.h"

#include <string.h>

/* Takes the first word off a shell command, and gives it without its quotes. */
static struct str take_word(struct site *site, struct str *command)
{
    struct buf word = BUF_INIT;
    char quote = 0;
    size_t at = 0;
    for (; at < command->len && (quote || command->ptr[at] != ' '); at++) {
        char c = command->ptr[at];
        if (c == '\\' && quote != '\'' && at + 1 < command->len)
            buf_add_char(&word, command->ptr[++at]);
        else if (quote ? c == quote : c == '\'' || c == '"')
            quote = (char)(quote ? 0 : c);
        else
            buf_add_char(&word, c);
    }
    *command = str_trim(str_skip(*command, at));
    return arena_take(&site->arena, &word);
}

const char *hook_program_of(struct site *site, struct str command)
{
    static const char *const shells[] = {"sh", "bash", "zsh", NULL};
    struct str path = take_word(site, &command);
    if (str_is_any(path_base(path), shells))
        path = take_word(site, &command);
    if (strpbrk(arena_copy(&site->arena, command).ptr, ";&|\n"))
        return "";
    if (!str_starts(path, "~/") && !str_starts(path, "$HOME/") && !str_starts(path, "${HOME}/"))
        return path.ptr;
    str_after(path, "/", &path);
    return site_format(site, "%s/%.*s", site->config->home, STR_ARG(path));
}

static const char *program_in(struct site *site, const struct adapter *adapter,
                              struct document *doc, struct span hook)
{
    struct str command = span_text(&site->arena, json_find_in(doc, hook, "command"));
    /* The Go TMA1 did not quote a path with spaces. */
    if (span_given(json_find_in(doc, hook, "args")) || str_is(command, script_path(site, adapter)))
        return command.ptr;
    return hook_program_of(site, command);
}

static bool is_our_program(const struct adapter *adapter, const char *program)
{
    struct str name = path_base(str_of(program));
    return str_is(name, "tma1-hook") || str_is(name, adapter->hooks.script);
}

static bool posts_to_us(struct site *site, struct document *doc, struct span hook)
{
    struct str url = span_text(&doc->arena, json_find_in(doc, hook, "url"));
    return str_contains(url, "/api/hooks") && site_leads_to_port(site, url, site->config->port);
}

static void search_group(struct site *site, const struct adapter *adapter, struct document *doc,
                         struct span group, size_t position, struct hook_entry *entry)
{
    struct span hook, first = {0};
    size_t size = 0, earlier = entry->count;
    for (struct span_cursor at = span_elements(json_find_in(doc, group, "hooks"));
         span_next_element(&at, &hook); size++) {
        first = size == 0 ? hook : first;
        const char *program = program_in(site, adapter, doc, hook);
        if (is_our_program(adapter, program) || posts_to_us(site, doc, hook))
            *entry = (struct hook_entry){position, size, NULL, program, entry->count + 1};
    }
    if (entry->count == earlier && span_type(first) == SPAN_OBJECT &&
        span_is(json_find_in(doc, group, "id"), "tma1"))
        *entry = (struct hook_entry){position, 0, NULL, program_in(site, adapter, doc, first),
                                     earlier + 1};
    if (entry->count > earlier) {
        entry->is_alone = size == 1;
        entry->followers = size - entry->index - 1;
    } else if (entry->is_alone) {
        entry->followers += size;
    }
}

bool hook_entry_find(struct site *site, const struct adapter *adapter, struct document *doc,
                     const char *event, struct hook_entry *entry)
{
    *entry = (struct hook_entry){0};
    struct span groups = document_get(doc, document_path(doc, "hooks.%s", event)), group;
    size_t position = 0;
    for (struct span_cursor at = span_elements(groups); span_next_element(&at, &group); position++)
        search_group(site, adapter, doc, group, position, entry);
    entry->path = document_path(doc, "hooks.%s.%zu.hooks.%zu", event, entry->group, entry->index);
    return entry->count > 0;
}
