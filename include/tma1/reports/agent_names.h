/* What people call the agents. */
#ifndef TMA1_REPORTS_AGENT_NAMES_H
#define TMA1_REPORTS_AGENT_NAMES_H

#include "tma1/base/error.h"
#include "tma1/base/str.h"

/* The agent_source for a name or alias in any case; "" for `all` and `*`. NULL when unknown,
 * with the choices in `err`. */
const char *agent_source_named(struct str name, struct error *err);
/* "Claude Code" for "claude_code". One that is unknown is its own title. */
const char *agent_title(const char *agent_source);

#endif
