/** Times the dashboard's pages on a large history. It fails only when a page does. */
import { describe, it } from "node:test";
import { gzipSync } from "node:zlib";
import type { Page } from "playwright-core";
import { benchDashboard } from "./browser";
import { CpuMeter } from "./cpu";

const RUNS = 5;
const TARGET_MS = 300;
const PAGES = [
  "now/all",
  "sessions/all",
  "sessions/sess-search/all?q=deploy",
  "usage/all",
  "usage/7d",
  "waste/all",
  "files/all",
  "claude-code/all",
  "claude-code/24h",
  "claude-code/cc-tools/all",
  "claude-code/cc-cost/all",
  "claude-code/cc-anomalies/all",
  "codex/all",
  "codex/cdx-tools/all",
  "codex/cdx-cost/all",
  "codex/cdx-anomalies/all",
  "prompts/all",
  "prompts/pr-prompts/all",
  "prompts/pr-patterns/all",
  "anomalies/all",
  "sources/all",
  "sql/all",
  "settings/all",
];

/** From a change of the address to the first frame in which nothing is loading any more. */
function timeToDraw(page: Page, address: string): Promise<number> {
  return page.evaluate(async (hash) => {
    const frame = (): Promise<number> => new Promise(requestAnimationFrame);
    const began = performance.now();
    location.hash = hash;
    let drawn = 0;
    // A panel may start to load only once another has answered, so the calm must last.
    for (let calmFrames = 0; calmFrames < 10;) {
      await frame();
      const isBusy = document.querySelector('main [aria-busy="true"]') !== null;
      calmFrames = isBusy ? 0 : calmFrames + 1;
      if (calmFrames === 2) drawn = performance.now();
    }
    return drawn - began;
  }, address);
}

function percentile(values: readonly number[], share: number): number {
  const sorted = [...values].sort((a, b) => a - b);
  return Math.round(sorted[Math.floor(share * (sorted.length - 1))] ?? NaN);
}

async function report(page: Page, address: string, cpu: CpuMeter): Promise<void> {
  const times: number[] = [];
  for (let run = 0; run < RUNS; run++) {
    await timeToDraw(page, address === "settings/all" ? "sql/all" : "settings/all");
    times.push(await cpu.during(() => timeToDraw(page, address)));
  }
  const median = percentile(times, 0.5);
  const verdict = median > TARGET_MS ? `  over ${TARGET_MS} ms` : "";
  const figures = `median ${median} ms, slowest ${percentile(times, 1)} ms`;
  console.log(`${address.padEnd(36)}${figures}; ${cpu.toString()}${verdict}`);
}

describe("the dashboard on a large history", () => {
  const { daemon, visit } = benchDashboard();

  it("draws each page", () =>
    visit(
      "#settings/all",
      async (page) => {
        const script = await (await fetch(`${daemon.origin}/app.js`)).arrayBuffer();
        console.log(`script: ${Math.round(gzipSync(script).length / 1000)} kB gzipped`);
        await page.locator(".page-head").waitFor();
        for (const address of PAGES) await report(page, address, new CpuMeter(daemon, page));
      },
      { viewport: { width: 1440, height: 900 } },
    ));
});
