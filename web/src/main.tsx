import { render } from "preact";
import { readPreference } from "./base/storage";
import { App } from "./frame/App";
import type { Pages } from "./frame/page";
import { startTheme } from "./frame/theme";
import "./styles/index.css";
import { chooseLanguage, language } from "./text/messages";
import { UsagePage } from "./usage/UsagePage";

const PAGES: Pages = [{ id: "usage", Content: UsagePage }];

chooseLanguage([readPreference("tma1-locale") ?? "", ...navigator.languages]);
document.documentElement.lang = language;
startTheme();

document.addEventListener("DOMContentLoaded", () => {
  const root = document.getElementById("app");
  if (root) render(<App pages={PAGES} />, root);
});
