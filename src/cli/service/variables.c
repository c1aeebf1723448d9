#include "variables.h"

#include "tma1/base/buf.h"
#include "tma1/base/shell.h"
#include "tma1/base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __APPLE__
extern char **environ;
#endif

/* These start as settings do, but belong to the install script, an agent's entry or the tests. */
static const char *const not_settings[] = {
    "TMA1_ADAPTER",     "TMA1_BUILD_DIR", "TMA1_FORCE",  "TMA1_INSTALL_DIR", "TMA1_MCP_CALLER",
    "TMA1_RELEASE_URL", "TMA1_SERVICE",   "TMA1_SOURCE", "TMA1_VERSION",     NULL,
};

static const char *const daemon_places[] = {"TMA1_DATA_DIR", "TMA1_HOST", "TMA1_PORT", NULL};

static const char *const agent_places[] = {
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "COPILOT_HOME",
    "CURSOR_CONFIG_DIR",
    "GEMINI_CLI_HOME",
    "GOOSE_PATH_ROOT",
    "OPENCLAW_STATE_DIR",
    "OPENCODE_DB",
    "PI_CODING_AGENT_DIR",
    "PI_CODING_AGENT_SESSION_DIR",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    NULL,
};

static const char *const proxies[] = {
    "http_proxy",  "https_proxy", "all_proxy", "no_proxy",
    "HTTPS_PROXY", "ALL_PROXY",   "NO_PROXY",  NULL,
};

static bool is_setting(struct str name)
{
    return str_starts(name, "TMA1_") && !str_starts(name, "TMA1_TEST_") &&
           !str_is_any(name, not_settings);
}

static bool names_a_path(struct str name)
{
    static const char *const endings[] = {"_BIN", "_CA_FILE", "_DIR", "_HOME", "_ROOT"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (str_ends(name, endings[i]))
            return true;
    }
    return false;
}

void variables_release(struct variables *variables)
{
    free(variables->items);
    arena_release(&variables->arena);
}

void variables_put(struct variables *variables, struct str name, struct str value)
{
    size_t at = 0;
    while (at < variables->count && str_compare(str_of(variables->items[at].name), name) < 0)
        at++;
    variables->items = xgrow(variables->items, &variables->capacity, variables->count + 1,
                             sizeof(*variables->items));
    struct variable *item = &variables->items[at];
    if (at < variables->count && str_is(name, item->name))
        memmove(item, item + 1, (--variables->count - at) * sizeof(*item));
    if (name.len == 0 || value.len == 0)
        return;
    memmove(item + 1, item, (variables->count++ - at) * sizeof(*item));
    item->name = arena_copy(&variables->arena, name).ptr;
    item->value = arena_copy(&variables->arena, value).ptr;
}

void variables_put_assignment(struct variables *variables, struct str assignment)
{
    struct str name;
    if (str_split(&assignment, '=', &name))
        variables_put(variables, name, assignment);
}

void variables_take_environment(struct variables *variables)
{
    char folder[PATH_MAX];
    for (char **entry = environ; *entry; entry++) {
        struct str value = str_of(*entry), name;
        if (!str_split(&value, '=', &name) ||
            !(is_setting(name) || str_is_any(name, agent_places) || str_is_any(name, proxies)))
            continue;
        /* The service does not start in this folder. */
        bool is_relative =
            names_a_path(name) && value.len > 0 && value.ptr[0] != '/' && value.ptr[0] != '~';
        if (is_relative && getcwd(folder, sizeof(folder)))
            value = arena_printf(&variables->arena, "%s/%.*s", folder, STR_ARG(value));
        variables_put(variables, name, value);
    }
}

void variables_apply(const struct variables *variables)
{
    for (size_t i = 0; i < variables->count; i++) {
        const struct variable *item = &variables->items[i];
        if (is_setting(str_of(item->name)))
            setenv(item->name, item->value, 1);
    }
}

int variables_follow_last_run(struct variables *variables, struct config *config, struct error *err)
{
    const int64_t ttl_ms = config->data_ttl_ms;
    const struct privacy_config privacy = config->privacy;
    config->temporary = true;
    if (config_recall_last_run(config, err) < 0)
        return -1;
    if (config->data_ttl_ms != ttl_ms)
        variables_put(variables, STR("TMA1_DATA_TTL"), str_of(config->data_ttl));
    if (config->privacy.omits_text && !privacy.omits_text)
        variables_put(variables, STR(STORE_TEXT_VARIABLE), STR("off"));
    if (strcmp(config->privacy.excluded, privacy.excluded) != 0)
        variables_put(variables, STR(EXCLUDED_VARIABLE), str_of(config->privacy.excluded));
    return 0;
}

int variables_check_text(const char *what, const char *text, struct error *err)
{
    bool is_clean = text_clean_length(str_of(text)) == strlen(text);
    for (const char *at = text; *at; at++)
        is_clean &= (unsigned char)*at >= ' ';
    if (is_clean)
        return 0;
    return error_set(
        err, "a service cannot be given %s: it has a control character, or is not UTF-8", what);
}

void variables_add_exports(struct buf *out, struct variables *variables)
{
    for (size_t i = 0; i < variables->count; i++) {
        const struct variable *item = &variables->items[i];
        struct str name = str_of(item->name);
        if (str_is_any(name, daemon_places) || str_is_any(name, agent_places))
            buf_printf(out, "export %s=%s\n", item->name,
                       shell_quote(&variables->arena, item->value));
    }
}
