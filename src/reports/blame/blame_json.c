#include "blamed.h"

#include "tma1/base/mask.h"
#include "tma1/store/result.h"

#include <stdlib.h>

static const char *const doubt_names[] = {
    [DOUBT_NO_EDIT] = "no_edit",
    [DOUBT_AMBIGUOUS] = "ambiguous",
    [DOUBT_OVERWRITTEN] = "overwritten",
    [DOUBT_NO_HISTORY] = "no_history",
};

/* A row of the store that starts with a session, a time and a text. */
struct session_fact {
    int64_t at_ms;
    struct str text;
    const struct session_fact *earlier;
};

struct sheet {
    const struct blame *blame;
    struct map facts[BLAME_READ_EDITS]; /* the latest of each session, for each other read */
    struct map edit_numbers;            /* by the address of a hunk */
    struct map commit_ids;
    struct writer edits;
    struct writer commits;
};

static void read_facts(struct arena *arena, struct str body, struct map *facts)
{
    struct span cells[3];
    for (struct span_cursor rows = result_rows(body);
         result_next_row(&rows, cells, COUNT_OF(cells));) {
        struct session_fact *fact = arena_alloc(arena, sizeof(*fact));
        *fact = (struct session_fact){span_int_or(cells[1], 0), span_text(arena, cells[2])};
        fact->earlier = map_put(facts, span_text(arena, cells[0]), fact);
    }
}

/* A subagent may work on while later prompts come, so its prompt is the one before it began. */
static const struct session_fact *prompt_of(const struct sheet *sheet,
                                            const struct recorded_edit *edit)
{
    int64_t asked_ms = edit->at_ms;
    const struct session_fact *fact =
        map_get(&sheet->facts[BLAME_READ_SUBAGENTS], edit->session_id);
    for (; fact; fact = fact->earlier) {
        if (str_equal(fact->text, edit->subagent) && fact->at_ms < asked_ms)
            asked_ms = fact->at_ms;
    }
    fact = map_get(&sheet->facts[BLAME_READ_PROMPTS], edit->session_id);
    while (fact && fact->at_ms > asked_ms)
        fact = fact->earlier;
    return fact;
}

static void write_text_or_null(struct writer *out, const char *name, struct str text)
{
    if (text.len > 0)
        write_text(out, name, text);
    else
        write_null(out, name);
}

static void write_edit(struct sheet *sheet, const struct hunk *hunk)
{
    struct writer *out = &sheet->edits;
    const struct recorded_edit *edit = hunk->edit;
    const struct session_fact *title = map_get(&sheet->facts[BLAME_READ_TITLES], edit->session_id);
    const struct session_fact *prompt = prompt_of(sheet, edit);
    write_open(out, NULL, '{');
    write_text(out, "agent", edit->agent);
    write_text(out, "session", edit->session_id);
    write_text_or_null(out, "title", title ? title->text : STR_EMPTY);
    write_text_if_any(out, "subagent", edit->subagent);
    write_text_or_null(out, "prompt", prompt ? prompt->text : STR_EMPTY);
    if (prompt)
        write_time(out, "prompt_at", prompt->at_ms);
    write_time(out, "at", edit->at_ms);
    write_text(out, "tool", edit->tool);
    write_text(out, "tool_use_id", edit->id);
    write_text(out, "path", hunk->path);
    write_text(out, "hunk", hunk->text);
    write_close(out, '}');
}

/* Lists the hunk when it is new. */
static int64_t edit_number(struct sheet *sheet, const struct hunk *hunk)
{
    uintptr_t address = (uintptr_t)hunk;
    struct str key = STR_BYTES_OF(address);
    int64_t *number = map_get(&sheet->edit_numbers, key);
    if (!number) {
        number = xmalloc(sizeof(*number));
        *number = (int64_t)sheet->edit_numbers.count;
        map_put(&sheet->edit_numbers, key, number);
        write_edit(sheet, hunk);
    }
    return *number;
}

static void list_commit(struct sheet *sheet, const struct revision *commit)
{
    if (map_put(&sheet->commit_ids, commit->id, sheet))
        return;
    write_open(&sheet->commits, NULL, '{');
    revision_write(&sheet->commits, commit);
    write_close(&sheet->commits, '}');
}

static void write_line(struct writer *out, struct sheet *sheet, int64_t number, struct str text)
{
    const struct blamed_line *line = &sheet->blame->lines[number - 1];
    write_open(out, NULL, '{');
    write_int(out, "line", number);
    if (sheet->blame->is_private && !line->hunk)
        write_null(out, "text");
    else
        write_text(out, "text", str_head(text, text.len - str_ends(text, "\r")));
    write_text_or_null(out, "commit", line->commit ? line->commit->id : STR_EMPTY);
    if (line->commit)
        list_commit(sheet, line->commit);
    if (line->hunk) {
        write_int(out, "edit", edit_number(sheet, line->hunk));
        write_int(out, "matched_lines", (int64_t)line->run);
    } else {
        write_null(out, "edit");
        write_text(out, "reason", str_of(doubt_names[line->doubt]));
    }
    write_close(out, '}');
}

static void write_lines(struct writer *out, struct sheet *sheet)
{
    const struct blame *blame = sheet->blame;
    struct buf masked = BUF_INIT;
    buf_add_str(&masked, blame->content);
    if (masked.len > 0)
        mask_text(masked.data, masked.len);
    /* A masked key may have lost its line breaks, so the lines are those of the original. */
    struct str rest = blame->content, line;
    write_open(out, "lines", '[');
    for (int64_t number = 1; number <= blame->range.last && str_split(&rest, '\n', &line);
         number++) {
        struct str shown = str_skip(buf_str(&masked), (size_t)(line.ptr - blame->content.ptr));
        if (number >= blame->range.first)
            write_line(out, sheet, number, str_head(shown, line.len));
    }
    write_close(out, ']');
    buf_release(&masked);
}

static void write_list(struct writer *out, const char *name, struct writer *items)
{
    write_open(out, name, '[');
    buf_add_str(&out->text, buf_str(&items->text));
    write_close(out, ']');
    buf_release(&items->text);
}

void blame_write(const struct blame *blame, const struct str bodies[], struct writer *out)
{
    struct sheet sheet = {blame};
    for (size_t i = 0; i < COUNT_OF(sheet.facts); i++)
        read_facts(blame->arena, bodies[i], &sheet.facts[i]);
    write_open(out, NULL, '{');
    write_text(out, "path", blame->path);
    write_text(out, "name", blame->names[0]);
    write_open(out, "former_names", '[');
    for (size_t i = 1; i < blame->name_count; i++)
        write_text(out, NULL, blame->names[i]);
    write_close(out, ']');
    write_text(out, "project", projects_name(blame->projects, blame->project_root));
    write_text(out, "project_root", blame->project_root);
    write_bool(out, "in_git", blame->is_in_git);
    write_bool(out, "text_withheld", blame->is_private);
    write_text_if_any(out, "git_error", blame->git_problem);
    write_int(out, "line_count", (int64_t)blame->line_count);
    write_int(out, "recorded_edits", blame->edit_count);
    write_int(out, "partial_edits", blame->partial_edits);
    write_bool(out, "older_edits_left_out", blame->lacks_older_edits);
    write_lines(out, &sheet);
    write_list(out, "edits", &sheet.edits);
    write_list(out, "commits", &sheet.commits);
    write_close(out, '}');
    for (size_t i = 0; i < COUNT_OF(sheet.facts); i++)
        map_release(&sheet.facts[i], NULL);
    map_release(&sheet.edit_numbers, free);
    map_release(&sheet.commit_ids, NULL);
}
