#include "routes.h"

const struct route prompt_routes[] = {
    {NULL},
};
