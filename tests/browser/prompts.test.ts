/** Prompts and Settings. Scores are worked out from the points in docs/reference/prompts.md. */
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, before, describe, it } from "node:test";
import type { Locator, Page } from "playwright-core";
import { checkAccessibility, checkFits, startDashboard } from "./browser";
import { becomes } from "./eventually";
import { SONNET } from "./history";
import { startProvider, type Provider } from "./provider";
import { choose, control, press, tableRows, total } from "./screen";

const PHONE = { width: 390, height: 800 };
const DAY_MS = 86_400_000;
const KEY = "made-up-key-0123456789";

// All take 1 turn and no tools, which gives 30 + 10.5 points. Their tokens rank them at 83, 50, 17.
const PRECISE = "Fix `addItem` in src/cart.ts:12, it should not throw <b>TypeError</b>";
const PROMPTS = [
  { content: PRECISE, output: 10_000, days: 3 }, // + 12 + 1.05 + 16.6 = 70
  { content: "fix it", output: 20_000, days: 2 }, // + 10 = 51
  { content: "make it nice", output: 300_000, days: 100 }, // + 0 = 41
];

function writePrompts(home: string): void {
  const folder = path.join(home, ".claude/projects/-home-dev-shop");
  mkdirSync(folder, { recursive: true });
  for (const [index, { content, output, days }] of PROMPTS.entries()) {
    const sessionId = `session-${index}`;
    const line = (type: string, second: number, message: object): string => {
      const timestamp = new Date(Date.now() - days * DAY_MS + second * 1000).toISOString();
      const uuid = `${type}-${index}`;
      return `${JSON.stringify({ type, sessionId, uuid, timestamp, cwd: "/home/dev/shop", message })}\n`;
    };
    const usage = { input_tokens: 0, output_tokens: output };
    const reply = { id: `msg_${index}`, role: "assistant", model: SONNET, content: [], usage };
    const lines = line("user", 0, { role: "user", content }) + line("assistant", 1, reply);
    writeFileSync(path.join(folder, `${sessionId}.jsonl`), lines);
  }
  mkdirSync(path.join(home, ".tma1"));
  writeFileSync(path.join(home, ".tma1/settings.json"), '{"data_ttl": "1y"}');
}

function region(page: Page, name: string): Locator {
  return page.getByRole("region", { name, exact: true });
}

function scores(page: Page): Promise<string[]> {
  return page.locator(".prompts-score").allTextContents();
}

