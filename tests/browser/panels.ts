/** Reads one titled panel of a page. */
import type { Locator, Page } from "playwright-core";

export function panel(page: Page, title: string): Locator {
  return page.locator(`section[aria-label="${title}"]`);
}

/** Each figure's value by its label. */
export function figures(within: Locator): Promise<Record<string, string>> {
  return within.locator(".stat").evaluateAll((stats) => {
    const pairs = stats.map((stat) => [...stat.children].map((part) => part.textContent));
    return Object.fromEntries(pairs.map(([label = "", value = ""]) => [label, value]));
  });
}

/** The first table's rows, each as its cells under these headings. */
export function rows(within: Locator, ...headings: string[]): Promise<string[]> {
  return within.locator("table").evaluateAll(([table]: HTMLTableElement[], wanted) => {
    const [head = [], ...body] = [...(table?.rows ?? [])]
      .filter((row) => row.className !== "expansion")
      .map((row) => [...row.cells].map((cell) => cell.textContent.trim()));
    return body.map((cells) => wanted.map((name) => cells[head.indexOf(name)]).join(" | "));
  }, headings);
}

/** The names and amounts of a ranking or a legend. */
export function amounts(within: Locator): Promise<string[]> {
  return within.locator(".bar-list, .legend").locator("bdi, .amount").allTextContents();
}

export async function expand(within: Locator, row: string): Promise<void> {
  await within.locator("tr.expandable", { hasText: row }).getByRole("button").first().click();
}

/** Goes to another address without loading the page again. */
export async function go(page: Page, hash: string): Promise<void> {
  await page.evaluate((next) => (location.hash = next), hash);
}
