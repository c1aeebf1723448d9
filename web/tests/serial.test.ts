import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as settle } from "node:timers/promises";
import { serial } from "../src/base/serial";

test("calls during a run lead to exactly one more", async () => {
  const runs: (() => void)[] = [];
  const run = serial(() => new Promise((finish) => runs.push(finish)));
  run();
  run();
  run();
  assert.equal(runs.length, 1);

  runs[0]?.();
  await settle();
  runs[1]?.();
  await settle();
  assert.equal(runs.length, 2);

  run();
  assert.equal(runs.length, 3);
});
