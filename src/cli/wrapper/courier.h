/* Takes a build's events to the daemon, or else to the spool, on a thread of its own. */
#ifndef TMA1_CLI_WRAPPER_COURIER_H
#define TMA1_CLI_WRAPPER_COURIER_H

#include "tma1/config/config.h"
#include "tma1/sensors/build_event.h"

struct courier;

/* Borrows `config`. With NULL it keeps nothing. */
struct courier *courier_start(const struct config *config);
/* Copies the event, and never waits. */
void courier_add(struct courier *courier, const struct build_event *event);
/* Spools whatever the daemon does not take within a moment. Returns how many events were lost. The
 * thread may still be in a request, so end the process with _exit. */
int64_t courier_finish(struct courier *courier);

#endif
