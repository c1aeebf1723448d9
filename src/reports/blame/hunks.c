/* Recorded edits, read from their stored patches. */
#include "trace.h"

#include "tma1/base/hash.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define FILE_MARK "+++ "

static void free_file(void *file)
{
    free((void *)((struct traced_file *)file)->hunks);
}

void trace_release(struct trace *trace)
{
    map_release(&trace->files, free_file);
}

struct traced_file *trace_file(struct trace *trace, struct str name)
{
    struct traced_file *file = map_get(&trace->files, name);
    if (!file) {
        file = arena_alloc(trace->arena, sizeof(*file));
        *file = (struct traced_file){.name = arena_copy(trace->arena, name)};
        map_put(&trace->files, name, file);
    }
    return file;
}

static void list_hunk(struct traced_file *file, struct hunk *hunk)
{
    file->hunks = (struct hunk **)xgrow((void *)file->hunks, &file->capacity, file->count + 1,
                                        sizeof(struct hunk *));
    file->hunks[file->count++] = hunk;
}

/* Oldest first. The rest only brings a hunk that is listed twice together. */
static int compare_hunks(const void *left, const void *right)
{
    const struct hunk *a = *(struct hunk *const *)left, *b = *(struct hunk *const *)right;
    if (a->edit->at_ms != b->edit->at_ms)
        return a->edit->at_ms < b->edit->at_ms ? -1 : 1;
    if (a->edit != b->edit)
        return str_compare(a->edit->id, b->edit->id);
    return (a->text.ptr > b->text.ptr) - (a->text.ptr < b->text.ptr);
}

void trace_rename(struct trace *trace, struct str old_name, struct str new_name)
{
    const struct traced_file *old = trace_file(trace, old_name);
    struct traced_file *file = trace_file(trace, new_name);
    if (old == file || old->count == 0)
        return;
    for (size_t i = 0; i < old->count; i++)
        list_hunk(file, old->hunks[i]);
    qsort((void *)file->hunks, file->count, sizeof(struct hunk *), compare_hunks);
    size_t kept = 0;
    for (size_t i = 0; i < file->count; i++) {
        if (kept == 0 || file->hunks[kept - 1] != file->hunks[i])
            file->hunks[kept++] = file->hunks[i];
    }
    file->count = kept;
}

/* Names two lines in a row; 0 when they say too little to be told from others. */
static uint64_t mark_of(struct line_key first, struct line_key second)
{
    if (first.letters + second.letters < TELLING_LETTERS)
        return 0;
    const uint64_t both[] = {first.hash, second.hash};
    return hash_bytes((struct str){(const char *)both, sizeof(both)});
}

/* `before` has the hunk's lines as the edit found them, and `is_removed` says which it took out. */
static void list_removed(struct hunk *hunk, const struct line_key before[], const bool is_removed[],
                         size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!is_removed[i])
            continue;
        struct removed_line *line = &hunk->removed[hunk->removed_count++];
        *line = (struct removed_line){.key = before[i]};
        if (i > 0)
            line->marks[0] = mark_of(before[i - 1], before[i]);
        if (i + 1 < count)
            line->marks[1] = mark_of(before[i], before[i + 1]);
    }
}

static bool has_line(struct str hunk, char mark, struct str text)
{
    struct str line;
    while (str_split(&hunk, '\n', &line)) {
        if (line.len > 0 && line.ptr[0] == mark && str_equal(str_skip(line, 1), text))
            return true;
    }
    return false;
}

