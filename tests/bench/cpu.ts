/** The CPU time that a page costs, which other work on the machine changes little. */
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import type { Page } from "playwright-core";
import type { Daemon } from "../browser/daemon";

const MS_PER_TICK = 10;

function cpuMsOf(pid: number): number {
  const file = `/proc/${pid}/stat`;
  if (existsSync(file)) {
    const fields = readFileSync(file, "utf8").split(") ").at(-1)?.split(" ") ?? [];
    return (Number(fields[11]) + Number(fields[12])) * MS_PER_TICK;
  }
  const clock = execFileSync("ps", ["-o", "time=", "-p", String(pid)], { encoding: "utf8" });
  return 1000 * clock.split(":").reduce((seconds, part) => 60 * seconds + Number(part), 0);
}

/** Adds up what the daemon, the store and the page's process spend while `during` runs. */
export class CpuMeter {
  private readonly spent = new Map<string, number>();
  private runs = 0;

  constructor(
    private readonly daemon: Daemon,
    private readonly page: Page,
  ) {}

  private async read(): Promise<Map<string, number>> {
    const status = (await (await fetch(`${this.daemon.origin}/status`)).json()) as {
      store_pid: number;
    };
    const browser = await this.page.context().browser()?.newBrowserCDPSession();
    const processes = (await browser?.send("SystemInfo.getProcessInfo"))?.processInfo ?? [];
    await browser?.detach();
    const renderers = processes.filter(({ type }) => type === "renderer");
    return new Map([
      ["daemon", cpuMsOf(this.daemon.pid)],
      ["store", cpuMsOf(status.store_pid)],
      ["renderer", 1000 * renderers.reduce((sum, { cpuTime }) => sum + cpuTime, 0)],
    ]);
  }

  async during<T>(act: () => Promise<T>): Promise<T> {
    const before = await this.read();
    const result = await act();
    for (const [name, ms] of await this.read())
      this.spent.set(name, (this.spent.get(name) ?? 0) + ms - (before.get(name) ?? 0));
    this.runs += 1;
    return result;
  }

  /** The mean of the runs. */
  toString(): string {
    const parts = [...this.spent].map(([name, ms]) => `${name} ${Math.round(ms / this.runs)}`);
    return `CPU: ${parts.join(", ")} ms`;
  }
}
