/* The session, prompt and agent behind each line of a file. docs/reference/blame.md has the method
 * and the JSON. The steps take turns with reads of the store, in the order given here. Each may run
 * on any thread, and all that they keep is in the arena. */
#ifndef TMA1_REPORTS_BLAME_H
#define TMA1_REPORTS_BLAME_H

#include "tma1/base/json_writer.h"
#include "tma1/reports/projects.h"

enum blame_read {
    BLAME_READ_PROMPTS,
    BLAME_READ_TITLES,
    BLAME_READ_SUBAGENTS,
    BLAME_READ_EDITS,
    BLAME_READ_COUNT,
};

/* Lines from 1, both included. A `last` of 0 is the end of the file. */
struct line_range {
    int64_t first;
    int64_t last;
};

/* Reads "12" or "12-30"; an empty text is the whole file. */
int line_range_parse(struct str text, struct line_range *range, struct error *err);

struct blame_question {
    struct str path; /* absolute */
    struct line_range lines;
    struct str home;
    const struct projects *projects; /* no file outside these is read */
};

struct blame;

/* Blocking. Reads the file, and fills statements[BLAME_READ_EDITS]. NULL on failure, with the code
 * ENOENT for what is no file of a known project, whether or not it exists. */
struct blame *blame_open(struct arena *arena, const struct blame_question *question,
                         struct buf statements[], struct error *err);
/* Blocking. Takes the reply to that, and fills the other statements, or leaves them empty. */
void blame_trace(struct blame *blame, const struct str bodies[], struct buf statements[]);
void blame_write(const struct blame *blame, const struct str bodies[], struct writer *out);

#endif