describe("prompts and settings", () => {
  const variables = { TMA1_DATA_TTL: "", TMA1_LOG_LEVEL: "warn" };
  const { daemon, visit } = startDashboard(writePrompts, variables);
  let provider: Provider;
  before(async () => (provider = await startProvider()));
  after(() => provider.close());

  function saved(): Promise<Record<string, unknown>> {
    const file = readFileSync(path.join(daemon.home, ".tma1/settings.json"), "utf8");
    return Promise.resolve(JSON.parse(file) as Record<string, unknown>);
  }

  it("sums the scores, and leads from a group to its prompts", () =>
    visit("#prompts/all", async (page) => {
      await becomes(() => total(page, "Typed prompts"), "3");
      assert.equal(await total(page, "Average score"), "54");
      assert.equal(await total(page, "Cost per session"), "$1.10");
      const tiers = await region(page, "Scores").locator(".amount").allTextContents();
      assert.deepEqual(tiers, ["0 0%", "1 33.3%", "2 66.7%", "0 0%"]);
      await page.getByRole("link", { name: "Add an API key in Settings" }).waitFor();

      await page.getByRole("link", { name: "Patterns" }).click();
      await becomes(
        () => tableRows(page, "tbody", "By verb"),
        [
          { Verb: "fix", Prompts: "2", Score: "61", Cost: "$0.15", Turns: "1.0" },
          { Verb: "Other", Prompts: "1", Score: "41", Cost: "$3.00", Turns: "1.0" },
        ],
      );
      await page.getByRole("link", { name: "See its prompts" }).click();
      await becomes(() => scores(page), ["41"]);
      await choose(page, "Verb", "All");
      await becomes(() => scores(page), ["41", "51", "70"]);
      await page.getByRole("radio", { name: "Newest" }).check();
      await becomes(() => scores(page), ["51", "70", "41"]);
      await choose(page, "Tier", "Good");
      await becomes(() => scores(page), ["70"]);
      await choose(page, "Range", "Last hour");
      await page.getByText("No typed prompts here").waitFor();
    }));

  it("saves a key, and sends prompts only when asked", () =>
    visit(
      "#settings",
      async (page) => {
        await page.getByLabel("Base address").fill(provider.url);
        await page.getByLabel("API key").fill(KEY);
        await press(page, "Show");
        await becomes(() => page.getByLabel("API key").getAttribute("type"), "text");
        await page.getByLabel("API key").press("Enter");
        await page.getByPlaceholder("made***6789").waitFor();
        await becomes(() => page.getByLabel("API key").inputValue(), "");
        assert.equal((await saved()).llm_base_url, provider.url);

        await page.goto(`${daemon.origin}/#prompts/pr-prompts/all?tier=good`);
        await page.locator(".prompts-head").press("Enter");
        await page.getByText("Sends this prompt to").waitFor();
        assert.equal(await page.locator(".prompts-text").textContent(), PRECISE);
        const dimensions = await page.locator(".prompts-meters .amount").allTextContents();
        assert.deepEqual(dimensions, ["60", "7", "100", "83", "70"]);
        assert.deepEqual(provider.asked, []);

        await press(page, "Review with AI");
        await page.getByRole("alert").getByText("HTTP 401: invalid x-api-key").waitFor();
        const part = { score: 4, awarded: ["a path"] };
        const points = { specificity: part, context: part, clarity: part, efficiency: part };
        provider.says = { reasoning: "Clear.", points, suggestions: [], rewrite: "<i>Better</i>" };
        await press(page, "Review with AI");
        await page.getByRole("heading", { name: "16 of 20" }).waitFor();
        await page.getByText("<i>Better</i>").waitFor();
        await checkAccessibility(page);
        await page.setViewportSize(PHONE);
        await checkFits(page);
      },
      { requestsFail: true },
    ));

  it("keeps each insight, with its examples", () =>
    visit("#prompts/all", async (page) => {
      assert.equal((await saved()).llm_base_url, provider.url);
      const insights = region(page, "AI insights");
      const patterns = [{ issue: "Too short", frequency: "high", examples: [1] }];
      for (const summary of ["First reading", "Second reading"]) {
        provider.says = { summary, patterns, top_tip: "Name the file" };
        await insights.getByRole("button", { name: "Find habits", disabled: false }).click();
        await insights.getByText(summary).waitFor();
      }
      await page.reload();
      await insights.getByText("Second reading").waitFor();
      await control(page, "History").selectOption({ index: 1 });
      await insights.getByText("First reading").waitFor();
      assert.equal(await insights.locator("blockquote").textContent(), "fix it");
      await checkAccessibility(page);
    }));

  it("applies a rule at once, and locks what a variable sets", () =>
    visit(
      "#settings",
      async (page) => {
        const rule = page.getByRole("radiogroup", { name: "Test keeps failing" });
        await rule.getByRole("radio", { name: "Inject" }).press("ArrowLeft");
        await region(page, "Rules").getByText("Saved").waitFor();
        assert.match(String((await saved()).rules), /build=inject,test_stuck=notify/);
        await page.getByText("Set by TMA1_LOG_LEVEL").waitFor();
        assert.ok(await control(page, "Log level").isDisabled());

        await page.getByLabel("Model", { exact: true }).fill("two words");
        await page.getByLabel("Model", { exact: true }).press("Enter");
        await page.getByRole("alert").getByText("invalid llm_model").waitFor();
        await press(page, "Clear");
        await page.getByPlaceholder("Not set").waitFor();

        await region(page, "Display").getByRole("radio", { name: "Light" }).check();
        await page
          .getByRole("banner")
          .getByRole("radio", { name: "Light", checked: true })
          .waitFor();
        await checkAccessibility(page);
        await choose(page, "Language", "Español");
        await page.getByRole("heading", { name: "Reglas" }).waitFor();
        await page.setViewportSize(PHONE);
        await checkFits(page);
      },
      { requestsFail: true },
    ));

  it("asks before a shorter time to live deletes text", () =>
    visit("#settings", async (page) => {
      const amount = page.getByRole("spinbutton", { name: "Keep text" });
      async function askFor30Days(): Promise<void> {
        await choose(page, "Unit of time", "days");
        await amount.fill("30");
        await amount.press("Enter");
        await page.getByRole("dialog", { name: "Delete older text?" }).waitFor();
      }
      await askFor30Days();
      await page.keyboard.press("Escape");
      await becomes(() => amount.inputValue(), "1");
      assert.equal((await saved()).data_ttl, "1y");

      await askFor30Days();
      await press(page, "Delete and save");
      await becomes(async () => {
        const reply = await fetch(`${daemon.origin}/api/prompts`);
        return ((await reply.json()) as { count: number }).count;
      }, 2);
    }));
});
