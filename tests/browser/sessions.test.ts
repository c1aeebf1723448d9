/** The Sessions page on the recordings. The figures are those that their model server counted. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";
import type { Page } from "playwright-core";
import { checkAccessibility, checkFits, recordedDashboard } from "./browser";
import { becomes } from "./eventually";

const FIX = "11202396-eb55-4836-8fdf-802f664cef01";
const AUDIT = "d9c704d6-12d8-4d72-acdb-ed5b87cd9982";
const CODEX_FIX = "01a2acad-ecff-76c2-962a-7c7fc170a4ee";
const FIX_TITLE = "The cart total is wrong. Fix it and make the test pass.";

const open = (id: string, options = ""): string => `#sessions/sess-list/${id}/all${options}`;

/** Waits until the elements' texts, with white space evened out, are these. */
async function reads(page: Page, selector: string, expected: string[]): Promise<void> {
  const read = async (): Promise<string[]> =>
    (await page.locator(selector).allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());
  await becomes(read, expected);
}

describe("the Sessions page", () => {
  const { daemon, visit } = recordedDashboard();

  it("lists sessions by title, and says in one click why one was expensive", () =>
    visit("#sessions/all?agent=claude_code", async (page) => {
      await page.getByRole("searchbox").fill("cart total");
      await reads(page, ".sessions-table tbody .title bdi", [FIX_TITLE, FIX_TITLE]);
      await reads(page, ".sessions-table td:last-child", ["$0.19", "$0.05"]);
      await reads(page, ".stat-value >> nth=2", ["11"]);
      await checkAccessibility(page);

      await page.getByRole("link", { name: `Ended ${FIX_TITLE}` }).press("Enter");
      await reads(page, ".sessions-figures > :not(:nth-child(2))", [
        "Cost $0.19",
        "Calls 11",
        "Tools 103 failed",
        "Tokens in 220K",
        "Tokens out 3.36K",
        "Cache hit 91.9%",
      ]);
      // 2,908 output tokens at $20 a million and 448 at $10.
      await reads(page, '[aria-label="Why it cost this much"] li:has-text("Output")', [
        "Output 32.7% $0.06",
      ]);
      await reads(page, ".sessions-files tbody tr >> nth=0", ["cart.js 1 2"]);
      await page.getByRole("button", { name: "2. Add a changelog entry." }).click();
      await reads(page, ".sessions-row[aria-current] .sessions-prose", ["Add a changelog entry."]);

      await page.keyboard.press("Escape");
      await reads(page, ".sessions-table a:focus bdi", [FIX_TITLE]);
    }));

  it("shows failures, diffs and filters, and exports what tma1 show prints", () =>
    visit(open(FIX), async (page) => {
      const failure = "FAIL cart.test.js: expected 13, got 8";
      await reads(page, ".sessions-error", [failure, failure, failure]);
      await page
        .getByRole("button", { name: /^Edit cart\.js \+1 -1/ })
        .first()
        .click();
      await becomes(() => page.locator('[data-line="added"], [data-line="removed"]').count(), 2);
      await page.keyboard.press("e");
      await reads(page, ".sessions-row[aria-current] .sessions-error", [failure]);
      await checkAccessibility(page);

      await page.getByRole("button", { name: "Reads 2" }).click();
      await reads(page, ".sessions-line bdi", ["cart.js", "cart.test.js"]);
      await page.getByRole("button", { name: "Reads 2" }).click();
      await page.keyboard.press("/");
      await page.keyboard.type("exit code 1");
      await reads(page, ".sessions-line bdi", ["sh test.sh", "sh test.sh", "sh test.sh"]);

      await page.getByRole("slider").press("End");
      await page.getByRole("slider").press("Enter");
      await reads(page, ".sessions-row[aria-current]:last-child", ["Added."]);

      await page.getByText("Resume", { exact: true }).click();
      await reads(page, ".sessions-menu code", [`cd /home/dev/shop && claude --resume ${FIX}`]);
      await page.getByText("Export", { exact: true }).click();
      const download = page.waitForEvent("download");
      await page.getByRole("link", { name: "Markdown" }).click();
      const saved = readFileSync(await (await download).path(), "utf8");
      assert.equal(saved, await daemon.run("show", FIX, "--markdown", "--full"));
    }));

  it("nests subagents, in the transcript and in the waterfall", () =>
    visit(open(AUDIT), async (page) => {
      await reads(page, '[aria-label="Subagents"] button', [
        "Main agent",
        "↳ Check prices",
        "↳ Count rows",
      ]);
      await page.getByRole("link", { name: "Waterfall" }).click();
      await becomes(() => page.locator('.sessions-track [data-tone="model"]').count(), 8);
      await page.getByRole("button", { name: /^Bash cat prices\.old\.csv/ }).click();
      await page.getByText("No such file or directory").waitFor();
      await checkAccessibility(page);
      await page.getByRole("button", { name: "Show in the transcript" }).click();
      await reads(page, '[data-nested="true"][aria-current] .sessions-request', [
        "$ cat prices.old.csv",
      ]);

      await page.getByRole("link", { name: "Turns and calls" }).click();
      await becomes(() => page.locator('[aria-label="Model calls"] tbody tr').count(), 8);
    }));

  it("opens a search hit at its moment, inside a folded repeat", () =>
    visit("#sessions/sess-search/all?agent=codex&q=got+83", async (page) => {
      await page
        .getByRole("link", { name: /^exec_command/ })
        .first()
        .click();
      await reads(page, ".sessions-row[aria-current] .sessions-output", [
        "FAIL total: want 750, got 83",
      ]);
      await reads(page, '.sessions-line b:has-text("exec_command ×")', ["exec_command ×2"]);
      assert.match(page.url(), new RegExp(CODEX_FIX));
    }));

  it("replays a session on the canvas", () =>
    visit(open(AUDIT), async (page) => {
      await page.getByRole("button", { name: "Replay" }).click();
      await page.getByRole("dialog").locator(".sessions-stage:focus").waitFor();
      await page.keyboard.press("5");
      await page.getByRole("radio", { name: "10×", checked: true }).waitFor();
      await reads(page, '.sessions-agent[data-state="complete"] b', [
        "Main agent",
        "Check prices",
        "Count rows",
      ]);
      await reads(page, ".sessions-gauges strong", ["$0.16"]);
      await page.getByRole("button", { name: /^Check prices/ }).click();
      await reads(page, ".sessions-selected p", ["Complete · 2 tool calls · 1 failed"]);

      await page.getByRole("dialog").getByRole("slider").press("Home");
      await page.keyboard.press(" ");
      await page.keyboard.press("Escape");
      await page.getByRole("dialog").waitFor({ state: "detached" });
      await page.getByRole("heading", { name: "Audit the price list." }).waitFor();
    }));

  it("fits a phone in Spanish, and never calls an unknown cost zero", () =>
    visit(
      "#sessions/all?q=what+does+the+cart",
      async (page) => {
        await reads(page, ".sessions-table td:last-child", ["desconocido"]);
        await checkFits(page);
        await page.getByRole("link", { name: /What does the cart do/ }).click();
        await reads(page, ".sessions-figures > div >> nth=0", ["Coste desconocido"]);
        await checkFits(page);
      },
      { locale: "es", viewport: { width: 390, height: 800 } },
    ));
});
