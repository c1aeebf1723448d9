// Runs the *.test.ts of a directory, in one process, with Node's test runner. Node 18 reads no
// TypeScript, so they are bundled first, to a place where the test packages resolve.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import path from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { options } from "./build.js";

const web = path.dirname(fileURLToPath(import.meta.url));
const [directory, ...parts] = process.argv.slice(2);
const names = readdirSync(directory).filter(
  (name) =>
    name.endsWith(".test.ts") && (parts.length === 0 || parts.some((part) => name.includes(part))),
);
if (names.length === 0)
  throw new Error(`no test file in '${directory}' matches '${parts.join(" ")}'`);

const hasBrowser = existsSync(path.join(directory, "browser.ts"));
const entry = `
  import { after, describe } from "node:test";
  describe(${JSON.stringify(path.basename(directory))}, () => {
    ${hasBrowser ? 'after(require("./browser.ts").closeShared);' : ""}
    ${names.map((name) => `require("./${name}");`).join("\n")}
  });`;

if (hasBrowser && process.env.TMA1_FRESH_WEB) await build({ ...options, absWorkingDir: web });

const cache = path.join(web, "node_modules/.cache");
mkdirSync(cache, { recursive: true });
const folder = mkdtempSync(path.join(cache, "tests-"));
try {
  const outfile = path.join(folder, "tests.mjs");
  await build({
    stdin: { contents: entry, resolveDir: path.resolve(directory) },
    outfile,
    bundle: true,
    platform: "node",
    format: "esm",
    sourcemap: "inline",
    loader: { ".css": "empty" },
    external: ["@modelcontextprotocol/sdk", "axe-core", "playwright-core"],
    define: { REPOSITORY: JSON.stringify(path.dirname(web)) },
  });
  const run = spawnSync(process.execPath, ["--enable-source-maps", outfile], { stdio: "inherit" });
  if (run.status !== 0) process.exitCode = 1;
} finally {
  rmSync(folder, { recursive: true });
}
