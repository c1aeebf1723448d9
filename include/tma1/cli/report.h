/* A command that asks the daemon one question and prints the answer. */
#ifndef TMA1_CLI_REPORT_H
#define TMA1_CLI_REPORT_H

#include "tma1/base/json.h"
#include "tma1/cli/command.h"

struct report_request {
    const char *path;
    struct str form;
    void (*describe)(struct buf *out, struct span reply, const void *arg); /* for people */
    const void *arg;
};

/* Asks as remote_ask does. With the flag --json it prints the reply itself. */
int report_print(const struct invocation *invocation, struct report_request request,
                 struct error *err);

#endif
