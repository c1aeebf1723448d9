#include "action.h"

#include "tma1/knowledge/arguments.h"

#include <stdlib.h>
#include <string.h>

int action_find(const struct invocation *invocation, const char *const names[], struct error *err)
{
    const char *word = invocation->operands[0];
    return word ? choice_find(str_of(word), names, "action", err) : 0;
}

int action_refuse_flag(const char *action, const char *flag, struct error *err)
{
    return error_set(err, "--%s does not go with '%s'", flag, action);
}

int action_check_flags(const struct invocation *invocation, const char *action,
                       const char *const allowed[], struct error *err)
{
    for (const struct flag *flag = invocation->command->flags; flag->name; flag++) {
        if (flag_value(invocation, flag->name) && !str_is_any(str_of(flag->name), allowed))
            return action_refuse_flag(action, flag->name, err);
    }
    return 0;
}

void action_name_flag(struct error *err, const char *argument, const char *flag)
{
    const struct error cause = *err;
    char *quoted = xasprintf("'%s'", argument);
    const char *at = strstr(cause.message, quoted);
    struct str before = {cause.message, at ? (size_t)(at - cause.message) : 0};
    /* Anywhere else, it may be a value of the user's. */
    if (at && (before.len == 0 || str_ends(before, "give ") || str_ends(before, "or a ")))
        error_set_code(err, cause.code, "%.*s--%s%s", STR_ARG(before), flag, at + strlen(quoted));
    free(quoted);
}
