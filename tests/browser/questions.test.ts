/** A working day's questions, each within two clicks of the home page, on the recordings. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { before, describe, it } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { Locator, Page } from "playwright-core";
import { checkAccessibility, checkFits, copyRecordings, startDashboard } from "./browser";
import { FIXTURES, PROGRAM } from "./daemon";
import { becomes } from "./eventually";
import { columns, kinds, region, total } from "./screen";

const FIX = "11202396-eb55-4836-8fdf-802f664cef01";
const FIX_TITLE = "The cart total is wrong. Fix it and make the test pass.";
/** The only session of its project. */
const TIDY = "e0007013-acb8-4ee2-9163-5bffe9dadcac";
const TIDY_PROJECT = "my_shop.v2 café";
const A_WEEK_AFTER_THE_RECORDINGS = "2027-01-01T12:00:00Z";

interface RecordedCall {
  session_id: string;
  agent_reported?: { cost_usd_micros?: number };
}

/** What Claude Code itself reported, in telemetry that this daemon is not given. */
function reportedCost(session: string): number {
  const truth = readFileSync(path.join(FIXTURES, "claude-code/expected.json"), "utf8");
  const { calls } = JSON.parse(truth) as { calls: RecordedCall[] };
  const own = calls.filter(({ session_id }) => session_id === session);
  return own.reduce((sum, call) => sum + (call.agent_reported?.cost_usd_micros ?? 0), 0) / 1e6;
}

const TIDY_DOLLARS = `$${reportedCost(TIDY).toFixed(2)}`;

function tab(page: Page, name: string): Locator {
  return page.getByRole("navigation", { name: "Pages" }).getByRole("link", { name });
}

