/** Each agent's view: its key figures, and the list of panels in each tab. */
import { agentLabel } from "../text/labels";
import { explorer } from "./explorer/Explorer";
import type { Figure } from "./figures";
import type { ViewPanel } from "./Frame";
import * as measure from "./measures";
import * as calls from "./panels/calls";
import * as genai from "./panels/genai";
import { health } from "./panels/health";
import * as openclaw from "./panels/openclaw";
import * as telemetry from "./panels/telemetry";
import * as tools from "./panels/tools";
import { text } from "./text";
import { Activity } from "./trends";

export interface Tab {
  /** Its name in the address. */
  id: string;
  label: string;
  panels: readonly ViewPanel[];
  /** It is offered only once the agent has sent a span. */
  needsSpans?: boolean;
}

export interface View {
  agent: string;
  label: string;
  /** Its page in the address. A view without one is a tab of the page `agents`. */
  page?: string;
  figures: readonly Figure[];
  tabs: readonly [Tab, ...Tab[]];
}

function tab(prefix: string, name: keyof typeof text.tabs, panels: readonly ViewPanel[]): Tab {
  return { id: prefix + name, label: text.tabs[name], panels };
}

const { cost, tokens, requests, latency, Tokens, Spending, Latency, ErrorRate } = calls;
const { CostByModel, CacheByModel, Dearest, Models, BurnRate } = calls;
const TOOLS = [tools.ToolTotals, tools.ByTool, tools.ToolTrend, tools.ToolFailures];
const ANOMALIES = [calls.ApiErrors, calls.Outliers, tools.SlowTools];

const claudeCode: View = {
  agent: "claude_code",
  label: "Claude Code",
  page: "claude-code",
  figures: [cost, tokens, requests, latency, calls.sessions],
  tabs: [
    tab("cc-", "overview", [
      Tokens,
      Spending,
      Latency,
      ErrorRate,
      Activity,
      CostByModel,
      tools.ToolDistribution,
      explorer({
        prefix: "claude_code_",
        first: "claude_code_token_usage_tokens_total",
        cumulative: false,
      }),
    ]),
    tab("cc-", "tools", TOOLS),
    tab("cc-", "cost", [
      BurnRate,
      CostByModel,
      calls.cacheByModel(measure.CACHE_REUSE, text.notes.cacheReuse),
      Dearest,
      Models,
    ]),
    tab("cc-", "anomalies", ANOMALIES),
    {
      ...tab("cc-", "traces", [
        telemetry.Speed,
        calls.FirstToken,
        Latency,
        calls.CacheHit,
        calls.Throughput,
        telemetry.Traces,
      ]),
      needsSpans: true,
    },
  ],
};

const codex: View = {
  agent: "codex",
  label: "Codex",
  page: "codex",
  figures: [
    cost,
    tokens,
    calls.compact(measure.REASONING),
    requests,
    { ...latency, query: { name: "spans/sampling" } },
    calls.firstToken,
  ],
  tabs: [
    tab("cdx-", "overview", [
      Tokens,
      Spending,
      calls.latencyTrend("spans/sampling_trend"),
      telemetry.TurnStartUp,
      Activity,
      tools.ToolDistribution,
      telemetry.SpanDistribution,
      explorer({ prefix: "codex_", first: "codex_tool_call_total", cumulative: false }),
    ]),
    tab("cdx-", "tools", TOOLS),
    tab("cdx-", "cost", [BurnRate, CostByModel, CacheByModel, Dearest, Models]),
    tab("cdx-", "anomalies", ANOMALIES),
  ],
};

const copilotCli: View = {
  agent: "copilot_cli",
  label: "Copilot CLI",
  page: "copilot-cli",
  figures: [
    cost,
    { ...calls.compact(measure.OUTPUT), label: text.measures.outputTokens },
    tools.toolCalls,
    calls.sessions,
    calls.sessionLength,
  ],
  tabs: [
    tab("gcp-", "overview", [Tokens, Spending, Activity, CostByModel, tools.ToolDistribution]),
    tab("gcp-", "tools", [
      tools.ToolTotals,
      tools.toolTable(measure.TOOL_FAILURE),
      tools.ToolTrend,
      tools.ToolFailures,
    ]),
    tab("gcp-", "cost", [CostByModel, CacheByModel, Models, Dearest]),
  ],
};

const openClaw: View = {
  agent: "openclaw",
  label: "OpenClaw",
  page: "openclaw",
  figures: [cost, tokens, requests, latency, health(10_000, 30_000)],
  tabs: [
    tab("oc-", "overview", [
      Tokens,
      Spending,
      Latency,
      calls.SuccessRate,
      calls.CacheHit,
      tools.ToolDistribution,
      Activity,
      ...openclaw.GATEWAY,
      explorer({
        prefix: "openclaw_",
        first: "openclaw_message_processed_total",
        cumulative: true,
      }),
    ]),
    tab("oc-", "sessions", [openclaw.Sessions]),
    tab("oc-", "tools", TOOLS),
    tab("oc-", "traces", [openclaw.Spans]),
    tab("oc-", "cost", [
      CostByModel,
      openclaw.CostByChannel,
      CacheByModel,
      calls.CacheSavings,
      Dearest,
      Models,
    ]),
    tab("oc-", "security", openclaw.SECURITY),
    tab("oc-", "search", [openclaw.Search]),
  ],
};

const OWN_METRICS = ["claude_code_", "codex_", "github_copilot_", "openclaw_", "gemini_cli_"];

const otelGenAi: View = {
  agent: "otel",
  label: "OTel GenAI",
  page: "traces",
  figures: [cost, tokens, requests, latency, health(2_000, 5_000)],
  tabs: [
    tab("", "overview", [
      genai.Tokens,
      genai.Spending,
      Latency,
      ErrorRate,
      Activity,
      CostByModel,
      tools.toolDistribution({ name: "genai/tools" }),
      explorer({
        prefix: "",
        except: OWN_METRICS,
        first: "gen_ai_client_token_usage_sum",
        cumulative: true,
      }),
    ]),
    tab("", "traces", [telemetry.Traces]),
    tab("", "cost", [
      CostByModel,
      genai.FinishReasons,
      genai.Dearest,
      genai.TraceCosts,
      genai.Growth,
      Models,
    ]),
    tab("", "security", genai.SECURITY),
    tab("", "search", genai.SEARCH),
  ],
};

export const VIEWS = [claudeCode, codex, copilotCli, openClaw, otelGenAi];

const GENERAL: Pick<View, "figures" | "tabs"> = {
  figures: [cost, tokens, requests, tools.toolCalls, calls.sessions],
  tabs: [
    tab("", "overview", [Tokens, Spending, Activity, CostByModel, tools.ToolDistribution]),
    tab("", "tools", TOOLS),
    tab("", "cost", [BurnRate, CostByModel, CacheByModel, Dearest, Models]),
    tab("", "anomalies", ANOMALIES),
    { ...tab("", "traces", [Latency, ErrorRate, telemetry.Traces]), needsSpans: true },
  ],
};

export function viewOf(agent: string): View {
  const own = VIEWS.find((view) => view.agent === agent);
  return own ?? { ...GENERAL, agent, label: agentLabel(agent) };
}
