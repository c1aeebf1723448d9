/** The frame: what it says about the daemon, when it refreshes, and its theme. */
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import type { Page } from "playwright-core";
import { startDashboard } from "./browser";
import { becomes } from "./eventually";
import { OPUS, writeSession } from "./history";
import { total } from "./screen";

/** Changes the real reply to /status, for states that the daemon passes through too quickly. */
function alterStatus(page: Page, status: number, changes: object): Promise<unknown> {
  return page.route("**/status", async (route) => {
    const real = (await (await route.fetch()).json()) as object;
    await route.fulfill({ status, json: { ...real, ...changes } });
  });
}

function setHidden(page: Page, hidden: boolean): Promise<void> {
  return page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, hidden);
}

describe("with no history", () => {
  const { daemon, visit } = startDashboard();

  it("says where tma1 looks and where to send OTLP", () =>
    visit("#usage/all", async (page) => {
      await page.getByRole("heading", { name: "No usage yet" }).waitFor();
      const shown = await page.locator("main").innerText();
      for (const place of ["~/.claude/projects", "~/.codex/sessions", daemon.origin]) {
        assert.ok(shown.includes(place), place);
      }
    }));

  it("shows the progress of an import, and warnings", () => {
    const ingest = { files_total: 40, files_pending: 40, numbers_pending: 10, queued_rows: 0 };
    return visit(
      "#usage/all",
      async (page) => {
        await page.getByRole("heading", { name: "Reading your history" }).waitFor();
        await page.getByText("30 of 40 files read").waitFor();
        await page.getByText("the <b>disk</b> is full").waitFor();
        await page.unrouteAll({ behavior: "wait" });
        await page.getByRole("heading", { name: "No usage yet" }).waitFor();
        await becomes(() => page.getByRole("progressbar").count(), 0);
      },
      {
        route: (page) => alterStatus(page, 200, { ingest, warnings: ["the <b>disk</b> is full"] }),
      },
    );
  });

  it("takes a file that waits for an import only when it goes on waiting", () => {
    const ingest = { files_total: 40, files_pending: 1, numbers_pending: 1, queued_rows: 0 };
    let release = (): void => undefined;
    const released = new Promise<void>((resolve) => (release = resolve));
    let polls = 0;
    return visit(
      "#usage/all",
      async (page) => {
        await page.getByRole("heading", { name: "No usage yet" }).waitFor();
        assert.equal(await page.getByRole("progressbar").count(), 0);
        release();
        await page.getByText("39 of 40 files read").waitFor();
      },
      {
        route: async (page) => {
          await alterStatus(page, 200, { ingest });
          await page.route("**/status", async (route) => {
            if (++polls > 1) await released;
            await route.fallback();
          });
        },
      },
    );
  });

  it("has room for every page's link beside the demo's mark", () =>
    visit(
      "#usage/all",
      async (page) => {
        await page.getByText("Sample data").waitFor();
        const links = page.locator(".header-links");
        assert.equal(await links.evaluate((row) => row.scrollWidth - row.clientWidth), 0);
      },
      {
        viewport: { width: 1241, height: 720 },
        route: (page) => alterStatus(page, 200, { demo: true }),
      },
    ));

  it("waits for a store that is not ready", () =>
    visit(
      "#usage/all",
      async (page) => {
        await page.getByRole("alert").getByText("the store is starting").waitFor();
        assert.equal(await page.getByText("No usage yet").count(), 0);
        await page.unrouteAll({ behavior: "wait" });
        await page.getByRole("heading", { name: "No usage yet" }).waitFor();
      },
      {
        requestsFail: true,
        route: (page) => alterStatus(page, 503, { error: "the store is starting" }),
      },
    ));

  it("shows the store's download as progress, not as a fault", () => {
    const download = { bytes: 30_000_000, total_bytes: 120_000_000 };
    return visit(
      "#usage/all",
      async (page) => {
        await page.getByRole("progressbar", { name: "Downloading the store" }).waitFor();
        await page.getByText("30 MB so far").waitFor();
        assert.equal(await page.getByRole("alert").count(), 0);
        await page.unrouteAll({ behavior: "wait" });
      },
      { requestsFail: true, route: (page) => alterStatus(page, 503, { download }) },
    );
  });

  it("speaks the browser's language, unless another was chosen", () =>
    visit(
      "",
      async (page) => {
        await page.getByRole("heading", { name: "Aún no hay uso" }).waitFor();
        await page.evaluate(() => localStorage.setItem("tma1-locale", "zh"));
        await page.reload();
        await page.getByRole("heading", { name: "还没有用量" }).waitFor();
        assert.equal(await page.locator("html").getAttribute("lang"), "zh");
      },
      { locale: "es-MX" },
    ));

  it("remembers the theme, and can follow the system's", () =>
    visit("#usage/all", async (page) => {
      const theme = (): Promise<string | null> => page.locator("html").getAttribute("data-theme");
      await becomes(theme, "dark");
      await page.getByRole("radio", { name: "Light" }).check();
      await page.reload();
      await becomes(theme, "light");
      assert.equal(await page.evaluate(() => localStorage.getItem("tma1-theme")), "light");

      await page.getByRole("radio", { name: "System" }).check();
      for (const colorScheme of ["dark", "light"] as const) {
        await page.emulateMedia({ colorScheme });
        await becomes(theme, colorScheme);
      }
    }));
});

