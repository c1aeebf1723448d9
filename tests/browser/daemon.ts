/** The real daemon, with a home and ports of its own. */
import { execFile, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer, type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { eventually } from "./eventually";

/** The root of the checkout, defined when the tests are bundled. */
declare const REPOSITORY: string;

export const WEB = path.join(REPOSITORY, "web");
export const FIXTURES = path.join(REPOSITORY, "tests/fixtures");
export const PROGRAM = path.resolve(REPOSITORY, process.env.TMA1_BUILD_DIR ?? "build", "tma1");

/** Both are held until both are known, so that they differ. */
async function twoFreePorts(): Promise<string[]> {
  const servers = [createServer().listen(0, "127.0.0.1"), createServer().listen(0, "127.0.0.1")];
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => String((server.address() as AddressInfo).port));
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

export class Daemon {
  readonly home = mkdtempSync(path.join(tmpdir(), "tma1-browser-"));
  private env: Record<string, string | undefined> | undefined;
  private child: ChildProcess | undefined;
  private log = "";

  /** `variables` are added to its environment. */
  constructor(private readonly variables: Record<string, string> = {}) {}

  get origin(): string {
    return `http://127.0.0.1:${this.env?.TMA1_PORT ?? ""}`;
  }

  get storeOrigin(): string {
    return `http://127.0.0.1:${this.env?.TMA1_GREPTIMEDB_HTTP_PORT ?? ""}`;
  }

  get pid(): number {
    return this.child?.pid ?? NaN;
  }

  /** Returns once everything in the home is stored. After stop(), the address stays the same. */
  async start(): Promise<void> {
    const [port, storePort] = await twoFreePorts();
    this.env ??= {
      PATH: process.env.PATH,
      HOME: this.home,
      TZ: "UTC",
      TMA1_PORT: port,
      TMA1_GREPTIMEDB_HTTP_PORT: storePort,
      TMA1_ENGINE: "builtin",
      TMA1_DATA_TTL: "forever",
      ...this.variables,
    };
    this.child = spawn(PROGRAM, [], { env: this.env, stdio: ["ignore", "ignore", "pipe"] });
    this.child.stderr?.on("data", (chunk: Buffer) => (this.log += chunk.toString()));
    await once(this.child, "spawn");
    await eventually(async () => {
      const token = await readFile(path.join(this.home, ".tma1/token"), "utf8").catch(() => "");
      const headers = { Authorization: `Bearer ${token.trim()}` };
      const reply = await fetch(`${this.origin}/status`, { headers }).catch(() => undefined);
      await reply?.arrayBuffer();
      if (!reply?.ok) throw new Error(`the daemon is not ready:\n${this.log}`);
    });
    await this.run("sync");
  }

  /** Runs a subcommand against this daemon and returns what it printed. */
  async run(...words: string[]): Promise<string> {
    return (await promisify(execFile)(PROGRAM, words, { env: this.env })).stdout;
  }

  /** Sends a hook as Claude Code would. */
  async hook(payload: object): Promise<void> {
    const body = JSON.stringify(payload);
    await (await fetch(`${this.origin}/api/hooks`, { method: "POST", body })).arrayBuffer();
  }

  async stop(): Promise<void> {
    const { child } = this;
    if (!child?.kill("SIGTERM")) return;
    const [code, signal] = (await once(child, "exit")) as [number | null, string | null];
    if (code !== 0)
      throw new Error(`the daemon ended with ${signal ?? String(code)}:\n${this.log}`);
  }

  async remove(): Promise<void> {
    try {
      await this.stop();
    } finally {
      rmSync(this.home, { recursive: true, force: true });
    }
  }
}
