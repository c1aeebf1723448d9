/** Times a session of 20,000 events: its route, the daemon's loop meanwhile, and the page. */
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { benchDashboard, SESSION } from "./browser";

const RUNS = 7;

function report(name: string, times: number[]): void {
  const sorted = times.map(Math.round).sort((a, b) => a - b);
  const [least, median, most] = [sorted[0], sorted[sorted.length >> 1], sorted.at(-1)];
  console.log(`${name}: least ${least ?? 0}, median ${median ?? 0}, most ${most ?? 0} ms`);
}

async function timeOf(url: string): Promise<number> {
  const start = performance.now();
  const reply = await fetch(url);
  await reply.arrayBuffer();
  assert.equal(reply.status, 200);
  return performance.now() - start;
}

/** In the page: from following a link until steps are painted, and until the insights are too. */
async function timeOpening(hash: string): Promise<number[]> {
  const start = performance.now();
  location.hash = hash;
  const times: number[] = [];
  for (const part of [".sessions-row", ".sessions-why"]) {
    while (!document.querySelector(part)) await new Promise(requestAnimationFrame);
    await new Promise((painted) => setTimeout(painted));
    times.push(performance.now() - start);
  }
  return times;
}

/** In the page: the length of each frame, scrolling up by 100 px in each. */
async function timeFrames(view: Element): Promise<number[]> {
  const frames: number[] = [];
  for (let last = performance.now(); frames.length < 200; last = performance.now()) {
    view.scrollBy(0, -100);
    await new Promise(requestAnimationFrame);
    frames.push(performance.now() - last);
  }
  return frames;
}

describe("a session of 20,000 events", () => {
  const { daemon, visit } = benchDashboard();

  it("is answered while the daemon answers others", async () => {
    const [routes, waits]: [number[], number[]] = [[], []];
    for (let run = 1; run <= RUNS; run++) {
      const answer = timeOf(`${daemon.origin}/api/session?id=${SESSION}`);
      void answer.then((time) => routes.push(time));
      let longest = 0;
      // Alternate runs are left alone, since asking takes time from the answer.
      while (run % 2 && routes.length < run) {
        longest = Math.max(longest, await timeOf(`${daemon.origin}/health`));
      }
      if (run % 2) waits.push(longest);
      await answer;
    }
    report("route", routes);
    report("longest wait for /health", waits);
  });

  it("is drawn and scrolled", () =>
    visit("#sessions/all", async (page) => {
      const openings: number[][] = [];
      for (let run = 0; run < RUNS; run++) {
        await page.evaluate(() => (location.hash = "sessions/all"));
        await page.locator(".sessions-table").waitFor();
        openings.push(await page.evaluate(timeOpening, `sessions/sess-list/${SESSION}/all`));
      }
      report(
        "steps drawn",
        openings.map(([steps = 0]) => steps),
      );
      report(
        "all drawn",
        openings.map(([, all = 0]) => all),
      );
      report("frame", await page.locator(".sessions-steps").evaluate(timeFrames));
    }));
});
