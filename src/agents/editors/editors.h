/* Editors, and agents that are known only from descriptions of their files. */
#ifndef TMA1_AGENTS_EDITORS_H
#define TMA1_AGENTS_EDITORS_H

#include "../decode.h"

/* Ends with NULL. They are not asked about OTLP. */
extern const struct agent *const editor_agents[];

#endif
