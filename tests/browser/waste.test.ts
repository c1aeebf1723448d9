/** The Waste page, the same findings in a session, and usage by purpose. */
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, it } from "node:test";
import { checkFits, startDashboard } from "./browser";
import { becomes } from "./eventually";
import { columns, region, tableRows } from "./screen";

const SESSION = "5e551011-0000-4000-8000-000000000001";

/** It writes 100,000 tokens to the cache, which lists at $0.375. Reading them is $0.03. */
function call(time: string): object {
  const usage = {
    input_tokens: 0,
    output_tokens: 0,
    cache_creation_input_tokens: 100_000,
  };
  const content = [{ type: "text", text: `Said at ${time}.` }];
  return {
    type: "assistant",
    sessionId: SESSION,
    uuid: time,
    timestamp: `2026-11-20T${time}:00Z`,
    cwd: "/home/dev/shop",
    message: {
      id: `msg_${time}`,
      role: "assistant",
      model: "claude-sonnet-4-6",
      content,
      usage,
    },
  };
}

describe("waste", () => {
  const { visit } = startDashboard((home) => {
    const folder = path.join(home, ".claude/projects/-home-dev-shop");
    const title = {
      type: "custom-title",
      customTitle: "Tidy <b>up</b>",
      sessionId: SESSION,
    };
    const lines = [call("12:00"), call("12:30"), call("13:00"), title];
    mkdirSync(folder, { recursive: true });
    writeFileSync(
      path.join(folder, `${SESSION}.jsonl`),
      lines.map((line) => `${JSON.stringify(line)}\n`).join(""),
    );
  });

  it("shows a finding's arithmetic, and the same in its session", async () => {
    const sum = "2 calls: 200,000 tokens × ($3.75 paid − $0.30 if cached) a million";
    await visit("#waste/all", async (page) => {
      const findings = region(page, "Findings");
      await findings.getByText(sum).waitFor();
      assert.match(await findings.innerText(), /after an idle gap\s+\$0\.69[^]*Remedy: Compact/);
      const [start] = await tableRows(page, "tbody", "What made the context grow");
      assert.deepEqual([start?.Tokens, start?.Cost], ["~100K", "~$1.13"]);
      await findings.getByRole("link", { name: "Tidy <b>up</b>" }).click();
      const inSession = region(page, "Avoidable spend");
      await inSession.getByText(sum).waitFor();
      await inSession.getByRole("button", { name: /13:00.*after 30.* idle/ }).waitFor();
    });
  });

  it("fits a phone, and groups usage by purpose and subagent", async () => {
    await visit(
      "#waste/all",
      async (page) => {
        await region(page, "Findings").waitFor();
        await checkFits(page);
        await page.evaluate(() => (location.hash = "#usage/all?by=purpose,subagent"));
        await becomes(
          () => columns(page, "Purpose", "Subagent", "Calls"),
          ["Conversation | Main agent | 3"],
        );
      },
      { viewport: { width: 390, height: 800 } },
    );
  });
});
