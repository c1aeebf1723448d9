/** The lines of a file and the cost of commits, on the Files page. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, it } from "node:test";
import { checkFits, startDashboard } from "./browser";
import { becomes } from "./eventually";
import { region, tableRows, total } from "./screen";

const PROMPT = "Greet <b>everyone</b>.";
const WRITTEN = "print('hello, everyone')\n";

/** The edit's call costs $0.15 and a later question $0.30. A script adds the second line. */
function fillHome(home: string): void {
  const cwd = path.join(realpathSync(home), "shop");
  const file = path.join(cwd, "greet.py");
  const reply = (id: string, output_tokens: number, block: object): object => ({
    id,
    role: "assistant",
    model: "claude-sonnet-4-6",
    content: [block],
    usage: { input_tokens: 0, output_tokens },
  });
  const input = { file_path: file, content: WRITTEN };
  const messages = [
    { role: "user", content: PROMPT },
    reply("msg_1", 10_000, { type: "tool_use", id: "toolu_greet", name: "Write", input }),
    { role: "user", content: [{ type: "tool_result", tool_use_id: "toolu_greet", content: "" }] },
    { role: "user", content: "Thanks." },
    reply("msg_2", 20_000, { type: "text", text: "You are welcome." }),
  ];
  const lines = messages.map((message, hour) => {
    const type = "id" in message ? "assistant" : "user";
    const timestamp = `2026-11-20T0${hour}:00:00Z`;
    return JSON.stringify({ type, sessionId: "s1", uuid: `u${hour}`, cwd, timestamp, message });
  });
  const folder = path.join(home, ".claude/projects/shop");
  for (const each of [cwd, folder]) mkdirSync(each, { recursive: true });
  writeFileSync(path.join(folder, "s1.jsonl"), `${lines.join("\n")}\n`);
  writeFileSync(file, `${WRITTEN}print('from a script')\n`);

  const date = "2026-11-20T02:30:00Z";
  const env = { PATH: process.env.PATH, HOME: home, GIT_COMMITTER_DATE: date };
  const who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  for (const words of [["init"], ["add", "."], ["commit", "-m", "Greet", "--date", date]]) {
    execFileSync("git", [...who, ...words], { cwd, env, stdio: "ignore" });
  }
}

describe("blame and commits", () => {
  const { visit } = startDashboard(fillHome);

  it("names the prompt behind a line, and the cost behind its commit", () =>
    visit("#files/all?view=lines", async (page) => {
      const lines = region(page, "Who wrote each line");
      const authors = lines.getByRole("listitem").getByRole("button");
      await becomes(() => authors.allTextContents(), [`Claude Code ${PROMPT}`, "Not known "]);
      await authors.first().click();
      assert.equal(await lines.locator("blockquote").textContent(), PROMPT);
      assert.match((await lines.getByRole("link").last().getAttribute("href")) ?? "", /\/s1\//);

      await page.getByRole("link", { name: "Commits" }).click();
      const costs = async (name: string): Promise<string[]> =>
        (await tableRows(page, "tbody", name)).map(
          (row) => `${row.Subject ?? row.Why} ${row.Cost}`,
        );
      await becomes(() => costs("Commits"), ["Greet $0.15"]);
      await becomes(() => costs("Reached no commit"), ["Led to no recorded edit $0.30"]);
      await becomes(() => total(page, "Total"), "$0.45");
      await page.setViewportSize({ width: 390, height: 800 });
      await checkFits(page);
    }));
});
