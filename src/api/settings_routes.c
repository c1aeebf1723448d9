#include "routes.h"

const struct route settings_routes[] = {
    {NULL},
};
