/** The Usage page's chart, table and filters, on a small history with round costs. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, it } from "node:test";
import type { Page } from "playwright-core";
import { startDashboard } from "./browser";
import { becomes, eventually } from "./eventually";
import { OPUS, SONNET, writeSession, type Session } from "./history";
import {
  choose,
  columns,
  control,
  kinds,
  legend,
  paintedHeights,
  press,
  tooltip,
  total,
} from "./screen";

const UNPRICED = "home-made-model";

const SESSIONS: Session[] = [
  { time: "2024-02-20T12:00:00Z", model: OPUS, output: 400_000 }, // $8
  { time: "2024-03-04T12:00:00Z", model: OPUS, output: 200_000 }, // $4, on a Monday
  { time: "2024-03-04T13:00:00Z", model: SONNET, output: 100_000, project: "api" }, // $1
  { time: "2024-03-06T23:30:00Z", model: SONNET, output: 200_000, project: "api" }, // $2
  { time: "2024-03-13T08:00:00Z", model: UNPRICED, output: 700, project: "lab" },
];

const MARCH_13 = {
  prepare: (page: Page) => page.clock.setFixedTime("2024-03-13T12:00:00Z"),
};

function hash(page: Page): Promise<string> {
  return page.evaluate(() => location.hash);
}

describe("the Usage page", () => {
  const { daemon, visit } = startDashboard((home) => {
    for (const session of SESSIONS) writeSession(home, session);
  });

  it("paints stacked bars to scale, leaves empty days empty, and follows the theme", () =>
    visit("#usage/2024-03-04..2024-03-07", async (page) => {
      await becomes(() => legend(page), [OPUS, "$4.00", SONNET, "$3.00"]);
      for (const theme of ["Dark", "Light"]) {
        await page.getByRole("radio", { name: theme }).check();
        await eventually(async () => {
          const heights = (await paintedHeights(page, 4)).flat();
          const dollar = (heights[0] ?? 0) / 4;
          const dollars = heights.map((pixels) => Math.round((pixels / dollar) * 4) / 4);
          assert.deepEqual(dollars, [4, 1, 0, 0, 0, 2, 0, 0]);
        });
      }
    }));

  it("reads out a bar for the pointer and the keyboard", () =>
    visit("#usage/2024-03-04..2024-03-07", async (page) => {
      const chart = page.getByRole("application", { name: "Cost by day" });
      // A panel that came later would move the chart from under the pointer.
      await chart.waitFor();
      await becomes(() => page.locator('[aria-busy="true"]').count(), 0);
      await chart.hover({ position: { x: 20, y: 20 } });
      await becomes(
        () => tooltip(page),
        ["Mon, Mar 4, 2024", "$5.00", OPUS, "$4.00", SONNET, "$1.00"],
      );
      await chart.press("ArrowRight");
      await becomes(() => tooltip(page), ["Tue, Mar 5, 2024", "No calls"]);
    }));

  it("switches the chart's measure and stack, and sums a long range", () =>
    visit("#usage/2024-01-01..2024-12-31", async (page) => {
      await page.getByRole("radio", { name: "Tokens" }).check();
      await page.getByRole("radio", { name: "Project" }).check();
      await becomes(() => legend(page), ["shop", "600,000", "api", "300,000", "lab", "700"]);
      await page.getByRole("heading", { name: "Tokens by week" }).waitFor();
      await page.goto(`${daemon.origin}/#usage/2020-01-01..2024-12-31`);
      await page.getByRole("heading", { name: "Cost by month" }).waitFor();
    }));

  it("sorts by any column, with unknown costs last", () =>
    visit("#usage/all", async (page) => {
      const rows = (): Promise<string[]> => columns(page, "Project", "Cost");
      await becomes(rows, ["shop | $12.00", "api | $3.00", "lab | unknown"]);
      await press(page, "Cost");
      await becomes(rows, ["api | $3.00", "shop | $12.00", "lab | unknown"]);
      await press(page, "Project");
      await becomes(rows, ["api | $3.00", "lab | unknown", "shop | $12.00"]);
      await page.reload();
      await becomes(rows, ["api | $3.00", "lab | unknown", "shop | $12.00"]);
    }));

  it("marks a cost that leaves out calls, and says how to price them", () =>
    visit("#usage/all", async (page) => {
      await becomes(() => total(page, "Cost"), "$15.00+");
      const note = page.getByRole("note").filter({ hasText: "1 call has no known price" });
      assert.deepEqual(await note.locator("code").allTextContents(), [
        UNPRICED,
        path.join(daemon.home, ".tma1/prices.json"),
      ]);
      await choose(page, "Model", UNPRICED);
      await becomes(() => total(page, "Cost"), "unknown");
      await page.getByText("No call here has a known price").waitFor();
      await becomes(async () => (await kinds(page))[3], "Output | 700 | unknown");
      await page.getByText("No session here has a known cost").waitFor();
      await eventually(async () =>
        assert.doesNotMatch(await page.locator("main").innerText(), /\$0/),
      );
    }));

  it("counts the calls of each named range", () =>
    visit(
      "#usage/all",
      async (page) => {
        const costs = {
          "Last week": "$7.00",
          Today: "unknown",
          "This month": "$7.00+",
          "This week": "unknown",
          "Last 7 days": "$2.00+",
          "Last 30 days": "$15.00+",
          "Last month": "$8.00",
        };
        for (const [range, cost] of Object.entries(costs)) {
          await choose(page, "Range", range);
          await becomes(() => total(page, "Cost"), cost);
        }
        await choose(page, "Range", "Custom dates");
        await becomes(() => hash(page), "#usage/2024-02-01..2024-02-29");
      },
      MARCH_13,
    ));

  it("keeps filters in the address, through a reload and back", () =>
    visit("#usage/all", async (page) => {
      const cost = (): Promise<string | null> => total(page, "Cost");
      await page.goto(`${daemon.origin}/#usage/2024-03-04..2024-03-10`);
      await becomes(cost, "$7.00");
      await press(page, "Show only api");
      await becomes(cost, "$3.00");
      await becomes(() => hash(page), "#usage/2024-03-04..2024-03-10?project=api");

      await page.reload();
      await becomes(cost, "$3.00");
      await becomes(() => control(page, "Project").inputValue(), "api");

      await page.goBack();
      await becomes(cost, "$7.00");
      await becomes(() => control(page, "Project").inputValue(), "");
      await page.goBack();
      await becomes(cost, "$15.00+");
    }));

  it("takes custom dates typed key by key", () =>
    visit("#usage/2024-02-01..2024-02-29", async (page) => {
      await becomes(() => total(page, "Cost"), "$8.00");
      await page.getByLabel("To", { exact: true }).pressSequentially("03042024");
      await becomes(() => hash(page), "#usage/2024-02-01..2024-03-04");
      await becomes(() => total(page, "Cost"), "$13.00");
    }));

  it("leaves a half-typed date alone when the page catches up with an earlier key", () =>
    visit("#usage/2024-02-01..2024-02-29", async (page) => {
      const field = page.getByLabel("To", { exact: true });
      await becomes(() => field.inputValue(), "2024-02-29");
      await field.evaluate((input: HTMLInputElement) => {
        input.value = "2024-03-05";
        input.dispatchEvent(new Event("change", { bubbles: true }));
        input.value = "";
      });
      await becomes(() => total(page, "Cost"), "$13.00");
      assert.equal(await field.inputValue(), "");
    }));

  it("draws a short range by the hour, with every hour in its place", () =>
    visit("#usage/2024-03-04..2024-03-04?stack=project", async (page) => {
      const chart = page.getByRole("application", { name: "Cost by hour" });
      await becomes(() => legend(page), ["shop", "$4.00", "api", "$1.00"]);
      await chart.press("End");
      await becomes(() => tooltip(page), ["Mar 4, 23:00", "No calls"]);
      for (let hour = 23; hour > 13; hour--) await page.keyboard.press("ArrowLeft");
      await becomes(() => tooltip(page), ["Mar 4, 13:00", "$1.00", "api", "$1.00"]);
    }));

  it("leads from each row to its sessions, and downloads the rows", () =>
    visit("#usage/2024-03-05..2024-03-31?by=week,model&agent=claude_code", async (page) => {
      assert.equal(
        await page.getByRole("link", { name: SONNET }).getAttribute("href"),
        `#sessions/2024-03-05..2024-03-10?agent=claude_code&model=${SONNET}`,
      );
      const saved = page.waitForEvent("download");
      await press(page, "Download CSV");
      assert.deepEqual(readFileSync(await (await saved).path(), "utf8").split("\n"), [
        "week,model,calls,input,output,reasoning,cache_read,cache_write,cost_usd,unpriced_calls",
        `2024-03-04,${SONNET},1,0,200000,0,0,0,2,0`,
        `2024-03-11,${UNPRICED},1,0,700,0,0,0,,1`,
        "",
      ]);
    }));

  it("uses the browser's days", () =>
    visit(
      "#usage/2024-03-05..2024-03-07?by=day",
      (page) => becomes(() => columns(page, "Day", "Cost"), ["Thu, Mar 7, 2024 | $2.00"]),
      { timezoneId: "Asia/Tokyo" },
    ));

  it("uses the daemon's days when it does not know the browser's time zone", () =>
    visit(
      "#usage/2024-03-05..2024-03-07?by=day",
      (page) => becomes(() => columns(page, "Day", "Cost"), ["Wed, Mar 6, 2024 | $2.00"]),
      {
        requestsFail: true,
        route: (page) =>
          page.route(/timezone=/, (route) =>
            route.continue({ url: route.request().url().replace("timezone=", "timezone=Mars") }),
          ),
      },
    ));

  it("says when nothing matches, and clears the filters", () =>
    visit("#usage/all?agent=codex", async (page) => {
      await page.getByRole("heading", { name: "Nothing matches these filters" }).waitFor();
      await press(page, "Clear filters");
      await becomes(() => total(page, "Calls"), "5");
    }));

  it("shows the daemon's reason for refusing a query", () =>
    visit(
      "#usage/all?agent=nobody",
      (page) => page.getByRole("alert").getByText("unknown agent 'nobody'").waitFor(),
      { requestsFail: true },
    ));
});
