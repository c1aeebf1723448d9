/* The keys of the settings file: what each is called, accepts and sets. */
#ifndef TMA1_CONFIG_KEYS_H
#define TMA1_CONFIG_KEYS_H

#include "source.h"

#include "tma1/config/settings.h"

struct key {
    const char *name;
    const char *variable;
    const char *expected;
    /* Returns false, changing nothing, for an invalid value. */
    bool (*set)(struct config *config, struct str value);
    bool is_private; /* no message may quote its value */
    bool is_number;  /* in JSON */
    /* The default would store what the user meant to keep out, so an invalid value is an error. */
    bool has_no_fallback;
};

extern const struct key setting_keys[SETTING_COUNT];

/* Sets each key from its variable, else the file, else its default. */
int keys_load(struct config *config, struct settings *settings, struct error *err);

#endif
