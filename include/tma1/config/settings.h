/* The settings that can change while the daemon runs. A change is read, saved and then applied. */
#ifndef TMA1_CONFIG_SETTINGS_H
#define TMA1_CONFIG_SETTINGS_H

#include "tma1/base/json_writer.h"
#include "tma1/config/config.h"

enum setting_key {
    SETTING_LLM_API_KEY,
    SETTING_LLM_PROVIDER,
    SETTING_LLM_MODEL,
    SETTING_LLM_BASE_URL,
    SETTING_LOG_LEVEL,
    SETTING_DATA_TTL,
    SETTING_QUERY_CONCURRENCY,
    SETTING_RULES,
    SETTING_KNOWLEDGE,
    SETTING_BRIEFING_TOKENS,
    SETTING_BRIEFING_ORDER,
    SETTING_EMBEDDING_API_KEY,
    SETTING_EMBEDDING_PROVIDER,
    SETTING_EMBEDDING_URL,
    SETTING_EMBEDDING_MODEL,
    SETTING_STORE_TEXT,
    SETTING_EXCLUDED_PROJECTS,
    SETTING_COUNT,
};

/* A zeroed one changes nothing. */
struct settings_change {
    bool is_given[SETTING_COUNT];
    struct str values[SETTING_COUNT]; /* an empty one restores the default */
    struct arena arena;
};

/* Takes the valid changes from a request's object, passing over keys that a variable sets. Fails
 * on the first invalid one. Release the change either way. */
int settings_change_read(struct settings_change *change, const struct config *config,
                         struct span object, struct error *err);
/* Blocks. Rewrites settings.json, keeping what else it holds. Any thread, while nothing changes
 * the config. */
int settings_change_save(const struct settings_change *change, const struct config *config,
                         struct error *err);
void settings_change_apply(const struct settings_change *change, struct config *config);
void settings_change_release(struct settings_change *change);

/* Blocks. Writes the keys of a settings file that may go to another machine: no secret, address or
 * path. A `source` that is missing writes nothing, and it may be `target` itself. */
int settings_copy_portable(const char *source, const char *target, struct error *err);

/* Writes the settings in force as an object, with only a hint of the API key. */
void settings_write(struct writer *out, const struct config *config);

#endif
