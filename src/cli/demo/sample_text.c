#include "sample.h"

#include <ctype.h>
#include <string.h>

static void add_capital(struct buf *out, const char *word)
{
    buf_printf(out, "%c%s", toupper((unsigned char)word[0]), word + 1);
}

static void add_name(struct buf *out, uint64_t name, bool is_snake)
{
    static const char *const firsts[] = {
        "pending", "daily", "partial", "queued", "shared", "local",  "remote", "stale",
        "first",   "last",  "bulk",    "draft",  "open",   "manual", "signed", "late"};
    static const char *const seconds[] = {
        "total", "batch",  "entry", "credit", "record", "change", "order",  "balance",
        "item",  "report", "quota", "lease",  "offer",  "charge", "bundle", "request"};
    const char *second = seconds[name / COUNT_OF(firsts) % COUNT_OF(seconds)];
    buf_add_cstr(out, firsts[name % COUNT_OF(firsts)]);
    if (is_snake)
        buf_printf(out, "_%s", second);
    else
        add_capital(out, second);
}

void sample_add_text(struct buf *out, const char *pattern, const struct sample_project *project,
                     int subject, uint64_t name)
{
    for (const char *at = pattern; *at; at++) {
        bool is_mark = at[0] == '{' && at[1] != '\0' && strchr("^f#_", at[1]) && at[2] == '}';
        if (at[0] == '{' && at[1] == '}') {
            buf_add_cstr(out, project->subjects[subject]);
            at++;
        } else if (!is_mark) {
            buf_add_char(out, *at);
        } else {
            if (at[1] == '^')
                add_capital(out, project->subjects[subject]);
            else if (at[1] == 'f')
                sample_add_text(out, project->files[0], project, subject, name);
            else
                add_name(out, name, at[1] == '_');
            at += 2;
        }
    }
}

void sample_add_side(struct buf *out, const char *hunk, bool is_after)
{
    struct str rest = str_of(hunk), line;
    while (str_split(&rest, '\n', &line)) {
        if (line.len > 0 && line.ptr[0] != (is_after ? '-' : '+'))
            buf_printf(out, "%.*s\n", STR_ARG(str_skip(line, 1)));
    }
}
