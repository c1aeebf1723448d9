/* Passes the child's output on, unchanged and before anything else is done with it. */
#ifndef TMA1_CLI_WRAPPER_RELAY_H
#define TMA1_CLI_WRAPPER_RELAY_H

#include "recorder.h"

/* Returns the child's status once it has ended and all that it wrote is passed on. */
int relay_run(struct child *child, struct recorder *recorder);

#endif
