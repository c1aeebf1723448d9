/** The Knowledge area: what agents wrote, live, and what the owner can do about it. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { before, describe, it } from "node:test";
import type { Page } from "playwright-core";
import { checkAccessibility, checkFits, startDashboard } from "./browser";
import { becomes } from "./eventually";
import { press, region, tableRows, total } from "./screen";

const MARKUP = "<img src=x onerror=alert(1)>";

async function cells(page: Page, table: string, ...headings: string[]): Promise<string[]> {
  const rows = await tableRows(page, "tbody", table);
  return rows.map((row) => headings.map((heading) => row[heading]).join(" | "));
}

describe("knowledge", () => {
  const { daemon, visit } = startDashboard(
    (home) =>
      execFileSync("git", ["init", "--quiet", path.join(home, "shop")], {
        env: { PATH: process.env.PATH },
      }),
    {
      TMA1_KNOWLEDGE: "trials=on",
    },
  );
  const cwd = path.join(daemon.home, "shop");

  async function call(tool: string, given: object): Promise<{ id: string }> {
    const body = JSON.stringify({ session_id: "writer", agent: "codex", cwd, arguments: given });
    const reply = await fetch(`${daemon.origin}/api/knowledge/tools/${tool}`, {
      method: "POST",
      body,
    });
    assert.equal(reply.status, 200);
    return (await reply.json()) as { id: string };
  }

  before(async () => {
    writeFileSync(path.join(cwd, "db.c"), "old\n");
    await call("remember", { name: "one-lock", kind: "gotcha", description: "One", body: "Old." });
    const cited = { files: "db.c", supersedes: "one-lock", body: MARKUP };
    await call("remember", { name: "two-locks", kind: "gotcha", description: MARKUP, ...cited });
    await daemon.hook({ session_id: "reader", hook_event_name: "SessionStart", cwd });
    writeFileSync(path.join(cwd, "db.c"), "changed\n");
  });

  it("shows a memory's lineage, staleness and readers, and lets the owner decide", () =>
    visit("#knowledge", async (page) => {
      await becomes(() => total(page, "Memories"), "1");
      await region(page, "What the next session is told").getByText("two-locks").waitFor();

      await page.getByRole("link", { name: "Proposals" }).click();
      await press(page, "Look now");
      await page.getByRole("link", { name: "two-locks" }).click();
      const dialog = page.getByRole("dialog", { name: "two-locks" });
      await dialog.getByText("Briefed").waitFor();
      await dialog.getByText("Files that it cites have changed").waitFor();
      assert.equal(await page.locator("dialog img, main img").count(), 0);
      await checkAccessibility(page);
      await dialog.getByRole("link", { name: "one-lock" }).click();
      await page
        .getByRole("dialog", { name: "one-lock" })
        .getByText("Superseded by", { exact: true })
        .waitFor();
      await page.keyboard.press("Escape");

      await press(page, "It is still true");
      await page.getByText("Nothing is proposed").waitFor();
      await page.getByRole("link", { name: "Memories" }).click();
      await becomes(
        () => cells(page, "Memories", "Name", "Kind", "What"),
        [`two-locks | Gotcha | ${MARKUP}`],
      );
    }));

  it("follows tasks, handoffs, trials and the docket as they are written", () =>
    visit(
      "#knowledge/tasks",
      async (page) => {
        await page.getByText("No tasks").waitFor();
        const { id } = await call("task", { action: "add", title: "Split the cart" });
        await call("task", { action: "claim", id });
        await becomes(
          () => cells(page, "Tasks", "Name", "State"),
          ["Split the cart | In progress"],
        );
        await page.getByText("Split the cart").click();
        await checkFits(page);
        await press(page, "Force release");
        await region(page, "Tasks").getByText("Ready", { exact: true }).waitFor();

        await call("handoff", { findings: "Half done" });
        await call("trial", { lab: "speed", title: "Cache", outcome: "fail" });
        await call("observe", { observation: "Slow", class: "speed", scope_kind: "user" });
        for (const [tab, heading, cell] of [
          ["Handoffs", "What", "Half done"],
          ["Trials", "Outcome", "Fail"],
          ["Docket", "What", "Slow"],
        ] as const) {
          await page.getByRole("link", { name: tab }).click();
          await becomes(() => cells(page, tab, heading), [cell]);
        }
      },
      { viewport: { width: 390, height: 800 } },
    ));
});
