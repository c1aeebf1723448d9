/** The Sessions page on sessions that the tests write: running, long and hostile ones. */
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync } from "node:fs";
import path from "node:path";
import { describe, it } from "node:test";
import type { Page } from "playwright-core";
import { checkAccessibility, startDashboard } from "./browser";
import { becomes } from "./eventually";
import { OPUS } from "./history";

const START = Date.parse("2026-01-05T09:00:00Z");
/** Enough calls for the session to be previewed first. */
const TURNS = 1010;
const HOSTILE = [
  "<img src='http://localhost:9/a.png' onerror='document.title=1'>",
  "![picture](http://localhost:9/b.png) [run](javascript:alert(1)) **bold**",
  "| a | b |\n|---|---|\n| `<i>` | 2 |",
].join("\n\n");

function writeTurns(home: string, sessionId: string, turns: readonly [string, string][]): void {
  const lines = turns.flat().map((text, index) => {
    const role = index % 2 ? "assistant" : "user";
    const call = index % 2 && { id: randomUUID(), model: OPUS, usage: { output_tokens: 1000 } };
    const message = { role, content: [{ type: "text", text }], ...call };
    const timestamp = new Date(START + 1000 * index).toISOString();
    return `${JSON.stringify({ type: role, sessionId, uuid: randomUUID(), timestamp, message })}\n`;
  });
  const folder = path.join(home, ".claude/projects/-home-dev-shop");
  mkdirSync(folder, { recursive: true });
  appendFileSync(path.join(folder, `${sessionId}.jsonl`), lines.join(""));
}

describe("sessions as they happen", () => {
  const { daemon, visit } = startDashboard((home) => {
    const turns = Array.from({ length: TURNS }, (_, n): [string, string] => [
      `Ask ${n}`,
      `Say ${n}`,
    ]);
    writeTurns(home, "long", turns);
    writeTurns(home, "hostile", [["<b>Show</b> it", HOSTILE]]);
  });

  function hook(session_id: string, hook_event_name: string, members: object): Promise<void> {
    return daemon.hook({ session_id, hook_event_name, cwd: daemon.home, ...members });
  }

  function isInView(page: Page, words: string): Promise<boolean> {
    return page.locator(".sessions-steps").evaluate((view, wanted) => {
      const row = [...view.querySelectorAll("p")].find(({ textContent }) => textContent === wanted);
      const [outer, inner] = [view.getBoundingClientRect(), row?.getBoundingClientRect()];
      return inner !== undefined && inner.top >= outer.top && inner.bottom <= outer.bottom;
    }, words);
  }

  it("opens a long session at its newest or at a moment, drawing only what is near", () =>
    visit("#sessions/sess-list/long/all", async (page) => {
      await page.getByRole("heading", { name: `Turn ${TURNS}` }).waitFor();
      await becomes(() => isInView(page, `Say ${TURNS - 1}`), true);
      assert.ok((await page.locator(".sessions-row").count()) < TURNS / 4);
      await page.getByRole("button", { name: "Go to the start" }).click();
      await becomes(() => isInView(page, "Ask 0"), true);
      await page.goto(`${page.url()}?at=${START + 2000 * 170}`);
      await becomes(() => isInView(page, "Ask 170"), true);
      await page.keyboard.press("j");
      await becomes(() => page.locator(".sessions-row[aria-current] p").innerText(), "Ask 171");
    }));

  it("renders Markdown, but no HTML, image or script", () =>
    visit("#sessions/sess-list/hostile/all", async (page) => {
      const steps = page.locator(".sessions-steps");
      await becomes(
        () => steps.locator(".sessions-markdown :is(strong, code)").allInnerTexts(),
        ["bold", "<i>"],
      );
      assert.equal(await steps.locator("img, b, i").count(), 0);
      assert.deepEqual(await steps.getByRole("link").allInnerTexts(), ["picture"]);
      assert.match(await steps.innerText(), /<b>Show<\/b> it\s+<img src=/);
    }));

  it("follows a running session: steps, what was injected, findings and the canvas", async () => {
    const session = randomUUID();
    const run = (id: string): object => ({
      tool_name: "Bash",
      tool_use_id: id,
      tool_input: { command: "npm test" },
    });
    await hook(session, "UserPromptSubmit", { prompt: "Make the tests pass." });
    await daemon.run("sync");

    // Events are not repeated, so none is sent until the page listens.
    let listening: Promise<unknown> | undefined;
    const prepare = (page: Page): Promise<void> => {
      listening = page.waitForResponse(/api\/hooks\/stream/);
      return Promise.resolve();
    };
    await visit(
      `#sessions/sess-list/${session}/all`,
      async (page) => {
        await listening;
        await page.getByRole("region", { name: "Transcript" }).waitFor();
        for (const id of ["first", "second", "third"]) {
          await hook(session, "PreToolUse", run(id));
          await hook(session, "PostToolUseFailure", {
            ...run(id),
            error: "Exit code 1\nFAIL cart",
          });
        }
        await hook(session, "Stop", {});
        await hook(session, "UserPromptSubmit", { prompt: "Try something else." });
        await page.getByRole("heading", { name: "Turn 2" }).waitFor();
        await page
          .getByRole("button", { name: /^tma1 injected/ })
          .first()
          .waitFor();
        await page.getByRole("region", { name: "Anomalies" }).getByText("npm").first().waitFor();

        await page
          .getByRole("region", { name: "Session", exact: true })
          .getByText("Live", { exact: true })
          .click();
        await page.locator(".sessions-stage:focus").waitFor();
        await hook(session, "PreToolUse", {
          ...run("fourth"),
          agent_id: "a1",
          agent_type: "Tester",
        });
        await page.getByRole("button", { name: /Calling a tool/ }).waitFor();
        const running = page.locator('.sessions-tool[data-running="true"] bdi');
        await becomes(() => running.allInnerTexts(), ["npm test"]);
        await checkAccessibility(page);
      },
      { prepare },
    );
  });
});
