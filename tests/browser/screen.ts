/** Reads the Usage page as a person would, and works its controls. */
import type { Locator, Page } from "playwright-core";

export type Cells = Record<string, string>;

export function grouped(count: number): string {
  return count.toLocaleString("en-US");
}

export function control(page: Page, name: string): Locator {
  return page.getByRole("combobox", { name, exact: true });
}

export async function choose(page: Page, name: string, label: string): Promise<void> {
  await control(page, name).selectOption({ label });
}

export async function press(page: Page, name: string): Promise<void> {
  await page.getByRole("button", { name, exact: true }).first().click();
}

/** The figure under one of the labels at the top. */
export function total(page: Page, label: string): Promise<string | null> {
  const stat = page.locator(".stat").filter({ has: page.getByText(label, { exact: true }) });
  return stat.locator(".stat-value").textContent();
}

/** Each row's cells by heading. */
export function tableRows(
  page: Page,
  part: "tbody" | "tfoot" = "tbody",
  name = "Breakdown",
): Promise<Cells[]> {
  return page.getByRole("table", { name }).evaluate((table, section) => {
    const texts = (row: Element | null): string[] =>
      [...(row?.children ?? [])]
        .filter((cell) => !cell.hasAttribute("aria-hidden"))
        .map((cell) => (cell.querySelector("bdi") ?? cell).textContent);
    const headings = texts(table.querySelector("thead tr"));
    return [...table.querySelectorAll(`${section} tr`)].map((row) =>
      Object.fromEntries(texts(row).map((text, index) => [headings[index] ?? "", text])),
    );
  }, part);
}

export async function columns(page: Page, ...headings: string[]): Promise<string[]> {
  const rows = await tableRows(page);
  return rows.map((row) => headings.map((heading) => row[heading]).join(" | "));
}

/** The rows of "Where the tokens went". */
export async function kinds(page: Page): Promise<string[]> {
  const rows = await tableRows(page, "tbody", "Where the tokens went");
  return rows.map((row) => [row.Kind, row.Tokens, row.Cost].join(" | "));
}

export function region(page: Page, name: string): Locator {
  return page.getByRole("region", { name, exact: true });
}

export function legend(page: Page): Promise<string[]> {
  return page.locator(".legend").locator("bdi, .amount").allTextContents();
}

export function tooltip(page: Page): Promise<string[]> {
  return page.locator(".tooltip").locator("strong, bdi, .amount").allTextContents();
}

/** For each of `count` bars, the pixels painted in each legend entry's colour, top to bottom. */
export function paintedHeights(page: Page, count: number): Promise<number[][]> {
  return page.locator(".chart canvas").evaluate((canvas: HTMLCanvasElement, bars) => {
    const area = document.querySelector(".chart-bars")?.getBoundingClientRect() ?? new DOMRect();
    const left = area.left - canvas.getBoundingClientRect().left;
    const colours = [...document.querySelectorAll(".legend .swatch")].map(
      (swatch) => getComputedStyle(swatch).backgroundColor,
    );
    // Reading the page's own canvas again and again makes the browser warn.
    const copy = new OffscreenCanvas(canvas.width, canvas.height);
    const context = copy.getContext("2d", { willReadFrequently: true });
    context?.drawImage(canvas, 0, 0);
    return Array.from({ length: bars }, (_, bar) => {
      const x = left + ((bar + 0.5) * area.width) / bars;
      const pixels = Array.from({ length: canvas.height }, (_unused, y) => {
        const channels = context?.getImageData(x, y, 1, 1).data.slice(0, 3) ?? [];
        return `rgb(${channels.join(", ")})`;
      });
      return colours.map((colour) => pixels.filter((pixel) => pixel === colour).length);
    });
  }, count);
}
