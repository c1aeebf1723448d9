/* The names that editors give their tools and those tools' arguments. */
#include "chat.h"

#include <ctype.h>

#define OPENING_BYTES 1024

int64_t chat_tool_kind(struct str name)
{
    /* In lower case, and without underscores or a version. */
    static const char *const names[] = {
        [TOOL_READ] = " readfile viewfile viewfileoutline viewcodeitem readnotebook ",
        [TOOL_EDIT] = " editfile writefile createfile deletefile delete searchreplace strreplace "
                      "applypatch replacestring multireplacestring replacestringinfile "
                      "multireplacestringinfile inserteditintofile insertedit writetofile "
                      "replacefilecontent multireplacefilecontent texteditor multiedit "
                      "streamingeditfile ",
        [TOOL_SHELL] = " terminal runterminalcmd runterminalcommand runinterminal runcommand ",
        [TOOL_SEARCH] = " grepsearch filesearch globfilesearch codebasesearch semanticsearch "
                        "searchcodebase ripgreprawsearch listdir listdirectory findfiles findpath "
                        "findbyname findfilebyname findtextinfiles tree ",
        [TOOL_WEB] = " fetch fetchwebpage searchweb readurlcontent ",
        [TOOL_AGENT] = " runsubagent spawnagent invokesubagent browsersubagent delegate ",
    };
    if (str_starts(name, "copilot_") || str_starts(name, "developer__"))
        str_after(name, str_starts(name, "copilot_") ? "_" : "__", &name);
    if (str_starts(name, "mcp") || str_contains(name, "__"))
        return TOOL_MCP;
    if (str_ends(name, "_v2"))
        name.len -= STR("_v2").len;
    struct buf word = BUF_INIT;
    buf_add_char(&word, ' ');
    for (size_t i = 0; i < name.len; i++) {
        if (name.ptr[i] != '_')
            buf_add_char(&word, (char)tolower((unsigned char)name.ptr[i]));
    }
    buf_add_char(&word, ' ');
    int64_t kind = tool_kind_of(str_trim(buf_str(&word)));
    for (int64_t i = TOOL_READ; kind == TOOL_OTHER && i < (int64_t)COUNT_OF(names); i++) {
        if (str_contains(str_of(names[i]), buf_cstr(&word)))
            kind = i;
    }
    buf_release(&word);
    return kind;
}

static struct str path_in(struct records *out, struct span input)
{
    return chat_path(out, chat_first(input, "path file_path filePath target_file targetFile "
                                            "relativeWorkspacePath relative_workspace_path "
                                            "TargetFile AbsolutePath File"));
}

static void add_change(struct edits *edits, struct span change, struct records *out)
{
    struct span before =
        chat_first(change, "old_string oldString old_str old_text before TargetContent");
    struct span after = chat_first(change, "new_string newString new_str new_text after content "
                                           "contents file_text ReplacementContent CodeContent");
    edits_add_replacement(edits, chat_text(out, before), chat_text(out, after));
}

static void read_files(struct record *record, struct span input, struct str path,
                       struct records *out)
{
    struct edits edits = {0};
    edits_add_file(&edits, str_or(path, path_in(out, input)), record->origin.cwd);
    if (record->tool.kind == TOOL_EDIT) {
        add_change(&edits, input, out);
        struct span change, changes = chat_first(input, "edits replacements ReplacementChunks");
        for (struct span_cursor at = span_elements(changes); span_next_element(&at, &change);) {
            edits_add_file(&edits, path_in(out, change), record->origin.cwd);
            add_change(&edits, change, out);
        }
    }
    /* A patch names its own files, and has been read already. */
    if (edits.files.len > 0)
        tool_set_edits(&record->tool, &edits, detail_rank(&record->origin, false), out);
    edits_release(&edits);
}

/* The first that was added since `last` was the batch's last; NULL when there is none. */
static struct record *record_after(const struct records *out, const struct record *last)
{
    return last ? last->next : out->first;
}

int64_t chat_tool_start(struct dialogue *dialogue, struct tool_start start, struct str path)
{
    struct records *out = dialogue->out;
    if (dialogue->numbers_only)
        return TOOL_OTHER;
    start.input = chat_unquote(out, start.input);
    start.kind = start.kind ? start.kind : chat_tool_kind(start.name);
    const struct record *last = out->last;
    dialogue_tool_start(dialogue, &start);
    struct record *record = record_after(out, last);
    if (!record)
        return TOOL_OTHER;
    struct tool *tool = &record->tool;
    if (tool->kind == TOOL_SHELL && tool->command.len == 0)
        tool->command =
            command_text(out, chat_first(start.input, "CommandLine commandLine.original"));
    if (tool->kind == TOOL_READ || tool->kind == TOOL_EDIT)
        read_files(record, start.input, path, out);
    return tool->kind;
}

void chat_tool_end(struct dialogue *dialogue, struct tool_end end, bool is_timed)
{
    struct records *out = dialogue->out;
    if (str_starts(span_raw(end.diff), "@@"))
        end.diff = chat_quote(out, arena_printf(&out->arena, "\n%s", chat_text(out, end.diff).ptr));
    const struct record *last = out->last;
    dialogue_tool_end(dialogue, &end);
    struct record *record = record_after(out, last);
    /* An end of a lower rank than its start is taken to be on another clock. */
    if (record && !is_timed)
        record->tool.end_rank--;
}

struct maybe chat_exit_code(struct str output, const char *label)
{
    struct str rest;
    if (!str_after(str_head(output, OPENING_BYTES), label, &rest))
        return (struct maybe){0};
    return leading_number(rest);
}
