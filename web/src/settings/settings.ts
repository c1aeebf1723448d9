/** GET and POST /api/settings. */
import { useRef, useState } from "preact/hooks";
import { messageOf, postJson } from "../api/client";

export const SETTINGS_PATH = "/api/settings";
export const PROVIDERS = ["anthropic", "openai"] as const;
export type Provider = (typeof PROVIDERS)[number];

export interface Values {
  llm_api_key: string;
  llm_provider: Provider;
  llm_model: string;
  llm_base_url: string;
  log_level: string;
  data_ttl: string;
  query_concurrency: number;
  /** "<rule>=<mode>,…". A change names only the rules that it sets. */
  rules: string;
  /** "<feature>=on,…", likewise. */
  knowledge: string;
  briefing_tokens: number;
  briefing_order: string;
  store_text: string;
  /** Folders, joined by ":". A change may join them by line breaks. */
  excluded_projects: string;
}

export interface Settings extends Omit<Values, "llm_api_key"> {
  llm_api_key_set: boolean;
  llm_api_key_hint: string;
  llm_defaults: Record<Provider, { model: string; base_url: string }>;
  injection_disabled: boolean;
  store_is_shared: boolean;
  env_overrides: (keyof Values)[];
}

/** Each name's value, in the order of the list. A later entry wins. */
export function modesOf(list: string): Map<string, string> {
  const entries = list.split(",").filter((entry) => entry !== "");
  return new Map(entries.map((entry) => entry.split("=") as [string, string]));
}

export interface SectionProps {
  settings: Settings;
  onSaved: (settings: Settings) => void;
}

export interface Saving {
  /** What is on its way, so that a control need not wait to show it. */
  pending?: Partial<Values>;
  error?: string;
  saved?: boolean;
}

/** Resolves to whether the change was taken. */
export type Save = (change: Partial<Values>) => Promise<boolean>;

/** Sends changes one after another, so that the last one made is the one that stays. */
export function useSave(onSaved: SectionProps["onSaved"]): [Saving, Save] {
  const [saving, setSaving] = useState<Saving>({});
  const last = useRef(Promise.resolve(true));

  function save(change: Partial<Values>): Promise<boolean> {
    setSaving({ pending: change });
    last.current = last.current.then(async () => {
      try {
        onSaved(await postJson<Settings>(SETTINGS_PATH, change));
        setSaving((now) => (now.pending === change ? { saved: true } : now));
        return true;
      } catch (failure) {
        setSaving({ error: messageOf(failure) });
        return false;
      }
    });
    return last.current;
  }
  return [saving, save];
}
