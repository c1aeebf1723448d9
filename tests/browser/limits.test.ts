/** Plan limits and budgets on the Now page. */
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { checkFits, startDashboard } from "./browser";
import { OPUS, writeSession } from "./history";
import { region } from "./screen";

const HOUR_MS = 3_600_000;

describe("limits and budgets", () => {
  const { daemon, visit } = startDashboard((home) => {
    const time = new Date(Date.now() - 2 * HOUR_MS).toISOString();
    writeSession(home, { time, model: OPUS, output: 50_000, title: "Tidy <b>up</b>" });
  });

  it("warns of a limit, says which window is an estimate, and how to lift a hard budget", async () => {
    await daemon.run("budget", "set", "session", "0.50", "--hard", "--project", "shop");
    // 90% in the first three of its five hours.
    const resets_at = Math.floor((Date.now() + 2 * HOUR_MS) / 1000);
    const body = JSON.stringify({ rate_limits: { five_hour: { used_percentage: 90, resets_at } } });
    await (await fetch(`${daemon.origin}/api/statusline`, { method: "POST", body })).arrayBuffer();
    await daemon.run("sync");
    await visit(
      "",
      async (page) => {
        const windows = region(page, "Plan limits").getByRole("listitem");
        assert.match(await windows.first().innerText(), /5 hours\s+90%[^]*the limit is reached/);
        assert.match(await windows.last().innerText(), /Claude Code · week\s+Estimate/);
        const needs = region(page, "Needs you");
        await needs.getByText("A plan's limit is nearly reached.").waitFor();
        await needs.getByRole("heading", { name: "Needs you", exact: true }).waitFor();
        await page.getByRole("img", { name: "1 thing needs you" }).waitFor({ state: "attached" });
        const alert = needs.getByRole("alert").filter({ hasText: "A hard budget" });
        assert.match(await alert.innerText(), /unset session --project '\/home\/dev\/shop'/);
        await region(page, "Budgets").getByRole("link", { name: "Tidy <b>up</b>" }).waitFor();
        await checkFits(page);
      },
      { viewport: { width: 390, height: 800 } },
    );
  });
});
