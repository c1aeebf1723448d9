/* Editors, and agents that are known only from descriptions of their files. */
#ifndef TMA1_AGENTS_EDITORS_H
#define TMA1_AGENTS_EDITORS_H

#include "../decode.h"

extern const struct agent antigravity_agent;
extern const struct agent cursor_agent;
extern const struct agent devin_agent;
extern const struct agent goose_agent;
extern const struct agent vscode_agent;
extern const struct agent zed_agent;

/* Ends with NULL. They are not asked about OTLP. */
extern const struct agent *const editor_agents[];

#endif
