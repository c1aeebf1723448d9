#include "adapter.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

#define MCP_COMMAND "\"command\":\"$PROGRAM\",\"args\":[\"mcp-serve\"]"
#define MCP_ENV \
    "{\"TMA1_MCP_CALLER\":\"$SOURCE\",\"TMA1_PORT\":\"$PORT\",\"TMA1_DATA_DIR\":\"$DATA\"}"

static const char *const otel_endpoints[] = {
    "OTEL_EXPORTER_OTLP_ENDPOINT",
    "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT",
    "OTEL_EXPORTER_OTLP_METRICS_ENDPOINT",
    "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT",
    NULL,
};

static const struct agent_file claude_settings = {
    .place = {".claude/settings.json", "CLAUDE_CONFIG_DIR", "settings.json"},
};
static const struct agent_file claude_state = {
    .place = {".claude.json", "CLAUDE_CONFIG_DIR", ".claude.json"},
    .has_lock = true,
};

/* An event that a release does not know stops its start with a dialog. */
static const struct hook_event claude_events[] = {
    {"SessionStart", EVENT_ANSWERED, "1.0.62"},
    {"SessionEnd", 0, "1.0.85"},
    {"UserPromptSubmit", EVENT_ANSWERED, "1.0.54"},
    {"PreToolUse", EVENT_ANSWERED},
    {"PostToolUse", EVENT_ANSWERED},
    {"PostToolUseFailure", EVENT_ANSWERED, "2.0.56"}, /* unverified */
    {"PermissionRequest", 0, "2.0.45"},
    {"PermissionDenied", 0, "2.1.89"},
    {"SubagentStart", EVENT_ANSWERED, "2.0.43"},
    {"SubagentStop", 0, "1.0.41"},
    {"Notification"},
    {"Stop", EVENT_ANSWERED},
    {"StopFailure", 0, "2.1.78"},
    {"Interrupt", EVENT_EXTRA, "2.1.358"}, /* the earliest that it was seen in */
    {"PreCompact", EVENT_ANSWERED, "1.0.48"},
    {"PostCompact", 0, "2.1.76"},
    {"TaskCreated", 0, "2.1.84"},
    {"TaskCompleted", 0, "2.1.33"},
    {"TeammateIdle", 0, "2.1.33"},
    {"FileChanged", 0, "2.1.83"},
    {"CwdChanged", 0, "2.1.83"},
    {"InstructionsLoaded", 0, "2.1.69"},
    {"Elicitation", 0, "2.1.76"},
    {"ElicitationResult", 0, "2.1.76"},
    {"Setup", 0, "2.1.10"},
    {"ConfigChange", 0, "2.1.49"},
    {0},
};

static const struct setting claude_otlp[] = {
    {"env.CLAUDE_CODE_ENABLE_TELEMETRY", "\"1\""},
    {"env.OTEL_LOGS_EXPORTER", "\"otlp\""},
    {"env.OTEL_METRICS_EXPORTER", "\"otlp\""},
    {"env.OTEL_EXPORTER_OTLP_PROTOCOL", "\"http/protobuf\""},
    {"env.OTEL_EXPORTER_OTLP_ENDPOINT", "\"$URL/v1/otlp\""},
    {0},
};

