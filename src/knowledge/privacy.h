/* What the layer must not take from hooks. The ledger's news has been through ingest's gate. */
#ifndef TMA1_KNOWLEDGE_PRIVACY_H
#define TMA1_KNOWLEDGE_PRIVACY_H

#include "visit.h"

/* Whether the session is forgotten, or its folder excluded. The visit has been found. */
bool privacy_withholds(struct corpus *corpus, const struct visit *visit);
bool privacy_excludes(struct corpus *corpus, struct str folder);
/* Takes out of another directory's database what `corpus->privacy` and `forgotten` would
 * have kept out, as forgetting does. */
void privacy_screen(struct corpus *corpus, const struct forgotten *forgotten);

#endif
