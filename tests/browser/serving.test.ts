/** How the daemon serves the dashboard's files. */
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { gzipSync } from "node:zlib";
import { recordedDashboard } from "./browser";

const TYPES = {
  "/": "text/html; charset=utf-8",
  "/app.js": "text/javascript; charset=utf-8",
  "/app.css": "text/css; charset=utf-8",
  "/icon.svg": "image/svg+xml",
};

describe("the dashboard's files", () => {
  const { daemon } = recordedDashboard();

  it("come with their type and a policy that allows this origin only", async () => {
    for (const [path, type] of Object.entries(TYPES)) {
      const reply = await fetch(daemon.origin + path);
      assert.notEqual(await reply.text(), "");
      assert.equal(reply.headers.get("content-type"), type);
      assert.equal(reply.headers.get("x-content-type-options"), "nosniff");
      const policy = reply.headers.get("content-security-policy") ?? "";
      assert.match(policy, /default-src 'none'.*frame-ancestors 'none'/);
      assert.doesNotMatch(policy, /unsafe|\*|:/);
    }
  });

  it("hold less than 250 kB of gzipped script", async () => {
    const script = await (await fetch(`${daemon.origin}/app.js`)).arrayBuffer();
    assert.ok(gzipSync(script).length < 250_000);
  });

  it("are sent again only when the browser's copy differs", async () => {
    const ask = (path: string, held: string): Promise<Response> =>
      fetch(daemon.origin + path, { method: "HEAD", headers: { "If-None-Match": held } });
    const etag = (await ask("/app.js", '"old"')).headers.get("etag") ?? "";
    assert.equal((await ask("/app.js", etag)).status, 304);
    assert.equal((await ask("/app.js", `"old", W/${etag}`)).status, 304);
    assert.equal((await ask("/app.css", etag)).status, 200);
  });

  it("are the only ones", async () => {
    for (const path of ["/missing.js", "/app.js/", "//app.js", "/..%2Fpackage.json"]) {
      const reply = await fetch(daemon.origin + path);
      assert.equal(reply.status, 404, path);
      assert.ok("error" in ((await reply.json()) as object));
    }
  });
});
