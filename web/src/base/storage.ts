/** Preferences in local storage, which a browser may refuse. They then last until a reload. */

export function readPreference(name: string): string | null {
  try {
    return localStorage.getItem(name);
  } catch {
    return null;
  }
}

export function writePreference(name: string, value: string): void {
  try {
    localStorage.setItem(name, value);
  } catch {
    // The caller has already applied the value.
  }
}
