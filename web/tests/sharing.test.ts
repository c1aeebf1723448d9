import assert from "node:assert/strict";
import { test } from "node:test";
import { sharing } from "../src/base/sharing";

test("a load is shared only by those who ask for its key at the same moment", async () => {
  let loads = 0;
  const load = sharing((key) => Promise.resolve(`${key} ${++loads}`));
  const { signal } = new AbortController();
  const together = [load("a", signal), load("b", signal), load("a", signal)];
  await Promise.resolve();
  const later = load("a", signal);
  assert.deepEqual(await Promise.all([...together, later]), ["a 1", "b 2", "a 1", "a 3"]);
});

test("a shared load is aborted once all who asked are, and is then not shared", () => {
  const requests: AbortSignal[] = [];
  const load = sharing((_key, signal) => new Promise(() => requests.push(signal)));
  const askers = [new AbortController(), new AbortController()];
  for (const { signal } of askers) void load("a", signal);
  const aborted = askers.map((asker) => {
    asker.abort();
    return requests[0]?.aborted;
  });
  assert.deepEqual(aborted, [false, true]);
  void load("a", new AbortController().signal);
  assert.equal(requests.length, 2);
});
