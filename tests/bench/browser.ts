/**
 * The daemon that the dashboard's benchmarks share, on a generated history and one long session.
 * In web/, with an optimised build:
 *
 *   TMA1_BUILD_DIR=build TMA1_BENCH_MEGABYTES=1000 npm run bench
 *
 * With TMA1_BENCH_HOME, the history and its import are kept in that folder for the next run.
 */
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { before } from "node:test";
import { afterAll, visitor, type Dashboard } from "../browser/browser";
import { Daemon, WEB } from "../browser/daemon";

export { closeShared } from "../browser/browser";

const MEGABYTES = process.env.TMA1_BENCH_MEGABYTES ?? "1000";
const KEPT_HOME = process.env.TMA1_BENCH_HOME;
export const SESSION = "long";
const LONG_FILE = `.claude/projects/-home-dev-shop/${SESSION}.jsonl`;
const ROUNDS = 5000;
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

function writeLongSession(file: string): void {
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
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, `${lines.join("\n")}\n`);
}

const daemon = new Daemon(KEPT_HOME ? { HOME: KEPT_HOME } : {});
let started: Promise<void> | undefined;

async function start(): Promise<void> {
  afterAll(() => daemon.remove());
  const home = KEPT_HOME ?? daemon.home;
  if (!existsSync(path.join(home, ".claude"))) {
    const maker = path.join(WEB, "../tests/bench/make_history.py");
    execFileSync("python3", [maker, "--out", home, "--megabytes", MEGABYTES]);
  }
  if (!existsSync(path.join(home, LONG_FILE))) writeLongSession(path.join(home, LONG_FILE));
  await daemon.start();
}

export function benchDashboard(): Dashboard {
  before(() => (started ??= start()));
  return { daemon, visit: visitor(daemon) };
}
