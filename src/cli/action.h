/* Commands whose first word is an action refuse mistakes in the same words. Those that return an
 * int give -1 with `err` filled in. */
#ifndef TMA1_CLI_ACTION_H
#define TMA1_CLI_ACTION_H

#include "tma1/cli/command.h"

/* The place of the first operand among `names`, which end with NULL; 0 when there is no operand. */
int action_find(const struct invocation *invocation, const char *const names[], struct error *err);
/* Fails when a flag was given that is not among `allowed`, which ends with NULL. */
int action_check_flags(const struct invocation *invocation, const char *action,
                       const char *const allowed[], struct error *err);
int action_refuse_flag(const char *action, const char *flag, struct error *err);
/* Where `err` asks for an operation's 'argument', makes it ask for the --flag that gives it. */
void action_name_flag(struct error *err, const char *argument, const char *flag);

#endif
