/* The cost behind each commit, and the spend that reached none. Every call of the usage report
 * goes to exactly one of them; docs/reference/blame.md has the method and the JSON. Any thread. */
#ifndef TMA1_REPORTS_COMMITS_H
#define TMA1_REPORTS_COMMITS_H

#include "tma1/base/json_writer.h"
#include "tma1/reports/filter.h"
#include "tma1/reports/zone.h"

enum commits_read {
    COMMITS_READ_CALLS,
    COMMITS_READ_EDITS,
    COMMITS_READ_TURNS,
    COMMITS_READ_TITLES,
    COMMITS_READ_COUNT,
};

struct commits_question {
    const struct filter *filter; /* loaded */
    const struct zone *zone;
    struct str home;
};

struct commits;

/* All that it keeps is in the arena. */
struct commits *commits_new(struct arena *arena, const struct commits_question *question);
/* Takes the replies to the statements that it last filled, which must last as long as the arena,
 * and fills the next. Returns false when there are no more. */
bool commits_ask(struct commits *commits, const struct str bodies[], struct buf statements[]);
/* Blocking. */
void commits_write(const struct commits *commits, struct writer *out);

#endif
