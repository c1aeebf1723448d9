import assert from "node:assert/strict";
import { test } from "node:test";
import { usageUrl } from "../src/api/usage";
import { formatAddress, isFiltered, onPage, parseAddress } from "../src/frame/address";
import { filterOf, sessionHref, withoutFilters } from "../src/frame/address";
import { nextSort, viewOf } from "../src/usage/view";

test("an empty or unknown address shows all time", () => {
  for (const hash of ["", "#", "#usage", "#usage/never", "#%zz?%"]) {
    assert.equal(parseAddress(hash).range, "all");
    assert.ok(!isFiltered(parseAddress(hash)));
  }
});

test("the path is a page, then any tab and id, then any range", () => {
  const path = (hash: string): unknown[] => Object.values(parseAddress(hash)).slice(0, 4);
  assert.deepEqual(path("#sessions/sess-list/some-id/7d"), [
    "sessions",
    "sess-list",
    "some-id",
    "7d",
  ]);
  assert.deepEqual(path("#claude-code/cc-cost/15m"), ["claude-code", "cc-cost", "", "15m"]);
  assert.deepEqual(path("#anomalies/24h"), ["anomalies", "", "", "24h"]);
  assert.deepEqual(path("#sessions/sess-list/some-id"), [
    "sessions",
    "sess-list",
    "some-id",
    "all",
  ]);
});

test("a session's link keeps the filters and may name a moment", () => {
  const address = parseAddress("#usage/7d?agent=codex&by=day");
  assert.equal(sessionHref(address, "a:b", 5), "#sessions/sess-list/a%3Ab/7d?agent=codex&at=5");
});

test("any text survives the address and the query", () => {
  const project = "a/b?c=d&e#f %2C+,<é>";
  const range = { since: "2024-01-01", until: "2024-01-31" };
  const address = { page: "usage", tab: "a/b", id: project, range, options: { project } };
  assert.deepEqual(parseAddress(formatAddress(address)), address);

  const url = new URL(usageUrl({ ...filterOf(address), by: ["day"] }), "http://x");
  assert.equal(url.searchParams.get("project"), project);
  assert.equal(url.searchParams.get("to"), String(new Date(2024, 1, 1).getTime()));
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
