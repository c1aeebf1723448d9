/* The settings of the knowledge layer. It holds no pointer, so a copy can go to another thread. */
#ifndef TMA1_CONFIG_KNOWLEDGE_H
#define TMA1_CONFIG_KNOWLEDGE_H

#include "tma1/base/buf.h"

#define BRIEFING_TOKENS_DEFAULT 1500

enum feature {
    FEATURE_KNOWLEDGE, /* the whole layer */
    FEATURE_BRIEFING,
    FEATURE_PROMPT_RECALL,
    FEATURE_PLAN_CAPTURE,
    FEATURE_PLAN_TASK,
    FEATURE_PLAN_RELATED,
    FEATURE_GARDENER,
    FEATURE_TRIALS,
    FEATURE_GARDEN_TOOL,
    FEATURE_COUNT,
};

/* Whether the briefing's index is ordered by utility. */
enum ordering {
    ORDERING_AUTO,
    ORDERING_ON,
    ORDERING_OFF,
    ORDERING_COUNT,
};

extern const char *const feature_names[FEATURE_COUNT];
extern const char *const ordering_names[ORDERING_COUNT];

struct knowledge_config {
    bool features[FEATURE_COUNT];
    int64_t briefing_tokens;
    enum ordering ordering;
};

struct knowledge_config knowledge_config_default(void);
/* False also when the whole layer is off. */
bool feature_is_on(const struct knowledge_config *config, enum feature feature);
/* Applies a list such as "trials=on,gardener=off", or just "on" or "off" for the whole layer.
 * Returns false, changing nothing, when it is invalid. */
bool features_parse(struct str list, bool features[FEATURE_COUNT]);
void features_add_list(struct buf *out, const bool features[FEATURE_COUNT]);
bool ordering_parse(struct str name, enum ordering *ordering);

#endif