describe("the five questions", () => {
  const { daemon, visit } = startDashboard(copyRecordings);

  before(async () => {
    const tool = { tool_name: "Bash", tool_input: { command: "git push" } };
    await daemon.hook({ session_id: TIDY, hook_event_name: "PermissionRequest", ...tool });
    await daemon.run("sync");
  });

  it("are each answered within two clicks", () =>
    visit(
      "",
      async (page) => {
        // What is running, and what needs me?
        await region(page, "Needs you")
          .getByRole("link", { name: /Räume auf.*git push/ })
          .waitFor();
        await region(page, "Running")
          .getByRole("link", { name: /Räume auf/ })
          .waitFor();

        // What did last week cost, by project?
        await page.getByRole("link", { name: /^Last week/ }).click();
        const projects = async (): Promise<string[]> => columns(page, "Project", "Cost");
        await becomes(async () => (await projects())[1], `${TIDY_PROJECT} | ${TIDY_DOLLARS}`);

        // Where did the tokens go? By kind on this page, and for one project with a second click.
        await page.getByRole("button", { name: `Show only ${TIDY_PROJECT}` }).click();
        await becomes(
          async () => (await kinds(page)).map((row) => row.replace(/ \| \$.*/, "")),
          ["Input | 5,881", "Cache read | 223,139", "Cache write | 32,255", "Output | 3,670"],
        );

        // Why was this session expensive?
        await page.goto(`${daemon.origin}/#now/all`);
        await tab(page, "Usage").click();
        await region(page, "Most expensive sessions")
          .getByRole("link", { name: FIX_TITLE })
          .first()
          .click();
        await page.getByLabel("Why it cost this much").getByText(/%/).first().waitFor();
        assert.ok(page.url().includes(FIX));

        // Which session changed this file? Its fork has a copy of the edits, and is not listed.
        await page.goto(`${daemon.origin}/#now/all`);
        await tab(page, "Files").click();
        await page.getByRole("link", { name: /^cart\.js/ }).click();
        const authors = region(page, "Sessions that changed this file");
        await becomes(() => authors.locator("blockquote").allTextContents(), [FIX_TITLE]);
        const link = authors.getByRole("link", { name: FIX_TITLE });
        assert.match((await link.getAttribute("href")) ?? "", new RegExp(`/${FIX}/all\\?at=\\d+$`));
        await checkAccessibility(page);
        await page.setViewportSize({ width: 390, height: 800 });
        await checkFits(page);

        const menu = page.getByRole("button", { name: "All pages" });
        await menu.click();
        await checkFits(page);
        await tab(page, "SQL").click();
        await becomes(() => menu.getAttribute("aria-expanded"), "false");
        await page.keyboard.press("?");
        await page.getByRole("dialog", { name: "Keys" }).getByText("Next failure").waitFor();
      },
      { prepare: (page) => page.clock.setFixedTime(A_WEEK_AFTER_THE_RECORDINGS) },
    ));

  it("are one search away", () =>
    visit("#usage/2020-01-01..2020-01-01?agent=codex", async (page) => {
      await page.getByRole("button", { name: "Search" }).waitFor();
      await page.getByRole("heading", { name: "Nothing matches these filters" }).waitFor();
      await page.keyboard.press("Control+k");
      await page.getByRole("combobox", { name: "Search" }).fill("changelog");
      const found = page.getByRole("listbox").getByRole("option");
      const session = found.filter({ hasText: FIX_TITLE }).and(page.locator(`[href*="${FIX}"]`));
      await session.locator("mark").first().waitFor();
      await found.filter({ hasText: /^CHANGELOG\.md/ }).waitFor();
      await checkAccessibility(page);

      await page.keyboard.press("Enter");
      await region(page, "Sessions that changed this file")
        .getByText("Add a changelog entry.")
        .waitFor();
    }));

  it("have one cost for a session on every page, in every command and over MCP", async () => {
    const json = async <T>(...words: string[]): Promise<T> =>
      JSON.parse(await daemon.run(...words, "--json")) as T;
    interface Costed {
      cost_usd: number;
    }
    const client = new Client({ name: "test", version: "1" });
    const env = { HOME: daemon.home, TMA1_PORT: new URL(daemon.origin).port };
    await client.connect(new StdioClientTransport({ command: PROGRAM, args: ["mcp-serve"], env }));
    const told = await client
      .callTool({ name: "get_session_state", arguments: { session_id: TIDY } })
      .finally(() => client.close());
    const [{ text }] = told.content as [{ text: string }];

    const costs = new Set([
      (await json<{ total: Costed }>("usage", "--project", TIDY_PROJECT)).total.cost_usd,
      (await json<{ total: Costed }>("sessions", "--project", TIDY_PROJECT)).total.cost_usd,
      (await json<{ session: Costed }>("show", TIDY)).session.cost_usd,
      (JSON.parse(text) as { session: { CostUSD: number } }).session.CostUSD,
    ]);
    assert.equal(costs.size, 1, [...costs].join(" "));
    // The agent rounds each of its 13 calls to a millionth.
    assert.ok(Math.abs(([...costs][0] ?? 0) - reportedCost(TIDY)) < 13 * 0.5e-6);

    await visit("", async (page) => {
      const shows = (place: Locator): Promise<void> =>
        place.getByText(TIDY_DOLLARS, { exact: true }).first().waitFor();
      const open = (name: string): Promise<unknown> =>
        page.goto(`${daemon.origin}/#${name}/all?project=${encodeURIComponent(TIDY_PROJECT)}`);
      await shows(region(page, "Running").getByRole("link", { name: /Räume auf/ }));
      await open("usage");
      await becomes(() => total(page, "Cost"), TIDY_DOLLARS);
      await shows(region(page, "Most expensive sessions"));
      await open("sessions");
      await shows(page.getByRole("row", { name: /Räume auf/ }));
      await open(`sessions/sess-list/${TIDY}`);
      await shows(page.locator(".sessions-figures"));
      await open("claude-code");
      await shows(page.locator(".stat").first());
    });
  });
});
