/* One answer to a hook, from what telemetry and knowledge have to say. */
#ifndef TMA1_KNOWLEDGE_JOINING_H
#define TMA1_KNOWLEDGE_JOINING_H

#include "parts.h"

/* What the tags around an answer take. */
#define JOINING_TOKENS 9

/* The most that one answer to that agent may hold. */
int64_t answer_cap_tokens(const struct corpus *corpus, struct str agent);
/* Appends one context block that holds both, cut to the hard cap. `said` may be empty. */
void join_answer(struct buf *out, struct corpus *corpus, const struct seen_hook *hook,
                 struct str said, struct str lines);

#endif
