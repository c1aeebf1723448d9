/* `tma1 blame`. */
#include "tma1/cli/command.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"
#include "tma1/cli/report.h"
#include "tma1/cli/terminal.h"
#include "tma1/http/form.h"
#include "tma1/reports/agent_names.h"
#include "tma1/reports/blame.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SHORT_ID 8
#define AUTHOR_WIDTH 17
#define PROMPT_WIDTH 300
#define HUNK_LINES_SHOWN 24

static const struct {
    const char *name;
    const char *words;
} reasons[] = {
    {"no_edit", "No recorded edit accounts for this line."},
    {"ambiguous", "A recorded edit has this text, but another edit or line fits as well."},
    {"overwritten", "An agent wrote the whole file, and what it held before was not recorded."},
    {"no_history", "Git could not say where this line came from."},
};

struct sheet {
    struct arena arena;
    struct span report;
    struct span *edits;
    size_t *turns; /* for each edit, the number that its session and prompt go by, from 1 */
    size_t edit_count;
    size_t width;
};

static struct str text_of(struct sheet *sheet, struct span object, const char *name)
{
    return span_text(&sheet->arena, span_get(object, name));
}

static const char *minute_of(struct sheet *sheet, struct span object, const char *name)
{
    int64_t ms = 0;
    (void)clock_parse(span_raw(span_get(object, name)), &ms);
    return clock_local(&sheet->arena, ms, CLOCK_MINUTE);
}

static void list_edits(struct sheet *sheet)
{
    struct map turns = {0};
    struct span edit, edits = span_get(sheet->report, "edits");
    for (struct span_cursor at = span_elements(edits); span_next_element(&at, &edit);)
        sheet->edit_count++;
    sheet->edits = arena_alloc(&sheet->arena, sheet->edit_count * sizeof(*sheet->edits));
    sheet->turns = arena_alloc(&sheet->arena, sheet->edit_count * sizeof(*sheet->turns));
    struct span_cursor at = span_elements(edits);
    for (size_t i = 0; i < sheet->edit_count && span_next_element(&at, &sheet->edits[i]); i++) {
        struct str key =
            arena_printf(&sheet->arena, "%s %s", text_of(sheet, sheet->edits[i], "session").ptr,
                         text_of(sheet, sheet->edits[i], "prompt_at").ptr);
        const size_t *known = map_get(&turns, key);
        sheet->turns[i] = known ? *known : turns.count + 1;
        map_put(&turns, key, &sheet->turns[i]);
    }
    map_release(&turns, NULL);
}

/* SIZE_MAX when the line's author is not known. */
static size_t edit_of(const struct sheet *sheet, struct span line)
{
    size_t edit = (size_t)span_int_or(span_get(line, "edit"), -1);
    return edit < sheet->edit_count ? edit : SIZE_MAX;
}

static void add_code(struct buf *out, struct str code)
{
    bool ends_in_tab = str_ends(code, "\t");
    struct str piece;
    while (str_split(&code, '\t', &piece)) {
        terminal_add_text(out, piece);
        if (code.len > 0 || ends_in_tab)
            buf_add_cstr(out, "    ");
    }
    buf_add_char(out, '\n');
}

static void add_prompt(struct buf *out, struct sheet *sheet, struct span edit, size_t width)
{
    struct buf prompt = BUF_INIT;
    terminal_add_text(&prompt, str_or(text_of(sheet, edit, "prompt"), STR("(not recorded)")));
    terminal_add_cut(out, buf_str(&prompt), width, false);
    buf_add_char(out, '\n');
    buf_release(&prompt);
}

static void add_commit(struct buf *out, struct sheet *sheet, struct span line)
{
    struct span commit = {0};
    struct span_cursor at = span_elements(span_get(sheet->report, "commits"));
    if (span_next_element(&at, &commit)) {
        buf_printf(out, "Commit    %.*s ", SHORT_ID, text_of(sheet, commit, "commit").ptr);
        terminal_add_span(out, "", span_get(commit, "subject"));
        terminal_add_span(out, " (", span_get(commit, "author"));
        buf_printf(out, ", %s)\n", minute_of(sheet, commit, "authored_at"));
    } else if (!span_is(span_get(line, "reason"), "no_history")) {
        bool is_in_git = span_is_true(span_get(sheet->report, "in_git"));
        buf_printf(out, "Commit    none: %s\n", is_in_git ? "not committed yet" : "not in git");
    }
}

