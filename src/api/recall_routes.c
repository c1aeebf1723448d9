#include "routes.h"

const struct route recall_routes[] = {
    {NULL},
};
