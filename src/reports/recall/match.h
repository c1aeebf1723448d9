/* What counts as a hit of a search: in SQL, and in the text that comes back. */
#ifndef TMA1_REPORTS_RECALL_MATCH_H
#define TMA1_REPORTS_RECALL_MATCH_H

#include "tma1/base/arena.h"
#include "tma1/base/buf.h"

enum match_mode {
    MATCH_TERM,      /* whole words; in any case, unless the term has a capital */
    MATCH_SUBSTRING, /* anywhere, in any case */
};

struct match {
    struct str term;
    enum match_mode mode;
    bool on_greptime;
    bool lacks_call_index; /* the built-in store could not make it, as on a full disk */
};

/* A condition on a column, which is named by its statement in reports/search. It reads every row.
 */
struct str match_in_column(struct arena *arena, const struct match *match, const char *column);
/* The same for the files of tma1_tool_calls, which are a JSON array. */
struct str match_in_files(struct arena *arena, const struct match *match);
/* The same for the content of tma1_messages, with as much help from the index as loses no hit. */
/* `among_few`: the statement reads a few days or sessions, which may be far fewer than the hits. */
struct str match_in_content(struct arena *arena, const struct match *match, bool among_few);
/* Likewise for a tool call's command or files. */
struct str match_in_call(struct arena *arena, const struct match *match, bool among_few);
/* A query for how many rows may hold the term, up to `limit`; nothing where no index knows. */
void match_add_count_query(struct buf *sql, struct arena *arena, const struct match *match,
                           int64_t limit);

/* Appends the first hit in `text` with what surrounds it, and an ellipsis at each cut. */
void match_add_snippet(struct buf *out, const struct match *match, struct str text);

#endif