static const struct adapter claude_code = {
    .name = "claude-code",
    .agent_source = "claude_code",
    .title = "Claude Code",
    .program = "claude",
    .folder = {".claude", "CLAUDE_CONFIG_DIR", ""},
    .hooks = {.file = &claude_settings,
              .events = claude_events,
              /* A hook on these replaces the agent's own handling of the worktree. */
              .unsafe_events = LIST("WorktreeCreate", "WorktreeRemove"),
              .script = "tma1-hook.sh",
              .arguments_since = "2.1.139",
              .switch_file = &claude_settings,
              .switch_path = "disableAllHooks",
              .switch_off = "true"},
    .mcp = {.file = &claude_state,
            .path = "mcpServers.tma1",
            .entry = "{\"type\":\"stdio\"," MCP_COMMAND ",\"env\":" MCP_ENV "}",
            .env_key = "env"},
    .otlp = {.file = &claude_settings,
             .settings = claude_otlp,
             .endpoint = "env.OTEL_EXPORTER_OTLP_ENDPOINT",
             .endpoint_variables = otel_endpoints,
             .claim_variables = LIST("OTEL_LOGS_EXPORTER", "OTEL_METRICS_EXPORTER",
                                     "OTEL_TRACES_EXPORTER", "OTEL_EXPORTER_OTLP_HEADERS"),
             .variables_path = "env"},
    .skills = {{".claude/skills", "CLAUDE_CONFIG_DIR", "skills"},
               LIST("tma1", "tma1-knowledge", "tma1-peer", "tma1-search", "tma1-setup")},
    .commands = {{".claude/commands", "CLAUDE_CONFIG_DIR", "commands"},
                 LIST("tma1-peer", "tma1-search")},
    .status_line = "statusLine",
    .instructions = LIST("CLAUDE.md", "AGENTS.md"),
};

static const struct agent_file codex_hooks = {
    .place = {".codex/hooks.json", "CODEX_HOME", "hooks.json"},
};
static const struct agent_file codex_config = {
    .place = {".codex/config.toml", "CODEX_HOME", "config.toml"},
    .syntax = SYNTAX_TOML,
};

/* Codex ignores an event that it does not know. */
static const struct hook_event codex_events[] = {
    {"SessionStart", EVENT_ANSWERED},
    {"UserPromptSubmit", EVENT_ANSWERED | EVENT_NO_MATCHER},
    {"PreToolUse", EVENT_ANSWERED},
    {"PostToolUse", EVENT_ANSWERED},
    {"Stop", EVENT_ANSWERED | EVENT_NO_MATCHER},
    {"SessionEnd", EVENT_EXTRA | EVENT_NO_MATCHER},
    {"PermissionRequest", EVENT_EXTRA | EVENT_NO_MATCHER},
    {"Interrupt", EVENT_EXTRA | EVENT_NO_MATCHER},
    {"PreCompact", EVENT_EXTRA | EVENT_NO_MATCHER | EVENT_ANSWERED},
    {"PostCompact", EVENT_EXTRA | EVENT_NO_MATCHER},
    {"SubagentStart", EVENT_EXTRA | EVENT_NO_MATCHER | EVENT_ANSWERED},
    {"SubagentStop", EVENT_EXTRA | EVENT_NO_MATCHER},
    {"PostModelRequest", EVENT_EXTRA | EVENT_NO_MATCHER},
    {0},
};

static const struct setting codex_otlp[] = {
    {"otel.exporter.otlp-http.endpoint", "\"$URL/v1/otlp/v1/logs\""},
    {"otel.exporter.otlp-http.protocol", "\"binary\""},
    {0},
};

static const struct adapter codex = {
    .name = "codex",
    .agent_source = "codex",
    .title = "Codex",
    .program = "codex",
    .folder = {".codex", "CODEX_HOME", ""},
    .hooks = {.file = &codex_hooks,
              .events = codex_events,
              .script = "tma1-hook-codex.sh",
              .trust_file = &codex_config,
              .switch_file = &codex_config,
              .switch_path = "features.hooks",
              .switch_off = "false"},
    .mcp = {.file = &codex_config,
            .path = "mcp_servers.tma1",
            .entry = "{" MCP_COMMAND ",\"env\":" MCP_ENV "}",
            .env_key = "env"},
    .otlp = {.file = &codex_config,
             .settings = codex_otlp,
             .endpoint = "otel.exporter.otlp-http.endpoint",
             .claims = LIST("otel.exporter"),
             .advice = "If Codex has been running, 'codex app-server daemon restart' makes its "
                       "background server take the new settings."},
    .skills = {{".agents/skills"}, LIST("tma1-knowledge", "tma1-peer", "tma1-search")},
    .instructions = LIST("AGENTS.md"),
};