/* A long hunk is shown from just before the line. */
static void add_hunk(struct buf *out, struct str hunk, struct str code)
{
    size_t count = 0, found = 0;
    struct str line;
    for (struct str rest = hunk; str_split(&rest, '\n', &line); count++) {
        if (!found && str_starts(line, "+") &&
            str_equal(str_trim(str_skip(line, 1)), str_trim(code)))
            found = count;
    }
    size_t first = found >= HUNK_LINES_SHOWN ? found - HUNK_LINES_SHOWN / 2 : 0;
    for (size_t i = 0; i < first + HUNK_LINES_SHOWN && str_split(&hunk, '\n', &line); i++) {
        if (i >= first) {
            buf_add_cstr(out, "    ");
            add_code(out, line);
        }
    }
    if (count > HUNK_LINES_SHOWN)
        buf_printf(out, "    (part of %zu lines; --json has them all)\n", count);
}

static void add_author(struct buf *out, struct sheet *sheet, struct span line, struct span edit)
{
    buf_add_cstr(out, "Agent     ");
    terminal_add_text(out, str_of(agent_title(text_of(sheet, edit, "agent").ptr)));
    if (span_given(span_get(edit, "subagent")))
        terminal_add_span(out, ", subagent ", span_get(edit, "subagent"));
    terminal_add_span(out, "\nSession   ", span_get(edit, "session"));
    if (span_given(span_get(edit, "title")))
        terminal_add_span(out, "  ", span_get(edit, "title"));
    buf_add_cstr(out, "\nPrompt    ");
    add_prompt(out, sheet, edit, PROMPT_WIDTH);
    add_commit(out, sheet, line);
    terminal_add_span(out, "Evidence  ", span_get(edit, "tool"));
    terminal_add_span(out, " of ", span_get(edit, "path"));
    int64_t run = span_int_or(span_get(line, "matched_lines"), 0);
    buf_printf(out, " at %s; %lld line%s in a row match%s\n\n", minute_of(sheet, edit, "at"),
               (long long)run, run == 1 ? "" : "s", run == 1 ? "es" : "");
    add_hunk(out, text_of(sheet, edit, "hunk"), text_of(sheet, line, "text"));
}

static void describe_line(struct buf *out, struct sheet *sheet, struct span line)
{
    terminal_add_span(out, "", span_get(sheet->report, "name"));
    buf_printf(out, ":%lld  ", (long long)span_int_or(span_get(line, "line"), 0));
    add_code(out, str_trim(text_of(sheet, line, "text")));
    buf_add_char(out, '\n');
    size_t edit = edit_of(sheet, line);
    if (edit != SIZE_MAX) {
        add_author(out, sheet, line, sheet->edits[edit]);
        return;
    }
    buf_add_cstr(out, "Agent     not known.");
    for (size_t i = 0; i < COUNT_OF(reasons); i++) {
        if (span_is(span_get(line, "reason"), reasons[i].name))
            buf_printf(out, " %s", reasons[i].words);
    }
    buf_add_char(out, '\n');
    add_commit(out, sheet, line);
}

/* Returns true when its author is known. */
static bool add_row(struct buf *out, struct sheet *sheet, struct span line, int digits)
{
    size_t edit = edit_of(sheet, line);
    struct buf author = BUF_INIT;
    if (edit != SIZE_MAX) {
        buf_printf(&author, "[%zu] ", sheet->turns[edit]);
        terminal_add_text(&author,
                          str_of(agent_title(text_of(sheet, sheet->edits[edit], "agent").ptr)));
    }
    struct str commit = str_or(text_of(sheet, line, "commit"), STR("-"));
    buf_printf(out, "%-*.*s  %-*s %*lld  ", SHORT_ID, SHORT_ID, commit.ptr, AUTHOR_WIDTH,
               author.len > 0 ? author.data : "not known", digits,
               (long long)span_int_or(span_get(line, "line"), 0));
    add_code(out, text_of(sheet, line, "text"));
    buf_release(&author);
    return edit != SIZE_MAX;
}

