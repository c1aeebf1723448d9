/* What the demo's made-up sessions have learnt. */
#ifndef TMA1_CLI_DEMO_KNOWLEDGE_H
#define TMA1_CLI_DEMO_KNOWLEDGE_H

#include "cast.h"

/* Has the cast's live sessions call the knowledge tools. Call it once, after they have started. */
void demo_send_knowledge(struct stage *stage, const struct cast *cast);

#endif
