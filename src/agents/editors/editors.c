#include "editors.h"

const struct agent *const editor_agents[] = {
    NULL,
};
