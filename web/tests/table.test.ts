import assert from "node:assert/strict";
import { test } from "node:test";
import { paginate } from "../src/ui/Pager";
import { sortRows } from "../src/usage/sorting";
import type { Column } from "../src/usage/view";
import { row } from "./rows";

const ROWS = [
  row({ session: "a", title: "step 10", day: "2024-10-01", cost_usd: 2 }),
  row({ session: "b", title: "Step 9", day: "2024-09-30", cost_usd: null }),
  row({ session: "", day: "2024-09-30", cost_usd: 10 }),
];

function order(column: Column, descending: boolean): number[] {
  return sortRows(ROWS, { column, descending }).map((each) => ROWS.indexOf(each));
}

test("unknown values come last in both directions", () => {
  assert.deepEqual(order("cost", true), [2, 0, 1]);
  assert.deepEqual(order("cost", false), [0, 2, 1]);
  assert.deepEqual(order("session", true), [0, 1, 2]);
});

test("sessions sort by title, and days by date with the dearest first", () => {
  assert.deepEqual(order("session", false), [1, 0, 2]);
  assert.deepEqual(order("day", false), [2, 1, 0]);
});

test("paging stays within the rows", () => {
  assert.deepEqual(paginate(101, 50, 9), {
    page: 2,
    lastPage: 2,
    start: 100,
    end: 101,
    count: 101,
  });
  assert.equal(paginate(100, 50, 9).lastPage, 1);
  assert.deepEqual(paginate(0, 50, 3), { page: 0, lastPage: 0, start: 0, end: 0, count: 0 });
});
