/** Hostile, long and plentiful content, at every width and for assistive technology. */
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { checkAccessibility, checkFits, startDashboard } from "./browser";
import { becomes } from "./eventually";
import { OPUS, SONNET, writeSession } from "./history";
import { choose, columns, legend, press, tableRows, tooltip, total } from "./screen";

const PLAIN_SESSIONS = 120;
const HOSTILE = {
  time: "2024-03-04T12:00:00Z",
  model: `<svg onload=alert(1)>${"m".repeat(80)}`,
  output: 1_000_000,
  project: `<img src=x onerror=alert(1)> '"&#?%2C,é${"p".repeat(80)}`,
  branch: "__proto__",
  title: `</td><script>alert(1)</script><img src="/leak.png"> ${"t".repeat(20)}`,
};

describe("users' text", () => {
  const { visit } = startDashboard((home) => {
    writeSession(home, HOSTILE);
    for (let number = 1; number <= PLAIN_SESSIONS; number++) {
      const model = number % 2 ? OPUS : SONNET;
      writeSession(home, { time: HOSTILE.time, model, output: number, title: `Task ${number}` });
    }
  });

  it("stays text in the table, the chart, the filters and the address", () =>
    visit("#usage/2024-03-01..2024-03-04?by=session,branch&chart=tokens", async (page) => {
      await choose(page, "Project", HOSTILE.project);
      await page.reload();
      await becomes(() => columns(page, "Session", "Branch"), [`${HOSTILE.title} | __proto__`]);
      await becomes(() => legend(page), [HOSTILE.model, "1,000,000"]);
      await page.getByRole("application").focus();
      await becomes(async () => (await tooltip(page))[2], HOSTILE.model);
      assert.equal(await page.locator("main").locator("img, script, [onload]").count(), 0);
    }));

  it("is paged, sorted across pages, and totalled over all of them", () =>
    visit("#usage/all?by=session&sort=output", async (page) => {
      const first = async (): Promise<unknown> => (await columns(page, "Session"))[0];
      await becomes(first, "Task 1");
      assert.equal((await tableRows(page)).length, 50);
      await press(page, "Next");
      await becomes(first, "Task 51");
      await press(page, "Last");
      await page.getByText("101–121 of 121").waitFor();
      assert.equal((await tableRows(page, "tfoot"))[0]?.Calls, await total(page, "Calls"));

      await press(page, "Output");
      await becomes(first, HOSTILE.title);
    }));

  for (const [width, theme] of [
    [390, "Light"],
    [1920, "Dark"],
  ] as const) {
    it(`fits ${width} px and passes axe in the ${theme.toLowerCase()} theme`, () =>
      visit(
        "#usage/2024-03-01..2024-03-31?by=session,project&stack=project",
        async (page) => {
          await page.getByRole("radio", { name: theme }).check();
          await page.getByRole("table", { name: "Breakdown" }).waitFor();
          await page.getByRole("application").focus();
          await page.locator(".tooltip").waitFor();
          await checkFits(page);
          await checkAccessibility(page);
        },
        { viewport: { width, height: 900 } },
      ));
  }
});
