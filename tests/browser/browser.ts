/** The Chromium on PATH, pointed at a daemon. All suites run in one process, and share it. */
import assert from "node:assert/strict";
import { cpSync, existsSync } from "node:fs";
import path from "node:path";
import { after, before } from "node:test";
import axe from "axe-core";
import { chromium, type Browser, type BrowserContextOptions, type Page } from "playwright-core";
import { Daemon, FIXTURES, WEB } from "./daemon";
import { becomes, PATIENCE_MS } from "./eventually";

const PROFILE = { locale: "en-US", timezoneId: "UTC", reducedMotion: "reduce" } as const;
const VIEWPORT = { width: 1280, height: 720 };

/** The headless shell has the same engine, and spends nothing on a window that nobody sees. */
function findChromium(): string {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const found = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => folders.map((folder) => path.join(folder, name)))
    .find((candidate) => existsSync(candidate));
  if (!found) throw new Error("no chromium on PATH");
  return found;
}

interface VisitOptions extends BrowserContextOptions {
  /** Runs before the page loads. */
  prepare?: (page: Page) => Promise<unknown>;
  /** The same for page.route alone, which needs no new profile. */
  route?: (page: Page) => Promise<unknown>;
  /** The test makes requests fail, which the browser reports on its console. */
  requestsFail?: boolean;
}

export type Visit = (
  hash: string,
  act: (page: Page) => Promise<void>,
  options?: VisitOptions,
) => Promise<void>;

export interface Dashboard {
  daemon: Daemon;
  /**
   * Loads the address afresh and runs `act`. Fails on any console message, and on a request to
   * another origin. With no option but `viewport`, `route` or `requestsFail` it reuses a tab,
   * which is several times cheaper than a new profile.
   */
  visit: Visit;
}

let browser: Promise<Browser> | undefined;
let sharedTab: Promise<Page> | undefined;
const cleanups: (() => Promise<unknown>)[] = [];

/** Runs `cleanup` after the last suite. */
export function afterAll(cleanup: () => Promise<unknown>): void {
  cleanups.push(cleanup);
}

/** For the runner. */
export async function closeShared(): Promise<void> {
  await (await browser)?.close();
  await Promise.all(cleanups.map((cleanup) => cleanup()));
}

export async function newTab(profile: BrowserContextOptions = {}): Promise<Page> {
  const args = ["--disable-gpu", "--disable-quic"];
  browser ??= chromium.launch({ executablePath: findChromium(), args });
  const page = await (await browser).newPage({ ...PROFILE, ...profile });
  page.setDefaultTimeout(PATIENCE_MS);
  return page;
}

/** Collects what goes wrong in the page, until the returned function is called. */
function watch(page: Page, origin: string, requestsFail: boolean): () => string[] {
  const problems: string[] = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => {
    const expected = requestsFail && message.text().startsWith("Failed to load resource");
    if (!expected) problems.push(message.text());
  });
  page.on("request", (request) => {
    // The browser draws its own date picker's icon from a data: address.
    const url = new URL(request.url());
    if (url.origin !== origin && url.protocol !== "data:") problems.push(request.url());
  });
  return () => {
    for (const event of ["pageerror", "console", "request"]) page.removeAllListeners(event);
    return problems;
  };
}

/** Serves the files of `npm run build` in place of those in the program. */
async function useFreshBundle(page: Page): Promise<void> {
  await page.route(/\/app\.(js|css)$/, (route) =>
    route.fulfill({ path: path.join(WEB, "dist", path.basename(route.request().url())) }),
  );
}

/** Leaves the shared tab as a new one would be. Its files stay cached, and its process alive. */
async function reset(page: Page): Promise<void> {
  await page.unrouteAll({ behavior: "ignoreErrors" });
  if (page.url().startsWith("http")) await page.evaluate(() => localStorage.clear());
  // Any page of the daemon's would ask for an icon, and that could reach the next test.
  await page.goto("about:blank");
  await page.emulateMedia({ colorScheme: "light" });
  await page.mouse.move(0, 0);
}

export function visitor(server: { origin: string }): Visit {
  return async (hash, act, options = {}) => {
    const { prepare, route, requestsFail = false, viewport, ...profile } = options;
    const shares = !prepare && Object.keys(profile).length === 0;
    const page = await (shares ? (sharedTab ??= newTab()) : newTab(profile));
    const stopWatching = watch(page, server.origin, requestsFail);
    try {
      await page.setViewportSize(viewport ?? VIEWPORT);
      if (process.env.TMA1_FRESH_WEB) await useFreshBundle(page);
      await prepare?.(page);
      await route?.(page);
      await page.goto(`${server.origin}/${hash}`);
      await act(page);
      assert.deepEqual(stopWatching(), []);
    } finally {
      stopWatching();
      await (shares ? reset(page) : page.close());
    }
  };
}

/** Gives the enclosing suite a daemon of its own, on the home that `fill` writes. */
export function startDashboard(
  fill?: (home: string) => void,
  variables?: Record<string, string>,
): Dashboard {
  const daemon = new Daemon(variables);
  before(async () => {
    fill?.(daemon.home);
    await daemon.start();
  });
  after(() => daemon.remove());
  return { daemon, visit: visitor(daemon) };
}

let recordings: { daemon: Daemon; started?: Promise<void> } | undefined;

export function copyRecordings(home: string): void {
  for (const agent of ["claude-code", "codex"]) {
    cpSync(path.join(FIXTURES, agent, "home"), home, { recursive: true });
  }
}

async function startRecordings(daemon: Daemon): Promise<void> {
  afterAll(() => daemon.remove());
  copyRecordings(daemon.home);
  await daemon.start();
}

/** One daemon for every suite that asks, on Claude Code's and Codex's recordings. Only read it. */
export function recordedDashboard(): Dashboard {
  const shared = (recordings ??= { daemon: new Daemon() });
  before(() => (shared.started ??= startRecordings(shared.daemon)));
  return { daemon: shared.daemon, visit: visitor(shared.daemon) };
}

async function accessibilityFindings(page: Page): Promise<string[]> {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  // Later rows are like the first, and slow to check. Preloading refetches the styles.
  const { violations } = await page.evaluate<axe.AxeResults>(
    `axe.run({ exclude: "tbody tr:nth-child(n + 4), main li:nth-child(n + 9)" },
      { preload: false, resultTypes: ["violations"] })`,
  );
  return violations.map(({ id, nodes }) => `${id}: ${nodes[0]?.html ?? ""}`);
}

/** Fails on any finding of axe that outlasts a redrawing. It takes about a second. */
export function checkAccessibility(page: Page): Promise<void> {
  return becomes(() => accessibilityFindings(page), []);
}

/** Fails when the page stays wider than its window. A chart follows a resize a frame later. */
export async function checkFits(page: Page): Promise<void> {
  const width = (): Promise<number> => page.evaluate(() => document.documentElement.scrollWidth);
  await becomes(width, page.viewportSize()?.width);
}
