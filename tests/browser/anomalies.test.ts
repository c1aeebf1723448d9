/** The Anomalies page, on findings that the rules make from hooks. */
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { describe, it } from "node:test";
import { checkAccessibility, checkFits, startDashboard } from "./browser";
import { becomes, eventually } from "./eventually";
import { expand, figures, panel, rows } from "./panels";
import { post } from "./telemetry";

const COMPILER_ERROR = "Exit code 1\nsrc/cart.c:12:5: error: 'total' undeclared";
const TEST_FAILURE = "Exit code 1\n--- FAIL: TestTotal (0.01s)\nFAIL";

describe("the Anomalies page", () => {
  const { daemon, visit } = startDashboard(undefined, {
    TMA1_RULES: "repeated_failed_build=notify",
  });

  function hook(session: string, event: string, more: object = {}): Promise<string> {
    const cwd = `/home/dev/${session}`;
    const payload = { session_id: session, hook_event_name: event, cwd, ...more };
    return post(daemon, "/api/hooks", JSON.stringify(payload));
  }

  async function tool(session: string, name: string, input: object, error?: string): Promise<void> {
    const call = { tool_name: name, tool_input: input, tool_use_id: randomUUID() };
    await hook(session, "PreToolUse", call);
    await hook(session, error ? "PostToolUseFailure" : "PostToolUse", { ...call, error });
  }

  it("shows what is open, what each agent was told, and whether it listened", () =>
    visit("#anomalies", async (page) => {
      await panel(page, "Open now").getByText("Nothing is open").waitFor();

      const file = "/home/dev/build/src/cart.c";
      await tool("build", "Edit", { file_path: file, old_string: "a", new_string: "b" });
      await tool("build", "Bash", { command: "make" }, COMPILER_ERROR);
      await eventually(async () => {
        const told = await hook("build", "UserPromptSubmit", { prompt: "Go on." });
        assert.match(told, /build_broken_after_my_edit/);
      });
      await daemon.run("sync");
      await tool("build", "Read", { file_path: file });
      for (let run = 0; run < 3; run++) {
        await tool("test", "Bash", { command: "go test ./..." }, TEST_FAILURE);
      }
      await hook("build", "Stop", { stop_hook_active: true });
      await eventually(async () => {
        await hook("test", "Stop", { stop_hook_active: false });
        await daemon.run("sync");
        assert.match(await (await fetch(`${daemon.origin}/api/anomalies`)).text(), /"dashboard"/);
      });
      await page.reload();

      const found = async (title: string): Promise<string[]> =>
        (await rows(panel(page, title), "Severity", "Finding")).sort();
      const both = ["High | Stuck in a loop Agent not told", "Medium | An edit broke the build"];
      await becomes(() => found("Open now"), both);
      await becomes(() => found("History"), both);
      const budget = ["An edit broke the build | 1 | Within"];
      await becomes(() => rows(panel(page, "Budget"), "Finding", "Told", "Budget"), budget);
      await becomes(() => rows(panel(page, "Follow rate"), "Followed", "Rate"), ["1 | 100%"]);
      const history = panel(page, "History");
      await expand(history, "broke the build");
      const link = await history.getByRole("link", { name: file }).getAttribute("href");
      assert.equal(link, `#files/all?path=${file}`);
      await history.locator('a[href^="#sessions/sess-list/build/"]').waitFor();
      await history.getByText("go test").waitFor();
      await becomes(async () => (await figures(panel(page, "Last 24 hours"))).Medium, "1");
      await checkAccessibility(page);

      await page.setViewportSize({ width: 390, height: 800 });
      await checkFits(page);
      await page.getByRole("radio", { name: "Low" }).click();
      await history.getByText("No findings in this time").waitFor();

      await page.getByRole("radio", { name: "All" }).click();
      await page.evaluate(() => localStorage.setItem("tma1-locale", "es"));
      await page.reload();
      const open = panel(page, "Abiertos ahora");
      await open.getByText(`Tras 1 cambio en ${file}, "make" falló 1 vez`).waitFor();
      await open.getByText(/^"go test \S+" ha fallado 3 veces desde las \d\d:\d\d/).waitFor();
    }));
});
