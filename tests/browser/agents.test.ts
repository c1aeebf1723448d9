/** The agent views, on the recordings and on the made-up telemetry of tests/fixtures/panels. */
import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import path from "node:path";
import { before, describe, it } from "node:test";
import type { Page } from "playwright-core";
import { checkAccessibility, checkFits, recordedDashboard, startDashboard } from "./browser";
import { FIXTURES } from "./daemon";
import { becomes, eventually } from "./eventually";
import { amounts, expand, figures, go, panel, rows } from "./panels";
import { choose } from "./screen";
import { sendMadeUp, sendRecorded } from "./telemetry";

const DAY = "2026-11-20..2026-11-20";
const PHONE = { width: 390, height: 800 };
const TABS = {
  "claude-code": ["cc-overview", "cc-tools", "cc-cost", "cc-anomalies", "cc-traces"],
  codex: ["cdx-overview", "cdx-tools", "cdx-cost", "cdx-anomalies"],
  "copilot-cli": ["gcp-overview", "gcp-tools", "gcp-cost"],
  openclaw: ["oc-overview", "oc-sessions", "oc-traces", "oc-cost", "oc-security", "oc-search"],
  traces: ["overview", "traces", "cost", "security", "search"],
  "agents/gemini_cli": ["overview", "cost"],
};

interface Call {
  status: number;
  tools: { name: string }[];
  agent_reported: { cost_usd_micros: number };
}

const truth = readFileSync(path.join(FIXTURES, "claude-code/expected.json"), "utf8");
const CALLS = (JSON.parse(truth) as { calls: Call[] }).calls;
const ANSWERED = CALLS.filter(({ status }) => status === 200);
const COSTS = ANSWERED.map((call) => call.agent_reported.cost_usd_micros / 1e6);

async function keyFigures(page: Page, ...labels: string[]): Promise<(string | undefined)[]> {
  const shown = await figures(panel(page, "Key figures"));
  return labels.map((label) => shown[label]);
}

