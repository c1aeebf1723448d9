/* One answer to a hook, from what telemetry and knowledge have to say. */
#ifndef TMA1_KNOWLEDGE_JOINING_H
#define TMA1_KNOWLEDGE_JOINING_H

#include "parts.h"

/* Appends one context block that holds both, cut to the hard cap. `said` may be empty. */
void join_answer(struct buf *out, struct corpus *corpus, const struct seen_hook *hook,
                 struct str said, struct str lines);

#endif
