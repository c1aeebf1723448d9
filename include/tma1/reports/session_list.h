/* The list of sessions. docs/reference/sessions.md has its parameters and JSON.
 * The filter chooses sessions; the figures are always those of the whole session. Any thread. */
#ifndef TMA1_REPORTS_SESSION_LIST_H
#define TMA1_REPORTS_SESSION_LIST_H

#include "tma1/base/json_writer.h"
#include "tma1/reports/filter.h"

#define SESSION_LIST_READS 3
#define SESSION_LIST_MAX_ROWS 100000

enum session_order {
    SESSIONS_BY_RECENT,
    SESSIONS_BY_COST,
    SESSIONS_BY_DURATION,
    SESSIONS_BY_TOOLS,
    SESSIONS_BY_FAILURES,
};

/* What a list asks for besides its filter. */
struct session_list {
    struct str words;
    struct str branch;
    enum session_order order;
    bool is_flat; /* forks stand on their own, not under their parent */
    int64_t skip;
    int64_t limit;
};

/* Reads a query string, with its texts in `arena`. */
int session_list_parse(struct session_list *list, struct str form, struct arena *arena,
                       struct error *err);
/* Both take a loaded filter. */
void session_list_ask(const struct session_list *list, const struct filter *filter,
                      struct buf statements[SESSION_LIST_READS]);
void session_list_write(struct writer *out, const struct session_list *list,
                        const struct filter *filter, const struct str bodies[SESSION_LIST_READS]);

#endif