describe("the agent views", () => {
  const { daemon, visit } = startDashboard((home) => {
    for (const agent of ["claude-code", "codex", "copilot-cli", "gemini-cli"]) {
      cpSync(path.join(FIXTURES, agent, "home"), home, { recursive: true });
    }
  });
  before(async () => {
    await sendRecorded(daemon, "claude-code");
    await sendMadeUp(daemon);
    await daemon.run("sync");
  });

  it("show what Claude Code spent and ran, and lead to the session", () =>
    visit("#claude-code/cc-cost/all", async (page) => {
      const total = COSTS.reduce((sum, cost) => sum + cost);
      const expected = [`$${total.toFixed(2)}`, String(ANSWERED.length)];
      await becomes(() => keyFigures(page, "Cost", "Requests"), expected);
      const dearest = [...COSTS].sort((a, b) => b - a).slice(0, 10);
      const listed = panel(page, "Most expensive requests");
      await becomes(
        () => rows(listed, "Cost"),
        dearest.map((cost) => `$${cost.toFixed(4)}`),
      );
      const link = await listed.getByRole("link").first().getAttribute("href");
      assert.match(link ?? "", /^#sessions\/sess-list\/[0-9a-f-]{36}\/all\?at=\d+$/);
      const all = await page.getByRole("link", { name: "All sessions" }).getAttribute("href");
      assert.equal(all, "#sessions/all?agent=claude_code");

      await page.getByRole("link", { name: "Tools", exact: true }).click();
      const tools = ANSWERED.flatMap((call) => call.tools);
      const shell = tools.filter(({ name }) => name === "Bash").length;
      await eventually(async () => {
        const [first] = await rows(panel(page, "By tool"), "Tool", "Category", "Tool calls");
        assert.equal(first, `Bash | Shell | ${shell}`);
      });
      assert.equal(new URL(page.url()).hash, "#claude-code/cc-tools/all");
    }));

  it("open every specified address at the width of a phone, and no panel fails", () =>
    visit(
      "#agents",
      async (page) => {
        for (const [view, tabs] of Object.entries(TABS)) {
          for (const tab of tabs) {
            const hash = `#${view}/${tab}/all`;
            await go(page, hash);
            await page.waitForFunction(
              (href) =>
                document.querySelector(`.tabs [aria-current][href="${href}"]`) &&
                !document.querySelector('[aria-busy="true"]'),
              hash,
            );
            assert.deepEqual(await page.locator("main [role=alert]").allTextContents(), [], hash);
            await checkFits(page);
          }
        }
      },
      { viewport: PHONE },
    ));

  it("open a trace's waterfall, conversation and logs, all as text", () =>
    visit("#traces/traces/all", async (page) => {
      const traces = panel(page, "Traces");
      await becomes(
        () => rows(traces, "Trace", "Status", "Finish reason", "Cost"),
        [
          "cccccccc | Error | – | $0.0000",
          "bbbbbbbb | OK | length | $0.0012",
          "aaaaaaaa | Error | stop | $0.1308",
        ],
      );
      await traces.getByRole("searchbox").fill("aa");
      await becomes(() => rows(traces, "Trace"), ["aaaaaaaa"]);
      await expand(traces, "invoke_agent");
      const durations = ["12s", "1s", "500ms", "2s", "1.5s", "250ms", "4s"];
      await becomes(() => traces.locator(".agents-waterfall .amount").allTextContents(), durations);
      const bar = traces.locator(".agents-track > span").last();
      assert.match((await bar.getAttribute("style")) ?? "", /left: 50%; width: 33.3/);
      await traces.getByRole("button", { name: "web_fetch" }).press("Enter");
      await traces.getByText("<b>timed out</b>").waitFor();
      await checkAccessibility(page);

      await traces.getByRole("radio", { name: "Conversation" }).click();
      await becomes(
        () => traces.locator(".agents-lines p").allTextContents(),
        [
          "You answer for a shop.",
          "Where is my parcel? <img src=x onerror=alert(1)>",
          "The parcel left on Monday.",
        ],
      );
      await traces.getByRole("radio", { name: "Raw logs" }).click();
      await traces.getByText("Parcels looked up: 1").waitFor();
      assert.equal(await traces.locator("img, b").count(), 0);
    }));

  it("list the top requests of a bar, by keyboard, and open one's trace", () =>
    visit(`#traces/overview/${DAY}`, async (page) => {
      const tokens = ["Input", "67K", "Cache read", "0", "Cache write", "0", "Output", "1.6K"];
      await becomes(() => amounts(panel(page, "Tokens")), tokens);
      await panel(page, "Cost").getByRole("application").focus();
      await page.keyboard.press("Home");
      await panel(page, "Cost").getByText("Nov 20, 00:00").waitFor();
      await page.keyboard.press("Enter");
      const top = page.getByRole("dialog", { name: "Nov 20, 12:00 to Nov 20, 12:05" });
      await becomes(() => rows(top, "Cost"), ["$0.1224", "$0.0056", "$0.0028"]);
      await top.getByRole("link").first().click();
      const trace = page.getByRole("dialog", { name: `Trace ${"a".repeat(32)}` });
      await trace.getByText("execute_tool bash").waitFor();
      await page.keyboard.press("Escape");
      await becomes(() => page.getByRole("dialog").count(), 0);
    }));

  it("show OpenClaw's gateway, and explore its metrics without their ids", () =>
    visit("#openclaw/all", async (page) => {
      await becomes(
        () => amounts(panel(page, "Message outcomes")),
        ["completed", "7", "error", "1"],
      );
      await choose(page, "Metric", "openclaw_session_state_total");
      await choose(page, "Split by", "openclaw_state");
      const explorer = panel(page, "Metrics explorer");
      await becomes(() => amounts(explorer), ["processing", "9", "idle", "8"]);
      await checkAccessibility(page);

      await go(page, "#openclaw/oc-sessions/all?q=telegram");
      const sessions = panel(page, "Sessions");
      const cells = ["Session key", "Messages", "Tokens", "Cost"];
      await becomes(() => rows(sessions, ...cells), ["agent:main:ana | 2 | 23,600 | $0.05"]);
      await expand(sessions, "agent:main:ana");
      await becomes(() => rows(panel(page, "Spans"), "Duration"), ["2s", "4s", "3s", "5s"]);

      await go(page, "#claude-code/all");
      const labels = page.getByRole("combobox", { name: "Split by" }).locator("option");
      await labels.getByText("canonical_model").waitFor({ state: "attached" });
      assert.deepEqual(
        (await labels.allTextContents()).filter((name) => name.endsWith("_id")),
        [],
      );
    }));

  it("speak Chinese and Spanish, in the light theme too", async () => {
    const alerts = {
      zh: ["可能的提示词注入", "越狱"],
      es: ["Posibles inyecciones de prompt", "Jailbreak"],
    };
    await visit("#traces/security/all", async (page) => {
      for (const [language, [title = "", alert = ""]] of Object.entries(alerts)) {
        await page.evaluate((code) => {
          localStorage.setItem("tma1-locale", code);
          localStorage.setItem("tma1-theme", "light");
        }, language);
        await page.reload();
        await panel(page, title).getByText(alert).waitFor();
      }
      await checkAccessibility(page);
    });
  });
});

describe("the agent views without telemetry", () => {
  const { visit } = recordedDashboard();

  it("offer only what has data, and empty or fail one panel at a time", () =>
    visit(
      "#agents/all?agent=claude_code",
      async (page) => {
        const agents = page.getByRole("navigation", { name: "Agents" }).getByRole("link");
        await becomes(() => agents.allTextContents(), ["Claude Code", "Codex"]);
        const tabs = page.locator(".tabs a");
        await becomes(() => tabs.allTextContents(), ["Overview", "Tools", "Cost", "Anomalies"]);
        await panel(page, "Metrics explorer").getByRole("link", { name: "Set it up" }).waitFor();

        const failure = { status: 502, json: { error: "the query failed" } };
        await page.route("**/api/panels/tools/distribution?*", (route) => route.fulfill(failure));
        await agents.last().click();
        await panel(page, "Most used tools").getByText("the query failed").waitFor();
        await panel(page, "Spans by name").getByRole("link", { name: "Set it up" }).waitFor();
        await panel(page, "Cost").getByRole("application").waitFor();

        await go(page, "#openclaw/all");
        await page.getByText("Nothing from OpenClaw yet").waitFor();
      },
      { requestsFail: true },
    ));
});
