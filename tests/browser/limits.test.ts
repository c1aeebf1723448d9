/** Plan limits and budgets on the Now page. */
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { checkFits, startDashboard } from "./browser";
import { OPUS, writeSession } from "./history";
import { region } from "./screen";

describe("limits and budgets", () => {
  const { daemon, visit } = startDashboard((home) => {
    const time = new Date().toISOString();
    writeSession(home, { time, model: OPUS, output: 50_000, title: "Tidy <b>up</b>" });
  });

  it("says which window is an estimate, and how to lift a hard budget", async () => {
    await daemon.run("budget", "set", "session", "0.50", "--hard", "--project", "shop");
    await visit(
      "",
      async (page) => {
        const fiveHours = region(page, "Plan limits").getByRole("listitem").first();
        assert.match(await fiveHours.innerText(), /Claude Code · 5 hours\s+Estimate/);
        const alert = page.getByRole("alert").filter({ hasText: "A hard budget" });
        assert.match(await alert.innerText(), /unset session --project '\/home\/dev\/shop'/);
        await region(page, "Budgets").getByRole("link", { name: "Tidy <b>up</b>" }).waitFor();
        await checkFits(page);
      },
      { viewport: { width: 390, height: 800 } },
    );
  });
});
