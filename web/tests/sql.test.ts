import assert from "node:assert/strict";
import { test } from "node:test";
import { cellText, plotOf, type Result } from "../src/sql/result";

function result(types: Record<string, string>, rows: unknown[][]): Result {
  const columns = Object.entries(types).map(([name, data_type]) => ({ name, data_type }));
  return { columns, rows, milliseconds: 0 };
}

test("a time is written in UTC whatever its unit, and one out of range as its number", () => {
  const text = (data_type: string, value: unknown): string =>
    cellText({ name: "", data_type }, value);
  assert.equal(text("TimestampSecond", 1_700_000_000), "2023-11-14T22:13:20.000Z");
  assert.equal(text("TimestampNanosecond", 1_700_000_000_123_999_999n), "2023-11-14T22:13:20.123Z");
  assert.equal(text("TimestampMillisecond", 9e15), "9000000000000000");
});

test("rows of a point, a name and a number give a series for each name", () => {
  const rows = [
    ["Mon", "a", 1],
    ["Mon", "b", 2],
    ["Tue", "b", 3],
    ["Tue", "b", 4],
  ];
  assert.deepEqual(plotOf(result({ day: "String", name: "String", n: "Int64" }, rows)), {
    points: ["Mon", "Tue"],
    series: [
      { label: "a", values: [1, null] },
      { label: "b", values: [2, 7] },
    ],
    isCut: false,
  });
});

test("neither a time nor the axis is drawn as a series", () => {
  assert.equal(plotOf(result({ n: "Int64", ts: "TimestampMillisecond" }, [[1, 2]])), undefined);
});
