/* What became of each edit of one project. Blocking. */
#ifndef TMA1_REPORTS_BLAME_FATES_H
#define TMA1_REPORTS_BLAME_FATES_H

#include "trace.h"

/* Why some spend reached no commit. */
enum shortfall {
    SHORT_UNCOMMITTED,
    SHORT_NOT_FOUND,
    SHORT_NO_EDIT,
    SHORT_NO_REPOSITORY,
    SHORT_COUNT,
};

struct fate {
    const struct recorded_edit *edit;
    const struct revision *commit;
    enum shortfall shortfall; /* when there is no commit */
};

struct fates {
    struct fate *items; /* oldest first; the caller frees them */
    size_t count;
};

/* `rows` are the project's, oldest first. Edits outside the repository and of ignored
 * files are left out. Fails, with the code ENOENT if there is none, when the repository cannot be
 * opened. */
int fates_find(struct arena *arena, struct str root, struct str home, const struct edit_row rows[],
               size_t count, struct fates *fates, struct error *err);

#endif
