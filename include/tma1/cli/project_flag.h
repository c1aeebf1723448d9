/* The value of --project: a name, or a path such as `.`. */
#ifndef TMA1_CLI_PROJECT_FLAG_H
#define TMA1_CLI_PROJECT_FLAG_H

/* What the daemon should look for, owned by the caller, or NULL with errno set. `value` may be
 * NULL, which gives "". */
char *project_flag_resolve(const char *value);

#endif
