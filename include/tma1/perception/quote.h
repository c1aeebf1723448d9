/* Text from files, commits and output, as it may stand in what a model reads: on one line, of
 * bounded length, and unable to open or close a tag. Each result lives in `arena`. */
#ifndef TMA1_PERCEPTION_QUOTE_H
#define TMA1_PERCEPTION_QUOTE_H

#include "tma1/base/arena.h"

#define CONTEXT_OPEN "<tma1-context>"
#define CONTEXT_CLOSE "</tma1-context>"

/* Without quotes, cut to about `max_bytes` with an ellipsis. */
const char *quote_line(struct arena *arena, struct str text, size_t max_bytes);
/* In double quotes. */
const char *quote_text(struct arena *arena, struct str text);
/* In double quotes unless it is one plain word. */
const char *quote_name(struct arena *arena, struct str name);
/* The same, keeping only the start of a session's id. */
const char *quote_id(struct arena *arena, struct str id);
/* The same, keeping only the last parts of a long path. */
const char *quote_path(struct arena *arena, struct str path);
/* At most `most` of the paths, with commas between them, and how many more there are. */
const char *quote_paths(struct arena *arena, const struct str paths[], size_t count, size_t most);

/* "just now", "40s ago", "3m ago". */
const char *phrase_age(struct arena *arena, int64_t age_ms);
/* "14:05", in the machine's time zone. */
const char *phrase_time(struct arena *arena, int64_t ms);
/* "1 file", "3 files". */
const char *phrase_count(struct arena *arena, int64_t count, const char *noun);

#endif
