#include "routes.h"

const struct route context_routes[] = {
    {NULL},
};
