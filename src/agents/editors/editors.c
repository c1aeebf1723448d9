#include "editors.h"

const struct agent *const editor_agents[] = {
    &cursor_agent, &vscode_agent, &zed_agent, &devin_agent, &antigravity_agent, &goose_agent, NULL,
};
