import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";

export const PATIENCE_MS = 45_000;
const POLL_MS = 50;

/** Retries until `check` no longer throws. Its last failure is the test's. */
export async function eventually(check: () => Promise<void>): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      await check();
      return;
    } catch (failure) {
      if (Date.now() > deadline) throw failure;
      await pause(POLL_MS);
    }
  }
}

export async function becomes<T>(read: () => Promise<T>, expected: T): Promise<void> {
  await eventually(async () => assert.deepEqual(await read(), expected));
}
