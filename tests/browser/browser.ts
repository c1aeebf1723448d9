/** The Chromium on PATH, pointed at a daemon. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import path from "node:path";
import { after, before } from "node:test";
import { chromium, type Browser, type BrowserContextOptions, type Page } from "playwright-core";
import { Daemon } from "./daemon";
import { PATIENCE_MS } from "./eventually";

function findChromium(): string {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const found = ["chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => folders.map((folder) => path.join(folder, name)))
    .find((candidate) => existsSync(candidate));
  if (!found) throw new Error("no chromium on PATH");
  return found;
}

interface VisitOptions extends BrowserContextOptions {
  /** Runs before the page loads. */
  prepare?: (page: Page) => Promise<unknown>;
  /** The test makes requests fail, which the browser reports on its console. */
  requestsFail?: boolean;
}

export interface Dashboard {
  daemon: Daemon;
  /** Runs `act` in a new profile. Fails on any console error or request to another origin. */
  visit: (
    hash: string,
    act: (page: Page) => Promise<void>,
    options?: VisitOptions,
  ) => Promise<void>;
}

/** Gives the enclosing suite a browser, and a daemon on the home that `fill` writes. */
export function startDashboard(fill?: (home: string) => void): Dashboard {
  const daemon = new Daemon();
  let browser: Browser | undefined;

  before(async () => {
    fill?.(daemon.home);
    await daemon.start();
    const args = ["--disable-gpu", "--disable-quic"];
    browser = await chromium.launch({ executablePath: findChromium(), args });
  });
  after(async () => {
    await browser?.close();
    await daemon.remove();
  });

  const visit: Dashboard["visit"] = async (hash, act, options = {}) => {
    assert.ok(browser);
    const { prepare, requestsFail, ...profile } = options;
    const page = await browser.newPage({ locale: "en-US", timezoneId: "UTC", ...profile });
    const problems: string[] = [];
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (message) => {
      const expected = requestsFail && message.text().startsWith("Failed to load resource");
      if (!expected) problems.push(message.text());
    });
    page.on("request", (request) => {
      // The browser draws its own date picker's icon from a data: address.
      const { origin, protocol } = new URL(request.url());
      if (origin !== daemon.origin && protocol !== "data:") problems.push(request.url());
    });
    try {
      await prepare?.(page);
      await page.goto(`${daemon.origin}/${hash}`);
      await act(page);
      assert.deepEqual(problems, []);
    } finally {
      await page.close();
    }
  };
  return { daemon, visit };
}
