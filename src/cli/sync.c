#include "tma1/cli/command.h"
#include "tma1/cli/remote.h"

static int run_sync(const struct invocation *invocation, struct error *err)
{
    (void)invocation;
    struct remote *remote = remote_open(REMOTE_OR_TEMPORARY, err);
    int rc = remote ? remote_sync(remote, false, err) : -1;
    remote_close(remote);
    return rc;
}

const struct command sync_command = {
    .name = "sync",
    .summary = "Wait until everything so far is stored and readable",
    .details = "That is every transcript on disk, every spooled hook and everything queued.\n"
               "Without a daemon it does the work itself, and leaves nothing running.",
    .run = run_sync,
};
