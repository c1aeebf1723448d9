/* Letting bulk work give way to hooks, and to whatever else the machine is used for. */
#ifndef TMA1_BASE_PRIORITY_H
#define TMA1_BASE_PRIORITY_H

#include "tma1/base/worker.h"

/* For good, and on Linux also for the threads that its jobs start. Where the system refuses,
 * nothing changes. */
void priority_lower(struct worker *worker);

#endif
