#include "routes.h"

const struct route agent_view_routes[] = {
    {NULL},
};
