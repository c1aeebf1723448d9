/* The rules that look for trouble in a session, and what the user lets each do. */
#ifndef TMA1_CONFIG_RULES_H
#define TMA1_CONFIG_RULES_H

#include "tma1/base/str.h"

enum rule {
    RULE_STALE_FILE,
    RULE_PEER_CONFLICT,
    RULE_BUILD_BROKEN,
    RULE_REPEATED_FAILURE,
    RULE_TEST_STUCK,
    RULE_OUTSIDE_CHANGE,
    RULE_UNVERIFIED_EDITS,
    RULE_CONTEXT_PRESSURE,
    RULE_COUNT,
};

enum rule_mode {
    RULE_INJECT, /* the default */
    RULE_NOTIFY, /* the user is shown it, the agent is not */
    RULE_OFF,
    RULE_MODE_COUNT,
};

/* A rule's name is the `kind` of its findings. */
extern const char *const rule_names[RULE_COUNT];
extern const char *const rule_mode_names[RULE_MODE_COUNT];

/* Applies a list such as "all=notify,test_stuck=inject". On false, `modes` is as it was. */
bool rule_modes_parse(struct str list, enum rule_mode modes[RULE_COUNT]);

#endif
