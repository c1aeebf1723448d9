// First, so that an area's own styles come after the shared ones.
import "./styles/index.css";
import { render } from "preact";
import { page as agents } from "./agents/page";
import { page as anomalies } from "./anomalies/page";
import { signIn } from "./api/key";
import { page as files } from "./files/page";
import { App } from "./frame/App";
import type { Pages } from "./frame/page";
import { startTheme } from "./frame/theme";
import { page as knowledge } from "./knowledge/page";
import { page as now } from "./now/page";
import { page as prompts } from "./prompts/page";
import { page as sessions } from "./sessions/page";
import { page as settings } from "./settings/page";
import { page as sources } from "./sources/page";
import { page as sql } from "./sql/page";
import { language } from "./text/language";
import { page as usage } from "./usage/page";
import { page as waste } from "./waste/page";

const PAGES: Pages = [
  now,
  sessions,
  usage,
  waste,
  files,
  knowledge,
  agents,
  prompts,
  anomalies,
  sources,
  sql,
  settings,
];

document.documentElement.lang = language;
startTheme();

document.addEventListener("DOMContentLoaded", () => {
  const root = document.getElementById("app");
  if (root) void signIn().then(() => render(<App pages={PAGES} />, root));
});
