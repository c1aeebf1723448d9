// Bundles the dashboard into ./dist with the packages in ./node_modules, both relative to the
// working directory. That lets CMake build from a directory of its own.
import { createRequire } from "node:module";
import path from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

const source = path.dirname(fileURLToPath(import.meta.url));

export const options = {
  entryPoints: [
    { in: path.join(source, "src/main.tsx"), out: "app" },
    { in: path.join(source, "public/index.html"), out: "index" },
    { in: path.join(source, "public/icon.svg"), out: "icon" },
  ],
  loader: { ".html": "copy", ".svg": "copy" },
  // An aliased package is looked up from the working directory, not from the importing file.
  alias: { marked: "marked", preact: "preact", uplot: "uplot" },
  outdir: "dist",
  bundle: true,
  minify: true,
  charset: "utf8",
  format: "iife",
  target: "es2022",
  logLevel: "warning",
};

if (path.basename(process.argv[1]) === "build.js") {
  const esbuild = createRequire(path.join(process.cwd(), "package.json"))("esbuild");
  await esbuild.build(options);
}
