#include "routes.h"

const struct route session_routes[] = {
    {NULL},
};
