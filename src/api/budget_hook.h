/* What the budgets do to the answer to a hook. Nothing here waits. */
#ifndef TMA1_API_BUDGET_HOOK_H
#define TMA1_API_BUDGET_HOOK_H

#include "routes.h"

/* Appends why the agent must stop here, if it must. */
void budget_hook_add_stop(struct buf *reason, struct api *api, const struct envelope *hook);
/* For a hook that had such a reason: whether an answer stops the agent. If not, it gets none. */
bool budget_hook_can_stop(const struct envelope *hook);
void budget_hook_reply_stop(struct http_request *request, const struct envelope *hook,
                            struct str reason);
/* Appends the notices that are due, if the answer to this hook reaches the main thread's model. */
void budget_hook_add_notices(struct buf *text, struct api *api, const struct envelope *hook);

#endif
