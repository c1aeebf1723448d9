/** Times a session of 20,000 events: its route, the daemon's loop meanwhile, and the page. */
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import type { Page } from "playwright-core";
import { benchDashboard, SESSION } from "./browser";
import { CpuMeter } from "./cpu";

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

/** In the page: from following a link until each of the parts is painted. */
async function timeOpening({ hash, parts }: { hash: string; parts: string[] }): Promise<number[]> {
  const start = performance.now();
  location.hash = hash;
  const times: number[] = [];
  for (const part of parts) {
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

  /** Reports when each part, named by its selector, is drawn. */
  async function open(page: Page, options: string, parts: Record<string, string>): Promise<void> {
    const hash = `sessions/sess-list/${SESSION}/all${options}`;
    const cpu = new CpuMeter(daemon, page);
    const openings: number[][] = [];
    for (let run = 0; run < RUNS; run++) {
      await page.evaluate(() => (location.hash = "sessions/all"));
      await page.locator(".sessions-table").waitFor();
      const opening = { hash, parts: Object.values(parts) };
      openings.push(await cpu.during(() => page.evaluate(timeOpening, opening)));
    }
    Object.keys(parts).forEach((name, index) => {
      const times = openings.map((opening) => opening[index] ?? NaN);
      report(`${name} drawn`, times);
    });
    console.log(cpu.toString());
  }

  it("is drawn in each view, and scrolled", () =>
    visit("#sessions/all", async (page) => {
      await open(page, "", { steps: ".sessions-row", all: ".sessions-why" });
      report("frame", await page.locator(".sessions-steps").evaluate(timeFrames));
      await open(page, "?view=waterfall", { waterfall: ".sessions-bar" });
      await open(page, "?view=calls", { calls: ".sessions-calls" });
    }));
});
