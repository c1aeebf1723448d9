#include "routes.h"

const struct route project_routes[] = {
    {NULL},
};
