/** GET /api/prices, and the changes to it. */
import { useState } from "preact/hooks";
import { messageOf } from "../api/client";
import { refresh } from "../frame/refresh";

export const PRICES_PATH = "/api/prices";
export const TOKEN_KEYS = [
  "input",
  "output",
  "cache_read",
  "cache_write",
  "cache_write_1h",
] as const;
export const OTHER_KEYS = ["fast", "ultrafast", "us_only", "web_search"] as const;

export type PriceKey = (typeof TOKEN_KEYS)[number] | (typeof OTHER_KEYS)[number];

/** Token prices are dollars per million. */
export interface Period extends Partial<Record<PriceKey, number>> {
  from?: string;
  source?: "built-in" | "imported" | "own";
  long_context?: { above: number; input: number; output: number };
}

/** Its own prices are those of the present, and it has none before its first dated one. */
export interface Model extends Period {
  model: string;
  periods?: Period[];
  calls: number;
  cost_usd: number | null;
  unpriced_calls: number;
}

export interface Unpriced {
  model: string;
  calls: number;
  tokens: number;
  last: string;
  missing: (PriceKey | "long_context")[];
}

export interface PriceList {
  models: Model[];
  unpriced: Unpriced[];
  imported: { source: string; at: string; models: number } | null;
}

export function hasOwnPrice(model: Model): boolean {
  return [model, ...(model.periods ?? [])].some(({ source }) => source === "own");
}

export interface Changing {
  busy: boolean;
  error?: string;
  /** Does nothing while another is under way. */
  run: (change: () => Promise<unknown>) => void;
}

/** After a change everything on the page is asked for again, since costs have moved. */
export function useChange(onChanged: () => void): Changing {
  const [state, setState] = useState<Omit<Changing, "run">>({ busy: false });

  async function run(change: () => Promise<unknown>): Promise<void> {
    if (state.busy) return;
    setState({ busy: true });
    try {
      await change();
      setState({ busy: false });
      onChanged();
      refresh();
    } catch (failure) {
      setState({ busy: false, error: messageOf(failure) });
    }
  }

  return { ...state, run: (change) => void run(change) };
}
