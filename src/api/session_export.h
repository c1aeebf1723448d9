/* A session's story for people to read. Any thread. */
#ifndef TMA1_API_SESSION_EXPORT_H
#define TMA1_API_SESSION_EXPORT_H

#include "tma1/reports/story.h"
#include "tma1/reports/zone.h"

struct export_options {
    bool is_markdown; /* else plain text */
    bool is_full;     /* with thinking, the agent's own text, inputs, results and diffs */
    const struct zone *zone;
};

/* Whatever the session holds, the result is safe to print on a terminal. */
void session_export(struct buf *out, const struct story *story, struct export_options options);

#endif
