#include "tma1/agents/derive.h"

#include "tma1/base/json.h"

#include <string.h>

void edits_release(struct edits *edits)
{
    buf_release(&edits->files);
    map_release(&edits->listed, NULL);
    buf_release(&edits->patch);
    *edits = (struct edits){0};
}

/* Once a line does not fit, none is added, so that the patch is a true beginning of the whole. */
static void add_line(struct edits *edits, const char *mark, struct str line)
{
    edits->is_cut |= edits->patch.len + strlen(mark) + line.len + 1 > DERIVE_PATCH_MAX;
    if (edits->is_cut)
        return;
    buf_add_cstr(&edits->patch, mark);
    buf_add_str(&edits->patch, line);
    buf_add_char(&edits->patch, '\n');
}

/* Returns how many lines `text` has. */
static int64_t add_lines(struct edits *edits, const char *mark, struct str text)
{
    int64_t count = 0;
    struct str line;
    for (; str_split(&text, '\n', &line); count++)
        add_line(edits, mark, line);
    return count;
}

/* Appends `path`, joined to `cwd` and without `.` and `..` when it is relative. */
static void add_joined(struct buf *out, struct str path, struct str cwd)
{
    bool has_drive = str_starts(str_skip(path, 1), ":\\") || str_starts(str_skip(path, 1), ":/");
    if (cwd.len == 0 || str_starts(path, "/") || has_drive) {
        buf_add_str(out, path);
        return;
    }
    buf_add_str(out, str_ends(cwd, "/") ? str_head(cwd, cwd.len - 1) : cwd);
    struct str part;
    while (str_split(&path, '/', &part)) {
        if (str_is(part, "..")) {
            const char *slash = strrchr(buf_cstr(out), '/');
            buf_set_len(out, slash ? (size_t)(slash - out->data) : out->len);
        } else if (part.len > 0 && !str_is(part, ".")) {
            buf_add_char(out, '/');
            buf_add_str(out, part);
        }
    }
}

static void list_file(struct edits *edits, struct str path)
{
    if (edits->is_list_cut || map_get(&edits->listed, path))
        return;
    struct buf *files = &edits->files, quoted = BUF_INIT;
    json_add_string(&quoted, path);
    edits->is_list_cut = files->len + quoted.len + strlen("[]") > DERIVE_FILES_MAX;
    if (!edits->is_list_cut) {
        map_put(&edits->listed, path, edits);
        if (files->len > 0)
            files->data[files->len - 1] = ',';
        else
            buf_add_char(files, '[');
        buf_add_str(files, buf_str(&quoted));
        buf_add_char(files, ']');
    }
    buf_release(&quoted);
}

void edits_add_file(struct edits *edits, struct str path, struct str cwd)
{
    if (path.len == 0)
        return;
    struct buf joined = BUF_INIT;
    add_joined(&joined, path, cwd);
    list_file(edits, buf_str(&joined));
    for (size_t i = 0; i < joined.len; i++) {
        if (joined.data[i] == '\n') /* it would start a line of the patch */
            joined.data[i] = ' ';
    }
    add_line(edits, "+++ ", buf_str(&joined));
    buf_release(&joined);
}

static void drop_shared_first_lines(struct str *a, struct str *b)
{
    struct str rest_a = *a, rest_b = *b, line_a, line_b;
    while (str_split(&rest_a, '\n', &line_a) && str_split(&rest_b, '\n', &line_b) &&
           str_equal(line_a, line_b)) {
        *a = rest_a;
        *b = rest_b;
    }
}

/* Takes the last line off the non-empty `*text`, and returns it without its line break. */
static struct str take_last_line(struct str *text)
{
    size_t end = text->len - str_ends(*text, "\n");
    size_t start = end;
    while (start > 0 && text->ptr[start - 1] != '\n')
        start--;
    text->len = start;
    return (struct str){text->ptr + start, end - start};
}

static void drop_shared_last_lines(struct str *a, struct str *b)
{
    struct str rest_a = *a, rest_b = *b;
    while (rest_a.len > 0 && rest_b.len > 0 &&
           str_equal(take_last_line(&rest_a), take_last_line(&rest_b))) {
        *a = rest_a;
        *b = rest_b;
    }
}

void edits_add_replacement(struct edits *edits, struct str old_text, struct str new_text)
{
    drop_shared_first_lines(&old_text, &new_text);
    drop_shared_last_lines(&old_text, &new_text);
    if (old_text.len == 0 && new_text.len == 0)
        return;
    add_line(edits, "@@", STR_EMPTY); /* where in the file is not known */
    edits->lines_removed += add_lines(edits, "-", old_text);
    edits->lines_added += add_lines(edits, "+", new_text);
}

static void add_hunk_line(struct edits *edits, struct str line)
{
    edits->lines_added += str_starts(line, "+");
    edits->lines_removed += str_starts(line, "-");
    add_line(edits, "", line);
}

/* True at "--- a", "+++ b", "@@": without the third, they could be changed lines. */
static bool is_file_header(struct str line, struct str rest)
{
    struct str second;
    return str_starts(line, "--- ") && str_split(&rest, '\n', &second) &&
           str_starts(second, "+++ ") && (rest.len == 0 || str_starts(rest, "@@"));
}

void edits_add_hunks(struct edits *edits, struct str hunks)
{
    struct str line;
    while (str_split(&hunks, '\n', &line)) {
        if (is_file_header(line, hunks))
            str_split(&hunks, '\n', &line);
        else if (line.len == 0 || (line.ptr[0] != '\0' && strchr("+- @\\", line.ptr[0])))
            add_hunk_line(edits, line);
    }
}

static bool read_file_line(struct str line, struct str *path)
{
    static const char *const marks[] = {
        "*** Add File:",
        "*** Update File:",
        "*** Delete File:",
        "*** Move to:",
    };
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (str_starts(line, marks[i])) {
            *path = str_trim(str_skip(line, strlen(marks[i])));
            return true;
        }
    }
    return false;
}

void edits_add_apply_patch(struct edits *edits, struct str patch, struct str cwd)
{
    bool in_file = false; /* the patch may be part of a shell command */
    bool in_hunk = false;
    struct str line, path;
    while (str_split(&patch, '\n', &line)) {
        if (str_starts(line, "*** End Patch")) {
            in_file = false;
        } else if (read_file_line(line, &path)) {
            edits_add_file(edits, path, cwd);
            in_file = true;
            in_hunk = false;
        } else if (in_file && !str_starts(line, "***")) {
            if (!in_hunk && !str_starts(line, "@@"))
                add_line(edits, "@@", STR_EMPTY);
            in_hunk = true;
            add_hunk_line(edits, line);
        }
    }
}
