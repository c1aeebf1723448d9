/* What the commits report has read. A long history is more than one reply of the store holds, so
 * calls and edits come in pages. */
#ifndef TMA1_REPORTS_BLAME_PAGES_H
#define TMA1_REPORTS_BLAME_PAGES_H

#include "tma1/reports/commits.h"
#include "tma1/reports/usage.h"

/* Of reports/blame#calls. */
enum call_column {
    CALL_AT,
    CALL_KEY,
    CALL_ROOT,
    CALL_SESSION,
    CALL_SUBAGENT,
    CALL_AGENT,
    CALL_MEASURES,
    CALL_COLUMNS = CALL_MEASURES + USAGE_UNCOUNTED_CALLS + 1,
};

struct result_page {
    struct str body;
    const struct result_page *next;
};

enum commits_stage {
    COMMITS_AT_START,
    COMMITS_AT_CALLS,
    COMMITS_AT_EDITS,
};

struct commits {
    struct arena *arena;
    struct commits_question question;
    enum commits_stage stage;
    const struct result_page *calls;
    const struct result_page *edits; /* oldest first */
    size_t edit_count;
    bool lacks_older_edits;
    struct str of_sessions; /* a condition for those that made the calls */
    struct str turns;
    struct str titles;
};

#endif