static const struct agent_file copilot_servers = {
    .place = {".copilot/mcp-config.json", "COPILOT_HOME", "mcp-config.json"},
};

static const struct adapter copilot_cli = {
    .name = "copilot-cli",
    .agent_source = "copilot_cli",
    .title = "Copilot CLI",
    .program = "copilot",
    .folder = {".copilot", "COPILOT_HOME", ""},
    .mcp = {.file = &copilot_servers,
            .path = "mcpServers.tma1",
            .entry = "{\"type\":\"local\"," MCP_COMMAND ",\"env\":" MCP_ENV "}",
            .defaults = "{\"tools\":[\"*\"]}",
            .env_key = "env"},
    .otlp = {.endpoint_variables = otel_endpoints},
};

static const struct agent_file opencode_config = {
    .place = {".config/opencode/opencode.json", "XDG_CONFIG_HOME", "opencode/opencode.json"},
    .syntax = SYNTAX_JSON_WITH_COMMENTS,
    .other_ending = "c",
};

static const struct adapter opencode = {
    .name = "opencode",
    .agent_source = "opencode",
    .title = "OpenCode",
    .program = "opencode",
    .folder = {".config/opencode", "XDG_CONFIG_HOME", "opencode"},
    .mcp = {.file = &opencode_config,
            .path = "mcp.tma1",
            .entry = "{\"type\":\"local\",\"command\":[\"$PROGRAM\",\"mcp-serve\"],"
                     "\"environment\":" MCP_ENV "}",
            .env_key = "environment"},
    .otlp = {.file = &opencode_config,
             .settings = (const struct setting[]){{"experimental.openTelemetry", "true"}, {0}},
             .endpoint_variables = otel_endpoints},
};

static const struct agent_file gemini_settings = {
    .place = {".gemini/settings.json", "GEMINI_CLI_HOME", ".gemini/settings.json"},
    .syntax = SYNTAX_JSON_WITH_COMMENTS,
};

static const struct setting gemini_otlp[] = {
    {"telemetry.enabled", "true"},
    {"telemetry.target", "\"local\""},
    {"telemetry.otlpProtocol", "\"http\""},
    {"telemetry.otlpEndpoint", "\"$URL\""},
    {0},
};

static const struct adapter gemini_cli = {
    .name = "gemini-cli",
    .agent_source = "gemini_cli",
    .title = "Gemini CLI",
    .program = "gemini",
    .folder = {".gemini", "GEMINI_CLI_HOME", ".gemini"},
    .mcp = {.file = &gemini_settings,
            .path = "mcpServers.tma1",
            .entry = "{" MCP_COMMAND ",\"env\":" MCP_ENV "}",
            .env_key = "env"},
    .otlp = {.file = &gemini_settings,
             .settings = gemini_otlp,
             .endpoint = "telemetry.otlpEndpoint",
             .claims = LIST("telemetry.enabled", "telemetry.outfile"),
             .endpoint_variables =
                 LIST("GEMINI_TELEMETRY_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT"),
             .claim_variables = LIST("GEMINI_TELEMETRY_ENABLED")},
};

const struct adapter *const adapters[SETUP_ADAPTER_COUNT] = {
    &claude_code, &codex, &copilot_cli, &opencode, &gemini_cli,
};

size_t adapter_files(const struct adapter *adapter,
                     const struct agent_file *files[ADAPTER_MAX_FILES])
{
    const struct agent_file *used[] = {adapter->hooks.file, adapter->mcp.file, adapter->otlp.file};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(used); i++) {
        size_t seen = 0;
        while (seen < count && files[seen] != used[i])
            seen++;
        if (used[i] && seen == count)
            files[count++] = used[i];
    }
    return count;
}
