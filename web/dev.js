// Serves the dashboard from its sources, bundled on every load, on a free local port. All other
// requests go to the daemon at the port given: node dev.js 14318
import console from "node:console";
import { createServer, request as forward } from "node:http";
import path from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { context } from "esbuild";
import { options } from "./build.js";

const HOST = "127.0.0.1";
const TYPES = { "/app.js": "text/javascript", "/app.css": "text/css" };

const port = Number(process.argv[2]);
if (!port) throw new Error("usage: node dev.js <the daemon's port>");
const absWorkingDir = path.dirname(fileURLToPath(import.meta.url));
const bundler = await context({ ...options, absWorkingDir, minify: false, write: false });

async function serveBundled(name, response) {
  const { outputFiles = [] } = await bundler.rebuild().catch(() => ({}));
  const file = outputFiles.find((each) => each.path.endsWith(name));
  response.writeHead(file ? 200 : 500, { "Content-Type": `${TYPES[name]}; charset=utf-8` });
  response.end(file?.contents);
}

/** Only our own address becomes the daemon's, so that it still refuses every other. */
function passOn(request, response) {
  const headers = { ...request.headers };
  const own = `${HOST}:${request.socket.localPort}`;
  if (headers.host === own) headers.host = `${HOST}:${port}`;
  if (headers.origin === `http://${own}`) headers.origin = `http://${HOST}:${port}`;
  const target = { host: HOST, port, method: request.method, path: request.url, headers };
  const passed = forward(target, (reply) => {
    response.writeHead(reply.statusCode, reply.headers).flushHeaders();
    reply.pipe(response);
  });
  passed.on("error", () => response.destroy());
  response.on("close", () => passed.destroy());
  request.pipe(passed);
}

const server = createServer((request, response) => {
  if (Object.hasOwn(TYPES, request.url)) void serveBundled(request.url, response);
  else passOn(request, response);
});
server.listen(0, HOST, () => console.log(`http://${HOST}:${server.address().port}`));