static void describe_file(struct buf *out, struct sheet *sheet)
{
    struct span line;
    size_t count = 0, known = 0, listed = 0;
    int digits = (int)span_get(sheet->report, "line_count").len;
    for (struct span_cursor at = span_elements(span_get(sheet->report, "lines"));
         span_next_element(&at, &line); count++)
        known += add_row(out, sheet, line, digits);
    buf_printf(out, "%sThe agent is known for %zu of %zu lines.\n", count > 0 ? "\n" : "", known,
               count);
    for (size_t i = 0; i < sheet->edit_count; i++) {
        struct span edit = sheet->edits[i];
        if (sheet->turns[i] <= listed)
            continue;
        buf_printf(out, "\n[%zu] ", ++listed);
        terminal_add_text(out, str_of(agent_title(text_of(sheet, edit, "agent").ptr)));
        terminal_add_span(out, ", session ", span_get(edit, "session"));
        buf_printf(out, ", %s\n    ", minute_of(sheet, edit, "at"));
        add_prompt(out, sheet, edit, sheet->width > 20 ? sheet->width - 4 : sheet->width);
    }
}

static void add_notes(struct buf *out, struct span report)
{
    if (span_given(span_get(report, "git_error"))) {
        terminal_add_span(out, "\nGit's history cannot be read: ", span_get(report, "git_error"));
        buf_add_char(out, '\n');
    }
    int64_t partial = span_int_or(span_get(report, "partial_edits"), 0);
    if (partial > 0)
        buf_printf(out, "\nEdits of this file that were recorded only in part: %lld.\n",
                   (long long)partial);
    if (span_is_true(span_get(report, "older_edits_left_out")))
        buf_add_cstr(out, "\nThis file has so many edits that the oldest were left out.\n");
    if (span_is_true(span_get(report, "text_withheld")))
        buf_add_cstr(out, "\nGit does not track this file, so only recorded lines are shown.\n");
}

static void describe(struct buf *out, struct span report, const void *arg)
{
    const struct line_range *range = arg;
    size_t columns = terminal_columns(STDOUT_FILENO);
    struct sheet sheet = {.report = report,
                          .width = columns < PROMPT_WIDTH ? columns : PROMPT_WIDTH};
    list_edits(&sheet);
    struct span line;
    struct span_cursor lines = span_elements(span_get(report, "lines"));
    if (range->first == range->last && span_next_element(&lines, &line))
        describe_line(out, &sheet, line);
    else
        describe_file(out, &sheet);
    add_notes(out, report);
    arena_release(&sheet.arena);
}

/* A file whose own name has a colon is taken whole. */
static int find_file(const char *operand, struct buf *form, struct line_range *range,
                     struct error *err)
{
    const char *colon = access(operand, F_OK) == 0 ? NULL : strrchr(operand, ':');
    struct str lines = colon ? str_of(colon + 1) : STR_EMPTY;
    char *name = str_dup(str_head(str_of(operand), colon ? (size_t)(colon - operand) : SIZE_MAX));
    char *path = realpath(name, NULL);
    struct stat info;
    int rc = 0;
    if (!path || stat(path, &info) < 0)
        rc = error_errno(err, "cannot find '%s'", name);
    else if (!S_ISREG(info.st_mode))
        rc = error_set(err, "'%s' is not a file", name);
    else
        rc = line_range_parse(lines, range, err);
    form_add(form, "path", str_of(path));
    form_add(form, "line", lines);
    free(path);
    free(name);
    return rc;
}

static int run_blame(const struct invocation *invocation, struct error *err)
{
    if (!invocation->operands[0])
        return error_set(err, "name a file, as in 'tma1 blame src/cart.c:12'");
    struct buf form = BUF_INIT;
    struct line_range range;
    int rc = find_file(invocation->operands[0], &form, &range, err);
    if (rc == 0)
        rc = report_print(invocation,
                          (struct report_request){"/api/blame", buf_str(&form), describe, &range},
                          err);
    buf_release(&form);
    return rc;
}

const struct command blame_command = {
    .name = "blame",
    .operand = "FILE[:LINE]",
    .summary = "Show the agent, session and prompt behind each line of a file",
    .details = "LINE is a number, which also shows the evidence, or a range such as 12-30.\n"
               "A line that no recorded edit accounts for is \"not known\".",
    .flags = {{"json", NULL, "print JSON"}},
    .run = run_blame,
};
