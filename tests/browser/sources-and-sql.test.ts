/** The Sources and SQL pages, on the recordings. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, it } from "node:test";
import type { Page } from "playwright-core";
import { checkAccessibility, checkFits, recordedDashboard } from "./browser";
import { FIXTURES } from "./daemon";
import { becomes, eventually } from "./eventually";
import { amounts, expand, panel, rows } from "./panels";
import { choose, press } from "./screen";

const PHONE = { width: 390, height: 800 };

describe("the Sources page", () => {
  const { daemon, visit } = recordedDashboard();

  it("says what is read, what is not connected, and how to connect it", () =>
    visit("#sources", async (page) => {
      const agents = panel(page, "Agents on this machine");
      await eventually(async () => {
        const found = await rows(agents, "Agent", "Hooks");
        assert.deepEqual(found.slice(0, 2), ["Claude Code | Not set up", "Codex | Not set up"]);
      });
      await panel(page, "To do").getByText("tma1 install --adapter codex").waitFor();
      await expand(agents, "Codex");
      await agents.getByText(".codex/sessions").waitFor();

      const snippet = panel(page, "Switch on OpenTelemetry export").locator("pre");
      const settings = JSON.parse(await snippet.innerText()) as { env: Record<string, string> };
      assert.equal(settings.env.OTEL_EXPORTER_OTLP_ENDPOINT, `${daemon.origin}/v1/otlp`);
      await choose(page, "Sender", "Codex");
      await snippet.getByText(`endpoint = "${daemon.origin}/v1/otlp/v1/logs"`).waitFor();
      await checkAccessibility(page);
      await page.setViewportSize(PHONE);
      await checkFits(page);
    }));
});

describe("the SQL page", () => {
  const { visit } = recordedDashboard();

  async function run(page: Page, sql: string): Promise<void> {
    const editor = page.getByRole("textbox", { name: "Statement" });
    await editor.fill(sql);
    await editor.press("Control+Enter");
  }

  it("runs a statement, draws it, and explains one that is refused", () =>
    visit(
      "#sql/all?q=SELECT+1",
      async (page) => {
        const result = panel(page, "Result");
        await result.getByText("Run a statement to see its rows here").waitFor();
        assert.equal(
          await page.getByRole("textbox", { name: "Statement" }).inputValue(),
          "SELECT 1",
        );

        const truth = readFileSync(path.join(FIXTURES, "codex/expected.json"), "utf8");
        const { in_rollouts } = JSON.parse(truth) as {
          in_rollouts: Record<string, { calls: number }>;
        };
        const calls = Object.entries(in_rollouts).map(
          ([model, used]) => `${model} | ${used.calls}`,
        );
        await run(
          page,
          `SELECT model, sum(calls) AS n FROM tma1_llm_calls
           WHERE agent_source = 'codex' AND calls > 0 GROUP BY model ORDER BY model`,
        );
        await becomes(() => rows(result, "model", "n"), calls.sort());
        await checkAccessibility(page);

        await run(page, "SELECT '<b>x</b>' AS t, 9007199254740993 AS big, NULL AS no");
        await becomes(() => rows(result, "t", "big", "no"), ["<b>x</b> | 9007199254740993 | NULL"]);
        await result.getByRole("radio", { name: "Bars" }).click();
        await becomes(() => amounts(result), ["big"]);

        await run(page, "DELETE FROM tma1_sessions");
        await page.getByRole("alert").getByText("The statement did not run").waitFor();
        assert.equal(await result.count(), 0);
      },
      { requestsFail: true },
    ));

  it("lists tables and their columns, and runs each example", () =>
    visit(
      "#sql",
      async (page) => {
        const result = panel(page, "Result");
        const examples = {
          "Cost by model": "model",
          "Costliest sessions": "title",
          "Failing commands": "command",
        };
        for (const [example, column] of Object.entries(examples)) {
          await press(page, example);
          await result.getByRole("button", { name: column, exact: true }).waitFor();
        }
        await press(page, "Show rows of tma1_sessions");
        await eventually(async () =>
          assert.match((await rows(result, "ts"))[0] ?? "", /^\d{4}-.*Z$/),
        );
        await checkFits(page);

        const editor = page.getByRole("textbox", { name: "Statement" });
        await editor.fill("SELECT ");
        await press(page, "tma1_sessions");
        await panel(page, "Tables").getByRole("button", { name: "last_activity" }).click();
        await becomes(() => editor.inputValue(), 'SELECT "last_activity"');
      },
      { viewport: PHONE },
    ));
});
