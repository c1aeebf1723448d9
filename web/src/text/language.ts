/** The language in use. It is chosen once, as the page loads. */
import { oneOf } from "../base/choices";
import { readPreference, writePreference } from "../base/storage";

export const LANGUAGES = ["en", "zh", "es"] as const;
export type Language = (typeof LANGUAGES)[number];
export const LANGUAGE_NAMES: Record<Language, string> = {
  en: "English",
  zh: "中文",
  es: "Español",
};

const PREFERENCE = "tma1-locale";

/** The first of these language tags that has a translation. */
export function chooseLanguage(tags: readonly string[]): Language {
  const known = tags.map((tag) => oneOf(LANGUAGES, tag.toLowerCase().replace(/-.*/, "")));
  return known.find((code) => code !== undefined) ?? "en";
}

const browserLanguages = typeof document === "undefined" ? [] : navigator.languages;

export const language = chooseLanguage([readPreference(PREFERENCE) ?? "", ...browserLanguages]);

/** Reloads the page, which keeps its address. */
export function setLanguage(chosen: Language): void {
  writePreference(PREFERENCE, chosen);
  location.reload();
}

/** The table for the language in use. The others must have every text of the English one. */
export function translated<T>(tables: { en: T; zh: NoInfer<T>; es: NoInfer<T> }): T {
  return tables[language];
}

/** "1 call", "2 calls". Chinese has no plural, and gives one word. */
export function counted(count: number, one: string, many = one): string {
  return `${count.toLocaleString(language)} ${count === 1 ? one : many}`;
}
