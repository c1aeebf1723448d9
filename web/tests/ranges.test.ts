import assert from "node:assert/strict";
import { test } from "node:test";
import { isDay, periodStarts } from "../src/base/calendar";
import { intervalOf, parseRange, spanOf, type Range } from "../src/frame/ranges";

test("named ranges are calendar days with both ends included", () => {
  const cases: [Range, string, string, string][] = [
    ["today", "2024-03-01", "2024-03-01", "2024-03-01"],
    ["yesterday", "2024-03-01", "2024-02-29", "2024-02-29"],
    ["this-week", "2024-03-03", "2024-02-26", "2024-03-03"],
    ["this-week", "2024-03-04", "2024-03-04", "2024-03-04"],
    ["last-week", "2025-01-01", "2024-12-23", "2024-12-29"],
    ["this-month", "2024-03-31", "2024-03-01", "2024-03-31"],
    ["last-month", "2024-03-31", "2024-02-01", "2024-02-29"],
    ["last-month", "2025-01-15", "2024-12-01", "2024-12-31"],
  ];
  for (const [range, today, since, until] of cases) {
    assert.deepEqual(spanOf(range, today), { since, until });
  }
  assert.equal(spanOf("all", "2024-03-01"), undefined);
});

test("custom dates are put in order, and impossible ones are refused", () => {
  const span = { since: "2024-01-02", until: "2024-05-06" };
  assert.deepEqual(parseRange("2024-05-06..2024-01-02"), span);
  for (const bad of ["2023-02-29..2023-03-01", "2024-01-01..", "0002-01-01..2024-01-01", "7"]) {
    assert.equal(parseRange(bad), undefined, bad);
  }
  assert.ok(isDay("2024-02-29"));
  assert.ok(!isDay("2024-13-01"));
});

test("periods have no gap across short months and changes of the clock", () => {
  assert.deepEqual(periodStarts("month", "2023-01-31", "2023-04-01"), [
    "2023-01-01",
    "2023-02-01",
    "2023-03-01",
    "2023-04-01",
  ]);
  assert.deepEqual(periodStarts("week", "2024-03-10", "2024-03-11"), ["2024-03-04", "2024-03-11"]);
  assert.equal(periodStarts("day", "2024-01-01", "2024-12-31").length, 366);
});

test("rolling ranges begin on a whole minute, stay open, and have the specified buckets", () => {
  const now = Date.parse("2024-03-01T12:00:30Z");
  const minutes = {
    "15m": [15, 1],
    "1h": [60, 5],
    "24h": [1440, 5],
    "7d": [10_080, 15],
    "30d": [43_200, 60],
    "60d": [86_400, 120],
  };
  for (const [range, [length = 0, bucket = 0]] of Object.entries(minutes)) {
    const expected = { from: now - 30_000 - length * 60_000, bucket: bucket * 60_000 };
    assert.deepEqual(intervalOf(range as Range, now), expected);
  }
});
