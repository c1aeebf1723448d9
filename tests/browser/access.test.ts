/** What a page of another origin can do through the daemon's port and the store's: nothing. */
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { describe, it } from "node:test";
import type { Page } from "playwright-core";
import { newTab, startDashboard } from "./browser";
import { becomes } from "./eventually";

const HOOK = JSON.stringify({ session_id: "forged", hook_event_name: "Stop", padding: "=" });
const WRITE = "CREATE TABLE forged (ts TIMESTAMP TIME INDEX)";

/** Runs in the foreign page. Returns whatever it could read. */
async function tryEveryWay({ url, body }: { url: string; body: string }): Promise<string[]> {
  const read: string[] = [];
  const settled = (element: HTMLElement): Promise<unknown> =>
    new Promise((resolve) => {
      element.onload = element.onerror = resolve;
      document.body.append(element);
    });

  for (const mode of ["cors", "no-cors"] as const) {
    for (const sent of [{}, { method: "POST", body }]) {
      const reply = await fetch(url, { mode, ...sent }).catch(() => undefined);
      read.push((await reply?.text()) ?? "");
    }
  }
  await settled(Object.assign(new Image(), { src: url }));
  await settled(Object.assign(document.createElement("script"), { src: url }));

  const frame = Object.assign(document.createElement("iframe"), { name: `frame${Math.random()}` });
  await settled(frame);
  const form = document.createElement("form");
  Object.assign(form, { action: url, method: "POST", enctype: "text/plain", target: frame.name });
  const [name, value] = body.split("=");
  form.append(Object.assign(document.createElement("input"), { name, value }));
  document.body.append(form);
  await new Promise((resolve) => {
    frame.onload = resolve;
    form.submit();
  });
  read.push(frame.contentDocument?.body.textContent ?? "");

  const stream = new EventSource(url);
  const opened = await new Promise<Event>((resolve) => (stream.onopen = stream.onerror = resolve));
  stream.close();
  if (opened.type === "open") read.push("the stream opened");
  return read.filter((text) => text !== "");
}

async function onForeignPage(
  act: (page: Page, refused: () => Promise<number[]>) => Promise<void>,
): Promise<void> {
  const server = createServer((_request, reply) =>
    reply.end('<!doctype html><link rel=icon href="data:,"><body>'),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const page = await newTab();
  try {
    await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
    // The page is shown no status, but the browser's own record has each one.
    const statuses: number[] = [];
    const tools = await page.context().newCDPSession(page);
    tools.on("Network.responseReceivedExtraInfo", ({ statusCode }) => statuses.push(statusCode));
    await tools.send("Network.enable");
    await act(page, () => Promise.resolve([...new Set(statuses)]));
  } finally {
    await page.close();
    server.close();
  }
}

describe("another origin", () => {
  const { daemon } = startDashboard(undefined, { TMA1_GREPTIMEDB_AUTH: "off" });

  it("can neither read nor write through either port, even with the store's password off", () =>
    onForeignPage(async (page, statuses) => {
      const targets = [
        { url: `${daemon.origin}/api/hooks`, body: HOOK },
        { url: `${daemon.origin}/api/hooks/stream`, body: HOOK },
        { url: `${daemon.origin.replace("127.0.0.1", "localhost")}/api/usage`, body: HOOK },
        { url: `${daemon.storeOrigin}/v1/sql?sql=${WRITE}`, body: `sql=${WRITE}` },
      ];
      for (const target of targets) assert.deepEqual(await page.evaluate(tryEveryWay, target), []);
      await becomes(statuses, [403]);
      assert.doesNotMatch(await daemon.run("sql", "SHOW TABLES"), /forged/);
      assert.doesNotMatch(await daemon.run("sql", "SELECT * FROM tma1_hook_events"), /forged/);
    }));

  it("may link to the dashboard", () =>
    onForeignPage(async (page) => {
      await page.evaluate((url) => location.assign(url), daemon.origin);
      await page.getByRole("heading", { name: "Now", level: 1 }).waitFor();
    }));

  it("is refused under a name of its own for this machine", async () => {
    const page = await newTab();
    for (const origin of [daemon.origin, daemon.storeOrigin]) {
      const reply = await page.goto(`${origin.replace("127.0.0.1", "rebound.localhost")}/health`);
      assert.equal(reply?.status(), 403);
    }
    await page.close();
  });
});

describe("a daemon that listens beyond loopback", () => {
  const { daemon } = startDashboard(undefined, { TMA1_HOST: "0.0.0.0" });

  it("shows a browser nothing until tma1 open has signed it in", async () => {
    const page = await newTab();
    await page.goto(daemon.origin);
    await page.getByText("This browser is not signed in").waitFor();

    const link = new URL((await daemon.run("open", "--no-open")).trim());
    const stream = page.waitForResponse((reply) => reply.url().includes("/api/hooks/stream"));
    await page.goto(`${daemon.origin}/${link.search}`);
    assert.equal((await stream).status(), 200);
    assert.equal(new URL(page.url()).search, "");
    await page.reload();
    await page.locator('.health[data-state="ready"]').waitFor();
    assert.deepEqual(await page.context().cookies(), []);
    await page.close();
  });
});
