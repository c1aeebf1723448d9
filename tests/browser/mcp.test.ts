/** The official MCP client lists and calls every tool. No browser takes part. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, before, describe, it } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { Daemon, PROGRAM } from "./daemon";
import { eventually } from "./eventually";

const MINE = "claude-session";
const NEWER = "newer-claude-session";
const THEIRS = "codex-session";
const TOOL_USE_ID = "toolu_asks_tma1";

interface Example {
  arguments?: Record<string, unknown>;
  /** Values in the result, each under the path that leads to it. */
  holds: Record<string, unknown>;
}

const EXAMPLES: Record<string, Example> = {
  get_context_bundle: { holds: { project: "shop", "session.SessionID": MINE } },
  get_session_state: {
    arguments: { verbose: true },
    holds: { "session.SessionID": MINE, "session.AgentSource": "claude_code" },
  },
  get_anomalies: { holds: { session_id: MINE, count: 0 } },
  get_build_status: { holds: { project: "shop", tag: "lint", last_exit_code: 0 } },
  get_external_changes: { arguments: { since_min: 5 }, holds: { project: "shop" } },
  get_project_state: { holds: { project: "shop", language: "go" } },
  get_peer_sessions: { holds: { count: 1, "sessions.0.session_id": THEIRS } },
  search_sessions: {
    arguments: { query: "walrus" },
    holds: { count: 1, "sessions.0.snippets.0.text": "make walrus" },
  },
  get_session_transcript: {
    arguments: { session_id: "codex-s" },
    holds: { session_id: THEIRS, agent_source: "codex" },
  },
  exec_query: {
    arguments: { sql: "SELECT count(*) AS n FROM tma1_sessions" },
    holds: { columns: ["n"], rows: [[3]] },
  },
};

function valueAt(result: unknown, place: string): unknown {
  return place
    .split(".")
    .reduce((value, name) => (value as Record<string, unknown> | undefined)?.[name], result);
}

describe("the MCP server", () => {
  const client = new Client({ name: "test", version: "1" });
  let daemon: Daemon;

  before(async () => {
    daemon = new Daemon();
    const cwd = path.join(realpathSync(daemon.home), "shop");
    mkdirSync(cwd);
    writeFileSync(path.join(cwd, "go.mod"), "module shop\n");
    await daemon.start();
    for (const [source, session, id, command] of [
      ["codex", THEIRS, "call_1", "make walrus"],
      ["claude_code", MINE, TOOL_USE_ID, "ls"],
      ["claude_code", NEWER, "toolu_other", "pwd"],
    ] as const) {
      const call = { tool_name: "Bash", tool_use_id: id, tool_input: { command } };
      for (const event of ["SessionStart", "PreToolUse"]) {
        const hook = { session_id: session, cwd, hook_event_name: event };
        const reply = await fetch(`${daemon.origin}/api/hooks?source=${source}`, {
          method: "POST",
          body: JSON.stringify(event === "PreToolUse" ? { ...hook, ...call } : hook),
        });
        await reply.arrayBuffer();
      }
    }
    const port = new URL(daemon.origin).port;
    const env = { HOME: daemon.home, TMA1_PORT: port, TMA1_MCP_CALLER: "claude_code" };
    execFileSync(PROGRAM, ["build", "--tag", "lint", "--", "/bin/sh", "-c", ":"], { cwd, env });
    await daemon.run("sync");
    await client.connect(
      new StdioClientTransport({ command: PROGRAM, args: ["mcp-serve"], cwd, env }),
    );
  });

  after(async () => {
    await client.close();
    await daemon.remove();
  });

  it("lists the ten telemetry tools as read-only", async () => {
    const { tools } = await client.listTools();
    const names = tools.filter((tool) => tool.annotations?.readOnlyHint).map((tool) => tool.name);
    assert.deepEqual(names.slice(0, 10), Object.keys(EXAMPLES));
    assert.equal(client.getServerVersion()?.name, "tma1");
    assert.match(client.getInstructions() ?? "", /search_sessions/);
    await client.ping();
  });

  for (const [name, example] of Object.entries(EXAMPLES)) {
    it(`answers ${name}`, async () => {
      // A project is indexed in the background.
      await eventually(async () => {
        const _meta = { "claudecode/toolUseId": TOOL_USE_ID };
        const reply = await client.callTool({ name, arguments: example.arguments, _meta });
        const text = String(valueAt(reply, "content.0.text"));
        assert.ok(!reply.isError, text);
        const result: unknown = JSON.parse(text);
        for (const [place, value] of Object.entries(example.holds))
          assert.deepEqual(valueAt(result, place), value, `${place} in ${text}`);
      });
    });
  }
});
