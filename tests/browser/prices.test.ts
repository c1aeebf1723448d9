/** The Prices tab of the Settings page. */
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { checkAccessibility, startDashboard } from "./browser";
import { becomes } from "./eventually";
import { writeSession } from "./history";
import { press, region } from "./screen";

describe("prices", () => {
  const { visit } = startDashboard((home) => {
    writeSession(home, { time: "2025-06-01T12:00:00Z", model: "acme<b>", output: 500_000 });
  });

  it("prices an unpriced model, refuses a bad amount, and imports a table", () =>
    visit(
      "#settings/prices",
      async (page) => {
        const row = region(page, "Prices").getByRole("row").filter({ hasText: "acme<b>" });
        const cells = async (): Promise<string> =>
          (await row.getByRole("cell").allTextContents()).slice(1, 9).join(" | ");
        await press(page, "Set a price: acme<b>");
        await page.getByLabel("Input", { exact: true }).fill("1,5");
        await page.getByLabel("Output", { exact: true }).fill("8");
        await press(page, "Save");
        assert.match(await page.getByRole("alert").innerText(), /bad amount '1,5' for input/);
        await checkAccessibility(page);
        await page.getByLabel("Input", { exact: true }).fill("1.5");
        await press(page, "Save");
        await becomes(cells, "$1.50 | $8.00 | – | – | – | 1 | $4.00 | Yours");
        await region(page, "Unpriced models").waitFor({ state: "detached" });

        const table = { "acme<b>": { input_cost_per_token: 1e-6, output_cost_per_token: 2e-6 } };
        const buffer = Buffer.from(JSON.stringify(table));
        await page
          .locator("input[type=file]")
          .setInputFiles({ name: "table.json", mimeType: "application/json", buffer });
        await page.getByText("table.json", { exact: true }).waitFor();
        await press(page, "Change: acme<b>");
        await press(page, "Remove all my prices for it");
        await becomes(cells, "$1.00 | $2.00 | – | – | – | 1 | $1.00 | Imported");
      },
      { requestsFail: true },
    ));
});
