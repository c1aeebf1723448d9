#include "tma1/config/knowledge.h"

#include <string.h>

const char *const feature_names[FEATURE_COUNT] = {
    [FEATURE_KNOWLEDGE] = "knowledge",         [FEATURE_BRIEFING] = "briefing",
    [FEATURE_PROMPT_RECALL] = "prompt_recall", [FEATURE_PLAN_CAPTURE] = "plan_capture",
    [FEATURE_PLAN_TASK] = "plan_task",         [FEATURE_PLAN_RELATED] = "plan_related",
    [FEATURE_GARDENER] = "gardener",           [FEATURE_TRIALS] = "trials",
    [FEATURE_GARDEN_TOOL] = "garden_tool",
};

const char *const ordering_names[ORDERING_COUNT] = {
    [ORDERING_AUTO] = "auto",
    [ORDERING_ON] = "on",
    [ORDERING_OFF] = "off",
};

struct knowledge_config knowledge_config_default(void)
{
    struct knowledge_config config = {.briefing_tokens = BRIEFING_TOKENS_DEFAULT};
    for (enum feature feature = 0; feature < FEATURE_COUNT; feature++)
        config.features[feature] = feature != FEATURE_TRIALS && feature != FEATURE_GARDEN_TOOL;
    return config;
}

bool feature_is_on(const struct knowledge_config *config, enum feature feature)
{
    return config->features[FEATURE_KNOWLEDGE] && config->features[feature];
}

static bool apply(struct str entry, bool features[FEATURE_COUNT])
{
    struct str name = str_of(feature_names[FEATURE_KNOWLEDGE]);
    if (str_contains(entry, "="))
        str_split(&entry, '=', &name);
    enum feature feature = 0;
    while (feature < FEATURE_COUNT && !str_is_nocase(str_trim(name), feature_names[feature]))
        feature++;
    bool is_on = str_is_nocase(str_trim(entry), "on");
    if (feature == FEATURE_COUNT || (!is_on && !str_is_nocase(str_trim(entry), "off")))
        return false;
    features[feature] = is_on;
    return true;
}

bool features_parse(struct str list, bool features[FEATURE_COUNT])
{
    bool changed[FEATURE_COUNT];
    memcpy(changed, features, sizeof(changed));
    for (struct str entry; str_split(&list, ',', &entry);) {
        if (str_trim(entry).len > 0 && !apply(entry, changed))
            return false;
    }
    memcpy(features, changed, sizeof(changed));
    return true;
}

void features_add_list(struct buf *out, const bool features[FEATURE_COUNT])
{
    for (enum feature feature = 0; feature < FEATURE_COUNT; feature++)
        buf_printf(out, "%s%s=%s", feature > 0 ? "," : "", feature_names[feature],
                   features[feature] ? "on" : "off");
}

bool ordering_parse(struct str name, enum ordering *ordering)
{
    for (enum ordering choice = 0; choice < ORDERING_COUNT; choice++) {
        if (str_is_nocase(name, ordering_names[choice])) {
            *ordering = choice;
            return true;
        }
    }
    return false;
}
