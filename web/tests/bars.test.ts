import assert from "node:assert/strict";
import { test } from "node:test";
import type { Row } from "../src/api/usage";
import type { Range } from "../src/frame/ranges";
import { stackHeights } from "../src/ui/plot";
import { barsOf, valuesOf, type Bars } from "../src/usage/bars";
import { report, row } from "./rows";

const TODAY = "2024-06-30";

function costBars(range: Range, rows: Row[]): Bars {
  return barsOf(report({ range, by: ["day", "model"] }, rows), "cost", TODAY);
}

function startsOf({ count, dayOf }: Bars): string[] {
  return Array.from({ length: count }, (_, bar) => dayOf(bar));
}

function heights(bars: Bars): number[][] {
  const series = bars.series.map((each) => ({ ...each, values: valuesOf(each, "cost") }));
  return stackHeights({ count: bars.count, series });
}

test("days without calls keep their place, and the largest series is at the bottom", () => {
  const bars = costBars({ since: "2024-06-01", until: "2024-06-04" }, [
    row({ day: "2024-06-01", model: "small", cost_usd: 1 }),
    row({ day: "2024-06-01", model: "large", cost_usd: 2 }),
    row({ day: "2024-06-03", model: "large", cost_usd: 4 }),
  ]);
  assert.deepEqual(startsOf(bars), ["2024-06-01", "2024-06-02", "2024-06-03", "2024-06-04"]);
  assert.deepEqual(heights(bars), [
    [2, 0, 4, 0],
    [3, 0, 4, 0],
  ]);
});

test("all time runs from the first call to today, or to a call dated later", () => {
  const ends = (day: string): unknown[] => {
    const starts = startsOf(costBars("all", [row({ day })]));
    return [starts[0], starts.at(-1)];
  };
  assert.deepEqual(ends("2024-05-01"), ["2024-05-01", TODAY]);
  assert.deepEqual(ends(TODAY), ["2024-06-24", TODAY]);
  assert.deepEqual(ends("2024-07-02"), ["2024-06-24", "2024-07-02"]);
});

test("a range stops at today", () => {
  const bars = costBars({ since: "2024-06-29", until: "2999-01-01" }, [row({ day: TODAY })]);
  assert.deepEqual(startsOf(bars), ["2024-06-29", TODAY]);
});

test("long ranges are summed by week, then by month", () => {
  const rows = [
    row({ day: "2024-01-01", cost_usd: 0.1 }),
    row({ day: "2024-01-07", cost_usd: 0.2 }),
    row({ day: "2024-01-08", cost_usd: 5 }),
  ];
  const weeks = costBars("all", rows);
  assert.equal(weeks.period, "week");
  assert.deepEqual(heights(weeks)[0]?.slice(0, 3), [0.3, 5, 0]);

  const months = costBars({ since: "2021-01-15", until: "2024-01-31" }, rows);
  assert.equal(months.period, "month");
  assert.equal(months.count, 37);
  assert.equal(heights(months)[0]?.at(-1), 5.3);
});

test("the smallest series are joined and nothing is lost", () => {
  const rows = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10].map((cost_usd) =>
    row({ day: TODAY, model: `m${cost_usd}`, cost_usd }),
  );
  const bars = costBars("all", rows);
  assert.deepEqual(
    bars.series.map(({ label }) => label),
    ["m10", "m9", "m8", "m7", "m6", "m5", "m4", "3 others"],
  );
  assert.equal(heights(bars).at(-1)?.at(-1), 55);
});

test("a series with no price stays unknown", () => {
  const unpriced = row({ day: TODAY, model: "__proto__", unpriced_calls: 1 });
  const [series] = costBars("all", [unpriced, unpriced]).series;
  assert.equal(series?.label, "__proto__");
  assert.equal(series.total.cost_usd, null);
  assert.equal(series.total.unpriced_calls, 2);
});
