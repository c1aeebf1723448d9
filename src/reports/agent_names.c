#include "tma1/reports/agent_names.h"

#include "tma1/base/buf.h"

#define MAX_ALIASES 4

static const struct agent_name {
    const char *source;
    const char *aliases[MAX_ALIASES];
} agents[] = {
    {"claude_code", {"cc", "claude", "claude-code", "claudecode"}},
    {"codex"},
    {"copilot_cli", {"copilot", "copilot-cli", "github-copilot"}},
    {"openclaw"},
    {"opencode"},
    {"gemini_cli", {"gemini", "gemini-cli"}},
    {"pi"},
    {"cursor"},
    {"vscode"},
    {"zed"},
    {"devin"},
    {"antigravity"},
    {"goose"},
    {"otel"},
};

static bool answers_to(const struct agent_name *agent, struct str name)
{
    for (size_t i = 0; i < MAX_ALIASES && agent->aliases[i]; i++) {
        if (str_is_nocase(name, agent->aliases[i]))
            return true;
    }
    return str_is_nocase(name, agent->source);
}

const char *agent_source_named(struct str name, struct error *err)
{
    if (str_is_nocase(name, "all") || str_is(name, "*"))
        return "";
    for (size_t i = 0; i < COUNT_OF(agents); i++) {
        if (answers_to(&agents[i], name))
            return agents[i].source;
    }
    struct buf choices = BUF_INIT;
    for (size_t i = 0; i < COUNT_OF(agents); i++)
        buf_printf(&choices, "%s, ", agents[i].source);
    error_set(err, "unknown agent '%.*s'; the choices are %sall", STR_ARG(str_head(name, 100)),
              buf_cstr(&choices));
    buf_release(&choices);
    return NULL;
}
