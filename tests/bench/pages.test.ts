/**
 * How fast the dashboard's pages are drawn on a large history. It prints figures, and fails only
 * when a page does. In web/, with an optimised build:
 *
 *   TMA1_BUILD_DIR=../build TMA1_BENCH_MEGABYTES=1000 npm run bench
 */
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, describe, it } from "node:test";
import { gzipSync } from "node:zlib";
import type { Page } from "playwright-core";
import { closeShared, startDashboard } from "../browser/browser";
import { WEB } from "../browser/daemon";

const MEGABYTES = process.env.TMA1_BENCH_MEGABYTES ?? "1000";
const RUNS = 5;
const PAGE_TARGET_MS = 300;
const SESSION_TARGET_MS = 500;
const SCROLL_FRAMES = 120;
const LONG_SESSION = "00000000-0000-4000-8000-000000020000";
const LONG_SESSION_STEPS = 20_000;
const PAGES = [
  "now/all",
  "sessions/all",
  "usage/all",
  "usage/7d",
  "files/all",
  "claude-code/all",
  "claude-code/24h",
  "claude-code/cc-tools/all",
  "claude-code/cc-cost/all",
  "codex/all",
  "prompts/all",
  "anomalies/all",
  "sources/all",
  "sql/all",
];

/** Each turn is a prompt, eight commands with their results, and an answer: ten steps. */
function writeLongSession(home: string): void {
  const lines: string[] = [];
  const start = Date.now() - 86_400_000;
  function add(type: string, message: object): void {
    const timestamp = new Date(start + lines.length * 1000).toISOString();
    const ids = { sessionId: LONG_SESSION, uuid: `line-${lines.length}` };
    lines.push(JSON.stringify({ type, ...ids, timestamp, cwd: "/home/dev/long", message }));
  }
  function reply(id: string, block: object): void {
    const usage = { input_tokens: 5, output_tokens: 200, cache_read_input_tokens: 80_000 };
    add("assistant", { id, role: "assistant", model: "claude-opus-5", content: [block], usage });
  }
  for (let step = 0; step < LONG_SESSION_STEPS; step++) {
    const id = `long-${step}`;
    if (step % 10 === 0) add("user", { role: "user", content: `Do task ${step / 10}.` });
    else if (step % 10 === 9) reply(id, { type: "text", text: `Step **${step}** is done.` });
    else {
      reply(id, { type: "tool_use", id, name: "Bash", input: { command: `make part-${step}` } });
      const content = [{ type: "tool_result", tool_use_id: id, content: "built\n".repeat(40) }];
      add("user", { role: "user", content });
    }
  }
  const folder = path.join(home, ".claude/projects/-home-dev-long");
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, `${LONG_SESSION}.jsonl`), `${lines.join("\n")}\n`);
}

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

/** The time of each frame while the transcript scrolls by half a screen a frame. */
function scrollFrames(page: Page): Promise<number[]> {
  return page.locator(".sessions-steps").evaluate(async (list, count) => {
    const frame = (): Promise<number> => new Promise(requestAnimationFrame);
    const times: number[] = [];
    list.scrollTop = list.scrollHeight / 2;
    for (let last = await frame(); times.length < count;) {
      list.scrollTop += list.clientHeight / 2;
      const now = await frame();
      times.push(now - last);
      last = now;
    }
    return times;
  }, SCROLL_FRAMES);
}

function percentile(values: readonly number[], share: number): number {
  const sorted = [...values].sort((a, b) => a - b);
  return Math.round(sorted[Math.floor(share * (sorted.length - 1))] ?? NaN);
}

async function report(page: Page, address: string, target: number): Promise<void> {
  const times: number[] = [];
  for (let run = 0; run < RUNS; run++) {
    await timeToDraw(page, "settings/all");
    times.push(await timeToDraw(page, address));
  }
  const median = percentile(times, 0.5);
  const verdict = median > target ? `  over ${target} ms` : "";
  const figures = `median ${median} ms, slowest ${percentile(times, 1)} ms`;
  console.log(`${address.slice(0, 30).padEnd(32)}${figures}${verdict}`);
}

describe(`the dashboard on ${MEGABYTES} MB of history`, () => {
  after(closeShared);
  const { daemon, visit } = startDashboard((home) => {
    const maker = path.join(WEB, "../tests/bench/make_history.py");
    execFileSync("python3", [maker, "--out", home, "--megabytes", MEGABYTES]);
    writeLongSession(home);
  });

  it("draws each page", () =>
    visit(
      "#settings/all",
      async (page) => {
        const script = await (await fetch(`${daemon.origin}/app.js`)).arrayBuffer();
        console.log(`script: ${Math.round(gzipSync(script).length / 1000)} kB gzipped`);
        await page.locator(".page-head").waitFor();
        for (const address of PAGES) await report(page, address, PAGE_TARGET_MS);
        await report(page, `sessions/sess-list/${LONG_SESSION}/all`, SESSION_TARGET_MS);
        const frames = await scrollFrames(page);
        const [median, slow] = [percentile(frames, 0.5), percentile(frames, 0.95)];
        console.log(`scrolling it: median frame ${median} ms, 95th percentile ${slow} ms`);
      },
      { viewport: { width: 1440, height: 900 } },
    ));
});
