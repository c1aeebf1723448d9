/* What a session was seen to do, to stand beside what it says that it did. */
#ifndef TMA1_KNOWLEDGE_WORK_EVIDENCE_H
#define TMA1_KNOWLEDGE_WORK_EVIDENCE_H

#include "../visit.h"

/* Its work from the time `since`, which may be empty, as a JSON object in the arena: `files` and
 * `commands`, the latest first, with their totals; `last_test` unless there was none; `commits`;
 * and all of it in a line as `summary`. */
struct str evidence_gather(struct corpus *corpus, struct str session, struct str since);
/* A sentence about the session's last test run if that failed, and else empty. */
struct str evidence_of_red_test(struct corpus *corpus, struct str session);

#endif
