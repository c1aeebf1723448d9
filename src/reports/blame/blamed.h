/* What the steps of a blame share. */
#ifndef TMA1_REPORTS_BLAME_BLAMED_H
#define TMA1_REPORTS_BLAME_BLAMED_H

#include "trace.h"

#include "tma1/reports/blame.h"

#define BLAME_NAMES_MAX 16

enum doubt {
    DOUBT_NO_EDIT,
    DOUBT_AMBIGUOUS,
    DOUBT_OVERWRITTEN,
    DOUBT_NO_HISTORY,
};

struct blamed_line {
    const struct revision *commit; /* NULL when it is not committed, or that is not known */
    const struct hunk *hunk;       /* NULL when it is not known */
    size_t run;
    enum doubt doubt; /* then why */
};

struct blame {
    struct arena *arena;
    const struct projects *projects;
    struct str home;
    struct str path; /* these three are real paths */
    struct str root;
    struct str tree;
    struct str project_root;           /* as the store spells it */
    struct str names[BLAME_NAMES_MAX]; /* within the tree: its own, then each former one */
    size_t name_count;
    struct str content;
    size_t line_count;
    struct line_range range;
    bool is_in_git;
    bool is_private; /* git ignores it or is not there, so only recorded lines are shown */

    struct blamed_line *lines; /* for each of line_count */
    struct str git_problem;
    int64_t edit_count;
    int64_t partial_edits;
    bool lacks_older_edits;
};

#endif
