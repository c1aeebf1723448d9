/** The tab's title: "(2) Usage · tma1". */

let page = "";
let count = 0;

function show(): void {
  document.title = `${count > 0 ? `(${count}) ` : ""}${page} · tma1`;
}

export function setTitlePage(name: string): void {
  page = name;
  show();
}

export function setTitleCount(needs: number): void {
  count = needs;
  show();
}
