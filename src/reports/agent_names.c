#include "tma1/reports/agent_names.h"

#include "tma1/base/buf.h"

#define MAX_ALIASES 4

static const struct agent_name {
    const char *source;
    const char *title;
    const char *aliases[MAX_ALIASES];
} agents[] = {
    {"claude_code", "Claude Code", {"cc", "claude", "claude-code", "claudecode"}},
    {"codex", "Codex"},
    {"copilot_cli", "Copilot CLI", {"copilot", "copilot-cli", "github-copilot"}},
    {"openclaw", "OpenClaw"},
    {"opencode", "OpenCode"},
    {"gemini_cli", "Gemini CLI", {"gemini", "gemini-cli"}},
    {"pi", "Pi"},
    {"cursor", "Cursor"},
    {"vscode", "VS Code"},
    {"zed", "Zed"},
    {"devin", "Devin"},
    {"antigravity", "Antigravity"},
    {"goose", "Goose"},
    {"otel", "OpenTelemetry"},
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

const char *agent_title(const char *agent_source)
{
    for (size_t i = 0; i < COUNT_OF(agents); i++) {
        if (str_is(str_of(agent_source), agents[i].source))
            return agents[i].title;
    }
    return agent_source;
}
