/** Times a session of 20,000 events: its route, the daemon's loop meanwhile, and the page. */
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, describe, it } from "node:test";
import { closeShared, startDashboard } from "../browser/browser";

const SESSION = "long";
const ROUNDS = 5000;
const RUNS = 7;
const START = Date.parse("2026-01-05T09:00:00Z");
const PROSE = "The **total** is computed in `cart.js`, and the test expects another value. ";

/** A round is four events: a prompt or a thought, a reply, a tool call and its result. */
function linesOf(round: number): object[] {
  const id = `toolu_${String(round).padStart(24, "0")}`;
  const usage = {
    input_tokens: 5,
    output_tokens: 200,
    cache_read_input_tokens: 20_000 + 300 * (round % 500),
    cache_creation_input_tokens: 300,
  };
  const reply = (block: object): object => ({
    role: "assistant",
    id: `msg_${round}`,
    model: "claude-sonnet-4-6",
    content: [block],
    usage,
  });
  const tool =
    round % 2
      ? { name: "Bash", input: { command: `npm test -- --grep 'case ${round}' 2>&1 | tail -40` } }
      : { name: "Read", input: { file_path: `/home/dev/shop/src/part${round % 200}.js` } };
  const result = { tool_use_id: id, content: PROSE.repeat(20), is_error: round % 25 === 1 };
  return [
    round % 20
      ? reply({ type: "thinking", thinking: PROSE.repeat(5) })
      : { role: "user", content: `Fix case ${round}.` },
    reply({ type: "text", text: PROSE.repeat(1 + (round % 4)) }),
    reply({ type: "tool_use", id, ...tool }),
    { role: "user", content: [{ type: "tool_result", ...result }] },
  ];
}

function writeHistory(home: string): void {
  const messages = Array.from({ length: ROUNDS }, (_, round) => linesOf(round)).flat();
  const lines = messages.map((message, index) =>
    JSON.stringify({
      type: (message as { role: string }).role,
      sessionId: SESSION,
      uuid: `line-${index}`,
      timestamp: new Date(START + 1000 * index).toISOString(),
      cwd: "/home/dev/shop",
      message,
    }),
  );
  const folder = path.join(home, ".claude/projects/-home-dev-shop");
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, `${SESSION}.jsonl`), `${lines.join("\n")}\n`);
}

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
  const { daemon, visit } = startDashboard(writeHistory);
  after(closeShared);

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