static bool writes_whole_files(struct str tool)
{
    char lower[64];
    str_copy(lower, sizeof(lower), tool);
    for (char *c = lower; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return strstr(lower, "write") || strstr(lower, "create") || strstr(lower, "patch");
}

/* A hunk without line numbers is the agent's own "replace this by that", in which a line that is
 * both taken out and put back has not changed. Returns how many lines are marked as changed. */
static int64_t read_lines(struct arena *arena, struct hunk *hunk)
{
    size_t most = 1, before_count = 0;
    for (size_t i = 0; i < hunk->text.len; i++)
        most += hunk->text.ptr[i] == '\n';
    size_t put = 0, taken = 0;
    struct line_key *before = xcalloc(most, sizeof(*before));
    bool *is_removed = xcalloc(most, sizeof(*is_removed));
    struct hunk_line *lines = xcalloc(most, sizeof(*lines));
    struct buf scratch = BUF_INIT;
    bool is_diff = str_starts(hunk->text, "@@ -");
    struct str line;
    for (struct str rest = hunk->text; str_split(&rest, '\n', &line);) {
        if (str_starts(line, "@@") || str_starts(line, "\\"))
            continue;
        bool is_put = str_starts(line, "+"), is_taken = str_starts(line, "-");
        struct str text = str_skip(line, 1);
        struct line_key key = line_key_of(text, &scratch);
        bool is_kept = !is_diff && ((is_put && taken > 0 && has_line(hunk->text, '-', text)) ||
                                    (is_taken && has_line(hunk->text, '+', text)));
        put += is_put;
        taken += is_taken;
        if (!is_put) {
            is_removed[before_count] = is_taken && !is_kept;
            before[before_count++] = key;
        }
        if (!is_taken) {
            lines[hunk->count++] = (struct hunk_line){key, is_put && !is_kept, INT64_MAX};
            hunk->letters += key.letters;
            hunk->has_context |= !is_put || is_kept;
        }
    }
    hunk->is_whole_file = !is_diff && before_count == 0 && writes_whole_files(hunk->edit->tool);
    hunk->lines = arena_alloc(arena, hunk->count * sizeof(*lines));
    memcpy(hunk->lines, lines, hunk->count * sizeof(*lines));
    hunk->removed = arena_alloc(arena, taken * sizeof(*hunk->removed));
    list_removed(hunk, before, is_removed, before_count);
    buf_release(&scratch);
    free(lines);
    free(is_removed);
    free(before);
    return (int64_t)(put + taken);
}

/* Takes the lines up to the next hunk or file off `*patch`. */
static struct str take_hunk(struct str *patch, const struct map *headings)
{
    struct str all = *patch, rest = *patch, line;
    while (str_split(&rest, '\n', &line)) {
        if (map_get(headings, line) || (line.ptr > all.ptr && str_starts(line, "@@")))
            break;
        *patch = rest;
    }
    return str_head(all, all.len - patch->len);
}

static int64_t add_hunk(struct trace *trace, const struct hunk *file, struct str text)
{
    struct hunk *hunk = arena_alloc(trace->arena, sizeof(*hunk));
    *hunk = *file;
    hunk->text = text;
    int64_t changed = read_lines(trace->arena, hunk);
    if (hunk->name.len > 0) {
        hunk->next = hunk->edit->hunks;
        hunk->edit->hunks = hunk;
        list_hunk(trace_file(trace, hunk->name), hunk);
    }
    return changed;
}

/* `headings` gives each file as a hunk without lines. Returns how many changed lines there are. */
static int64_t read_patch(struct trace *trace, struct str patch, const struct map *headings)
{
    int64_t changed = 0;
    const struct hunk *file = NULL;
    while (patch.len > 0) {
        struct str text = take_hunk(&patch, headings), heading;
        if (text.len == 0 && str_split(&patch, '\n', &heading))
            file = map_get(headings, heading);
        else if (file)
            changed += add_hunk(trace, file, text);
    }
    return changed;
}

void trace_add_edit(struct trace *trace, const struct edit_row *row, path_namer namer, void *arg)
{
    struct arena *arena = trace->arena;
    const struct span *cells = row->cells;
    struct span files = {0}, path;
    struct recorded_edit *edit = arena_alloc(arena, sizeof(*edit));
    *edit = (struct recorded_edit){
        .at_ms = span_int_or(cells[EDIT_AT], 0),
        .id = span_text(arena, cells[EDIT_ID]),
        .agent = span_text(arena, cells[EDIT_AGENT]),
        .session_id = span_text(arena, cells[EDIT_SESSION]),
        .subagent = span_text(arena, cells[EDIT_SUBAGENT]),
        .tool = span_text(arena, cells[EDIT_TOOL]),
    };
    struct str cwd = span_text(arena, cells[EDIT_CWD]), root = span_text(arena, cells[EDIT_ROOT]);
    (void)span_parse(span_text(arena, cells[EDIT_FILES]), &files, NULL);
    struct map headings = {0};
    const struct hunk *named = NULL;
    for (struct span_cursor at = span_elements(files); span_next_element(&at, &path);) {
        struct hunk *file = arena_alloc(arena, sizeof(*file));
        *file = (struct hunk){.edit = edit, .path = span_text(arena, path)};
        if (namer(file, cwd, root, arg))
            named = file;
        else
            file->name = STR_EMPTY;
        map_put(&headings, arena_printf(arena, FILE_MARK "%s", file->path.ptr), file);
    }
    if (named) {
        int64_t changed = read_patch(trace, span_text(arena, cells[EDIT_PATCH]), &headings);
        edit->is_partial = changed < span_int_or(cells[EDIT_CHANGED], INT64_MAX);
        if (!edit->hunks)
            add_hunk(trace, named, STR_EMPTY);
        if (!trace->edits)
            trace->earliest_ms = edit->at_ms;
        edit->next = trace->edits;
        trace->edits = edit;
    }
    map_release(&headings, NULL);
}

static void note_undone(struct hunk_line *line, const struct map *removals, uint64_t mark)
{
    const struct recorded_edit *remover = mark ? map_get(removals, STR_BYTES_OF(mark)) : NULL;
    if (remover && remover->at_ms < line->undone_ms)
        line->undone_ms = remover->at_ms;
}

/* A line that says much is known by itself, and another by a neighbour too. */
static void add_removals(struct map *removals, const struct hunk *hunk)
{
    for (size_t i = 0; i < hunk->removed_count; i++) {
        const struct removed_line *line = &hunk->removed[i];
        bool is_alone = line->marks[0] == 0 && line->marks[1] == 0;
        if (line->key.letters >= (is_alone ? 1 : 2 * TELLING_LETTERS))
            map_put(removals, STR_BYTES_OF(line->key.hash), hunk->edit);
        /* Which of a pair was removed is told apart by adding its side. */
        for (size_t side = 0; side < COUNT_OF(line->marks); side++) {
            uint64_t mark = line->marks[side] + side;
            if (line->marks[side] != 0)
                map_put(removals, STR_BYTES_OF(mark), hunk->edit);
        }
    }
}

static void find_undone_lines(const struct hunk *hunk, const struct map *removals)
{
    for (size_t i = 0; i < hunk->count; i++) {
        struct hunk_line *line = &hunk->lines[i];
        note_undone(line, removals, line->key.hash);
        if (i > 0)
            note_undone(line, removals, mark_of(line[-1].key, line->key));
        if (i + 1 < hunk->count)
            note_undone(line, removals, mark_of(line->key, line[1].key) + 1);
    }
}

void trace_find_undone(const struct traced_file *file)
{
    struct map removals = {0}; /* the next edit to remove each line */
    for (size_t end = file->count, start = end; end > 0; end = start) {
        while (start > 0 && file->hunks[start - 1]->edit == file->hunks[end - 1]->edit)
            find_undone_lines(file->hunks[--start], &removals);
        for (size_t i = start; i < end; i++)
            add_removals(&removals, file->hunks[i]);
    }
    map_release(&removals, NULL);
}
