#include "routes.h"

const struct route doctor_routes[] = {
    {NULL},
};
