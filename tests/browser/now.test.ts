/** The Now page, while hooks arrive. */
import { describe, it } from "node:test";
import type { Page } from "playwright-core";
import { checkAccessibility, checkFits, startDashboard } from "./browser";
import { becomes } from "./eventually";
import { OPUS, writeSession } from "./history";
import { press, region } from "./screen";

const COMMAND = 'rm -r "<img src=x>"';

/** A headless browser shows no notifications, so these are kept in `window.shown`. */
function keepNotifications(page: Page): Promise<void> {
  return page.addInitScript(() => {
    const shown: string[] = [];
    class Kept {
      static permission = "granted";
      static requestPermission = (): Promise<string> => Promise.resolve("granted");
      onclick = null;
      constructor(title: string, { body }: { body: string }) {
        shown.push(`${title}\n${body}`);
      }
    }
    Object.assign(window, { Notification: Kept, shown });
    document.hasFocus = () => false;
  });
}

describe("the Now page", () => {
  const { daemon, visit } = startDashboard();

  async function startSession(
    title: string,
  ): Promise<(event: string, more?: object) => Promise<void>> {
    const time = new Date().toISOString();
    const session_id = writeSession(daemon.home, { time, model: OPUS, output: 50_000, title });
    await daemon.run("sync");
    return (hook_event_name, more) =>
      daemon.hook({ session_id, hook_event_name, cwd: "/home/dev/shop", ...more });
  }

  it("follows a session through a command, a permission, a loop and an API error", async () => {
    const send = await startSession("Tidy up");
    await visit(
      "",
      async (page) => {
        const [needs, running] = [region(page, "Needs you"), region(page, "Running")];
        await needs.getByText("Nothing needs you").waitFor();
        await region(page, "Latest sessions")
          .getByRole("link", { name: /Tidy up.*\$1\.00/ })
          .waitFor();

        const tool = { tool_name: "Bash", tool_use_id: "t1", tool_input: { command: COMMAND } };
        await send("PreToolUse", tool);
        await running
          .getByRole("link", { name: /Tidy up.*shop.*\$1\.00/ })
          .getByText(COMMAND)
          .waitFor();

        await send("PermissionRequest", tool);
        await needs
          .getByRole("link", { name: /permission.*Tidy up.*waiting \d/ })
          .getByText(COMMAND)
          .waitFor();
        await becomes(() => page.title(), "(1) Now · tma1");
        await checkFits(page);
        await checkAccessibility(page);

        await send("PostToolUse", tool);
        await becomes(() => page.title(), "Now · tma1");

        for (const tool_use_id of ["f1", "f2", "f3", "f4", "f5"]) {
          const build = { tool_name: "Bash", tool_use_id, tool_input: { command: "make" } };
          await send("PreToolUse", build);
          await send("PostToolUseFailure", { ...build, error: "Exit code 2\nerror: no rule" });
        }
        await needs.getByRole("link", { name: /Stuck in a loop.*make/ }).waitFor();

        await send("StopFailure", { last_assistant_message: "API Error: 429" });
        await needs.getByText("API Error: 429").waitFor();
        await send("SessionEnd");
        await needs.getByText("Nothing needs you").waitFor();
      },
      { viewport: { width: 390, height: 800 } },
    );
  });

  it("counts and announces a request from a hidden tab that shows another page", async () => {
    const send = await startSession("Ship it");
    await visit(
      "",
      async (page) => {
        await press(page, "Notify me");
        await page.getByRole("button", { name: "Notifications on" }).waitFor();
        await page.getByRole("link", { name: "Files", exact: true }).click();
        await page.evaluate(() => {
          Object.defineProperty(document, "hidden", { value: true });
          document.dispatchEvent(new Event("visibilitychange"));
        });
        await send("PermissionRequest", { tool_name: "Bash", tool_input: { command: "git push" } });
        await becomes(() => page.title(), "(1) Files · tma1");
        await becomes(() => page.evaluate("shown"), ["Waiting for permission: Ship it\ngit push"]);
        await page.getByRole("img", { name: "1 thing needs you" }).waitFor();
      },
      { prepare: keepNotifications },
    );
  });
});
