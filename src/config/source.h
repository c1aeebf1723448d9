/* Where values come from: the environment, then the settings file. */
#ifndef TMA1_CONFIG_SOURCE_H
#define TMA1_CONFIG_SOURCE_H

#include "tma1/base/json.h"

#define SETTINGS_FILE "settings.json"

/* A zeroed one has no settings. */
struct settings {
    struct buf text;
    struct span root;
    struct buf value;
};

/* A value as text. `text` is empty when it is not set, and lives until the next look-up. */
struct setting {
    struct str text;
    const char *name; /* the variable or key that gave it */
    bool from_environment;
};

/* A missing file counts as empty. The code is EBADMSG when it is no JSON object. */
int settings_read(struct settings *settings, const char *path, struct error *err);
/* A missing or broken file counts as empty, the broken one with a warning. */
void settings_load(struct settings *settings, const char *path);
void settings_release(struct settings *settings);
struct setting settings_get(struct settings *settings, const char *variable, const char *key);
struct setting setting_of_variable(const char *variable);
/* Refuses a variable. For a key of the settings file, warns and returns 0. */
int setting_invalid(struct setting setting, const char *expected, struct error *err);
/* Says that a value is passed over for the default. */
void setting_warn(struct setting setting, const char *expected);

/* A copy of the variable exactly as it is, else of `fallback`, which may be NULL. */
char *variable_text(const char *variable, const char *fallback);
/* Warns of what is no port, and then gives `fallback`. */
int variable_port(const char *variable, int fallback);
/* Replaces `*path`, unless it is NULL, with an absolute one that has no final slash. */
int setting_make_absolute(char **path, const char *home, struct error *err);

#endif
