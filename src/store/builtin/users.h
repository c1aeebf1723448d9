/* Who may use the store, from a file in the format of GreptimeDB's static user provider. */
#ifndef TMA1_STORE_BUILTIN_USERS_H
#define TMA1_STORE_BUILTIN_USERS_H

#include "tma1/base/buf.h"
#include "tma1/base/error.h"

/* Zeroed, it lets everyone read and write. */
struct users {
    struct buf lines;
};

/* Refuses a file with no user, or with a line that is not one. */
int builtin_users_load(struct users *users, const char *path, struct error *err);
void builtin_users_release(struct users *users);
/* `authorization` is the header's value, or NULL. The code is one of failure.h. */
int builtin_users_check(const struct users *users, const char *authorization, bool *may_write,
                        struct error *err);

#endif
