/* The lines of the context block, section by section. Each adds nothing when it has no value. */
#ifndef TMA1_PERCEPTION_SECTIONS_H
#define TMA1_PERCEPTION_SECTIONS_H

#include "summary.h"

#include "tma1/sensors/sensors.h"

/* Starts zeroed but for `now_ms`; release `text` and `arena`. */
struct lines {
    int64_t now_ms;
    bool is_roomy; /* for the context file: longer lists, and each line a Markdown item */
    struct buf text;
    struct arena arena;
};

void lines_add(struct lines *lines, const char *format, ...) PRINTF_LIKE(2, 3);

void section_project(struct lines *lines, const struct project_index *index);
/* `is_own` is false when the reader is another session than the one described. */
void section_session(struct lines *lines, const struct working_set *set,
                     const struct summary *summary, bool is_own);
void section_build(struct lines *lines, const struct build_status *build);
void section_external(struct lines *lines, const struct project_view *project);

#endif