describe("while agents work", () => {
  const call = { time: "2024-03-04T12:00:00Z", model: OPUS, output: 50_000 };
  const { daemon, visit } = startDashboard((home) => writeSession(home, call));

  /** Returns the number of calls that the page should then show. */
  async function addCall(page: Page): Promise<string> {
    const before = Number(await total(page, "Calls"));
    writeSession(daemon.home, call);
    await daemon.run("sync");
    return String(before + 1);
  }

  it("refreshes on a hook event, before its regular turn", () =>
    visit(
      "#usage/all",
      async (page) => {
        await page.waitForFunction(() => "streamIsOpen" in window);
        const calls = await addCall(page);
        const data = { session_id: "live", hook_event_name: "Stop", cwd: daemon.home };
        await page.request.post(`${daemon.origin}/api/hooks`, { data });
        await becomes(() => total(page, "Calls"), calls);
      },
      {
        prepare: (page) =>
          page.addInitScript(() => {
            class WatchedSource extends EventSource {
              constructor(url: string) {
                super(url);
                this.addEventListener("open", () => Object.assign(window, { streamIsOpen: true }));
              }
            }
            Object.assign(window, { EventSource: WatchedSource, setInterval: () => 0 });
          }),
      },
    ));

  it("asks only what needs the reader while hidden, and catches up when shown", () =>
    visit(
      "#usage/all",
      async (page) => {
        await page.getByRole("table", { name: "Breakdown" }).waitFor();
        const closed = page.waitForEvent("requestfailed", (request) =>
          request.url().endsWith("/api/hooks/stream"),
        );
        await setHidden(page, true);
        await closed;

        const calls = await addCall(page);
        await page.evaluate(() => {
          const real = window.fetch.bind(window);
          window.fetch = (...request) => {
            const isForNow =
              typeof request[0] === "string" && /\/(now|findings|budgets)$/.test(request[0]);
            if (document.hidden && !isForNow) console.error("a request from a hidden page");
            return real(...request);
          };
        });
        await page.clock.runFor("02:00");
        assert.notEqual(await total(page, "Calls"), calls);

        await setHidden(page, false);
        await becomes(() => total(page, "Calls"), calls);
      },
      // With nothing left to store, no refresh is under way when the page is hidden.
      { prepare: (page) => Promise.all([daemon.run("sync"), page.clock.install()]) },
    ));

  it("keeps the figures while the daemon is away, and reconnects", () =>
    visit(
      "#usage/all",
      async (page) => {
        const calls = await total(page, "Calls");
        await daemon.stop();
        await page.clock.fastForward("01:00");
        await page.getByRole("alert").getByText("The daemon is not answering").waitFor();
        assert.equal(await total(page, "Calls"), calls);

        writeSession(daemon.home, call);
        await daemon.start();
        await becomes(() => total(page, "Calls"), String(Number(calls) + 1));
        await becomes(() => page.getByRole("alert").count(), 0);
      },
      { requestsFail: true, prepare: (page) => page.clock.install() },
    ));
});
