/** What lets this browser in where the daemon cannot tell that it is its own user's. */
import { readPreference, writePreference } from "../base/storage";

const PREFERENCE = "tma1-key";

let key = readPreference(PREFERENCE);

export function keyHeaders(): Record<string, string> {
  return key ? { Authorization: `Bearer ${key}` } : {};
}

/** For an event stream or a link, which can set no header. */
export function withKey(url: string): string {
  return key ? `${url}${url.includes("?") ? "&" : "?"}access_key=${key}` : url;
}

/** Trades the ticket that `tma1 open` put in the address for a key. Never rejects. */
export async function signIn(): Promise<void> {
  const ticket = new URLSearchParams(location.search).get("ticket");
  if (!ticket) return;
  history.replaceState(null, "", location.pathname + location.hash);
  try {
    const reply = await fetch("/api/sign-in", { method: "POST", body: JSON.stringify({ ticket }) });
    if (!reply.ok) return;
    key = ((await reply.json()) as { key: string }).key;
    writePreference(PREFERENCE, key);
  } catch {
    // The page goes on to say that the daemon does not answer.
  }
}
