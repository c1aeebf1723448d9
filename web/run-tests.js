// Runs each *.test.ts of a directory with Node's test runner, one file at a time. Node 18 reads no
// TypeScript, so they are bundled first, to a place where the test packages resolve.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import path from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const web = path.dirname(fileURLToPath(import.meta.url));
const [directory, filter = ""] = process.argv.slice(2);
const names = readdirSync(directory).filter(
  (name) => name.endsWith(".test.ts") && name.includes(filter),
);
if (names.length === 0) throw new Error(`no test file in '${directory}' matches '${filter}'`);

for (const name of names) {
  const outfile = path.join(web, "node_modules/.cache/tests", `${name}.mjs`);
  await build({
    entryPoints: [path.join(directory, name)],
    outfile,
    bundle: true,
    platform: "node",
    format: "esm",
    sourcemap: "inline",
    external: ["axe-core", "playwright-core"],
    define: { REPOSITORY: JSON.stringify(path.dirname(web)) },
  });
  const run = spawnSync(process.execPath, ["--enable-source-maps", outfile], { stdio: "inherit" });
  if (run.status !== 0) process.exitCode = 1;
}
