import type { Page } from "../frame/page";

// NOT BUILT
export const page: Page = {
  id: "agents",
  aliases: ["claude-code", "codex", "copilot-cli", "openclaw", "traces"],
  Content: () => null,
};
