/** The page against what the recorded agents truly used. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, it } from "node:test";
import { recordedDashboard } from "./browser";
import { FIXTURES } from "./daemon";
import { becomes } from "./eventually";
import { choose, columns, grouped, kinds, legend, tableRows, total } from "./screen";

type ByModel = Record<string, Record<string, number>>;

const HEADINGS = ["Calls", "Input", "Output", "Cache read", "Cache write"] as const;
type Truth = { agent: string; model: string } & Record<(typeof HEADINGS)[number], number>;

function expected(agent: string): unknown {
  return JSON.parse(readFileSync(path.join(FIXTURES, agent, "expected.json"), "utf8"));
}

function readTruth(): Truth[] {
  const claude = expected("claude-code") as {
    totals: { in_transcripts: ByModel; in_call_record: ByModel };
  };
  const codex = expected("codex") as { in_rollouts: ByModel };
  const parts: [string, ByModel][] = [
    ["Claude Code", claude.totals.in_transcripts],
    ["Claude Code", claude.totals.in_call_record],
    ["Codex", codex.in_rollouts],
  ];
  return parts.flatMap(([agent, models]) =>
    Object.entries(models).map(([model, counts]) => {
      const count = (name: string): number => counts[name] ?? 0;
      return {
        agent,
        model,
        Calls: count("calls"),
        Input: count("input") + count("uncached_input") - count("cache_write"),
        Output: count("output"),
        "Cache read": count("cache_read"),
        "Cache write": count("cache_write") + count("cache_write_5m") + count("cache_write_1h"),
      };
    }),
  );
}

const TRUTH = readTruth();

function sum(rows: Truth[], ...headings: (typeof HEADINGS)[number][]): number {
  return rows.flatMap((row) => headings.map((name) => row[name])).reduce((a, b) => a + b, 0);
}

function figures(rows: Truth[]): string[] {
  return HEADINGS.map((heading) => grouped(sum(rows, heading)));
}

describe("the recordings", () => {
  const { daemon, visit } = recordedDashboard();

  it("shows the totals of the whole history", () =>
    visit("#usage/all", async (page) => {
      const tokens = (["Input", "Cache read", "Cache write", "Output"] as const).map(
        (name) => `${name} | ${grouped(sum(TRUTH, name))}`,
      );
      await becomes(
        async () => (await kinds(page)).map((row) => row.replace(/ \| \$.*/, "")),
        tokens,
      );
      assert.equal(await total(page, "Calls"), grouped(sum(TRUTH, "Calls")));
      const share = sum(TRUTH, "Cache read") / sum(TRUTH, "Input", "Cache read", "Cache write");
      assert.equal(await total(page, "Cache hit"), `${Number((share * 100).toFixed(1))}%`);
    }));

  it("groups by agent and model", () =>
    visit("#usage/all", async (page) => {
      await choose(page, "Group by", "Agent");
      await choose(page, "Then by", "Model");
      const lines = TRUTH.map(({ agent, model }) =>
        [agent, model, ...figures(TRUTH.filter((row) => row.model === model))].join(" | "),
      );
      await becomes(
        async () => (await columns(page, "Agent", "Model", ...HEADINGS)).sort(),
        [...new Set(lines)].sort(),
      );
    }));

  it("has the same total row for every grouping", () =>
    visit("#usage/all", async (page) => {
      for (const key of ["Day", "Week", "Month", "Agent", "Model", "Branch", "Session"]) {
        await choose(page, "Group by", key);
        await becomes(async () => {
          const [footer] = await tableRows(page, "tfoot");
          return [key, ...HEADINGS].map((heading) => footer?.[heading]);
        }, ["Total", ...figures(TRUTH)]);
      }
      assert.ok((await columns(page, "Session")).includes("Is the build green? (Branch)"));
    }));

  it("stacks each agent's tokens", () =>
    visit("#usage/all?chart=tokens&stack=agent", async (page) => {
      const entries = ["Claude Code", "Codex"].flatMap((agent) => {
        const rows = TRUTH.filter((row) => row.agent === agent);
        return [agent, grouped(sum(rows, "Input", "Output", "Cache read", "Cache write"))];
      });
      await becomes(() => legend(page), entries);
    }));

  it("prints each cost as `tma1 usage` does", () =>
    visit("#usage/all?by=model", async (page) => {
      const printed = (await daemon.run("usage", "--by", "model")).split("\n");
      const rows = [...(await tableRows(page)), ...(await tableRows(page, "tfoot"))];
      assert.equal(rows.length, new Set(TRUTH.map(({ model }) => model)).size + 1);
      for (const { Model = "", Cost } of rows) {
        const line = printed.find((each) => each.trimStart().startsWith(`${Model} `));
        assert.equal(Cost, line?.trim().split(/\s+/).at(-1), Model);
      }
      assert.equal(await total(page, "Cost"), rows.at(-1)?.Cost);
    }));
});
