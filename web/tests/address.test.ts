import assert from "node:assert/strict";
import { test } from "node:test";
import { usageUrl } from "../src/api/usage";
import { formatAddress, isFiltered, onPage, parseAddress } from "../src/frame/address";
import { scopeOf, withoutFilters } from "../src/frame/address";
import { nextSort, viewOf } from "../src/usage/view";

test("an empty or unknown address shows all time", () => {
  for (const hash of ["", "#", "#usage", "#usage/never", "#%zz?%"]) {
    assert.equal(parseAddress(hash).range, "all");
    assert.ok(!isFiltered(parseAddress(hash)));
  }
});

test("the range is the last part of the path", () => {
  assert.equal(parseAddress("#sessions/list/some-id/7d").range, "7d");
});

test("any text survives the address and the query", () => {
  const project = "a/b?c=d&e#f %2C+,<é>";
  const range = { since: "2024-01-01", until: "2024-01-31" };
  const address = { page: "usage", range, options: { project } };
  assert.deepEqual(parseAddress(formatAddress(address)), address);

  const url = new URL(usageUrl({ ...scopeOf(address, "2024-06-01"), by: ["day"] }), "http://x");
  assert.equal(url.searchParams.get("project"), project);
  assert.equal(url.searchParams.get("until"), "2024-01-31");
  assert.ok(!url.searchParams.has("agent"));
});

test("filters follow to another page; a page's options outlast clearing the filters", () => {
  const address = parseAddress("#usage/7d?agent=codex&by=day,model");
  assert.equal(formatAddress(onPage(address, "other")), "#other/7d?agent=codex");
  assert.equal(formatAddress(withoutFilters(address)), "#usage/all?by=day,model");
});

test("unknown view options fall back to their defaults", () => {
  assert.deepEqual(viewOf({ by: "nope", sort: "-session", chart: "pie", stack: "day" }), {
    metric: "cost",
    stack: "model",
    by: ["project"],
    sort: { column: "cost", descending: true },
  });
  assert.deepEqual(viewOf({ by: "model,model" }).by, ["model"]);
  assert.deepEqual(viewOf({ by: "week,agent,model" }).by, ["week", "agent"]);
});

test("dates begin newest first, names at A, and a second click turns the order", () => {
  const { sort } = viewOf({ by: "day,model" });
  assert.deepEqual(sort, { column: "day", descending: true });
  assert.deepEqual(nextSort(sort, "day"), { column: "day", descending: false });
  assert.deepEqual(nextSort(sort, "model"), { column: "model", descending: false });
  assert.deepEqual(nextSort(sort, "calls"), { column: "calls", descending: true });
});
