/** The language in use. To add one, translate en.ts and list it in LANGUAGES. */
import { en } from "./en";

export type Messages = typeof en;

const LANGUAGES = new Map<string, Messages>([["en", en]]);

export let language = "en";
export let text: Messages = en;

/** Takes the first of these language tags that has a translation. Call it before rendering. */
export function chooseLanguage(wanted: readonly string[]): void {
  for (const tag of wanted) {
    const code = tag.toLowerCase().replace(/-.*/, "");
    const messages = LANGUAGES.get(code);
    if (messages) {
      language = code;
      text = messages;
      return;
    }
  }
}
