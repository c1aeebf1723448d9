#include "tma1/config/rules.h"

#include <string.h>

const char *const rule_names[RULE_COUNT] = {
    [RULE_STALE_FILE] = "stale_file_view",
    [RULE_PEER_CONFLICT] = "peer_edit_conflict",
    [RULE_BUILD_BROKEN] = "build_broken_after_my_edit",
    [RULE_REPEATED_FAILURE] = "repeated_failed_build",
    [RULE_TEST_STUCK] = "test_stuck",
    [RULE_OUTSIDE_CHANGE] = "external_modified_during_session",
    [RULE_UNVERIFIED_EDITS] = "unverified_edits",
    [RULE_CONTEXT_PRESSURE] = "context_pressure",
};

const char *const rule_mode_names[RULE_MODE_COUNT] = {
    [RULE_INJECT] = "inject",
    [RULE_NOTIFY] = "notify",
    [RULE_OFF] = "off",
};

/* RULE_COUNT for a name that is no rule's. */
static enum rule rule_named(struct str name)
{
    enum rule rule = 0;
    while (rule < RULE_COUNT && !str_is_nocase(name, rule_names[rule]))
        rule++;
    return rule;
}

static bool apply(struct str name, struct str mode_name, enum rule_mode modes[RULE_COUNT])
{
    enum rule_mode mode = 0;
    while (mode < RULE_MODE_COUNT && !str_is_nocase(mode_name, rule_mode_names[mode]))
        mode++;
    bool is_all = str_is_nocase(name, "all");
    enum rule named = rule_named(name);
    if (mode == RULE_MODE_COUNT || (named == RULE_COUNT && !is_all))
        return false;
    for (enum rule rule = 0; rule < RULE_COUNT; rule++) {
        if (is_all || rule == named)
            modes[rule] = mode;
    }
    return true;
}

bool rule_modes_parse(struct str list, enum rule_mode modes[RULE_COUNT])
{
    enum rule_mode changed[RULE_COUNT];
    memcpy(changed, modes, sizeof(changed));
    struct str entry, name;
    while (str_split(&list, ',', &entry)) {
        entry = str_trim(entry);
        if (str_split(&entry, '=', &name) && !apply(str_trim(name), str_trim(entry), changed))
            return false;
    }
    memcpy(modes, changed, sizeof(changed));
    return true;
}
