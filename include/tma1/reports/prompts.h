/* Scores of typed prompts, from their wording and from the work that follows each. Any thread.
 * docs/reference/prompts.md gives the points. */
#ifndef TMA1_REPORTS_PROMPTS_H
#define TMA1_REPORTS_PROMPTS_H

#include "tma1/base/json_writer.h"
#include "tma1/reports/filter.h"

#define PROMPTS_MAX 500

/* The replies to the statements of these names in sql/reports/prompts.sql. */
enum prompt_read {
    PROMPTS_NEWEST,
    PROMPTS_LATER,
    PROMPTS_CALLS,
    PROMPTS_TOOLS,
    PROMPTS_TITLES,
    PROMPTS_READ_COUNT,
};

/* The reads come in rounds, each made from the reply to the one before. The first is needed only
 * when the filter names a project. A statement that would find nothing is left empty. */
void prompts_ask_sessions(struct buf *statement, const struct filter *filter);
void prompts_ask_newest(struct buf *statement, const struct filter *filter, struct str sessions);
void prompts_ask_work(struct buf statements[PROMPTS_READ_COUNT], const struct filter *filter,
                      struct str newest);

/* Writes the object that GET /api/prompts answers. */
void prompts_write(struct writer *out, const struct str replies[PROMPTS_READ_COUNT],
                   const struct filter *filter);

#endif
