#include "routes.h"

const struct route overview_routes[] = {
    {NULL},
};
