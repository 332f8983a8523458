/** The parts of the page that src/graph/page.ts writes. */
function find<T extends Element>(id: string, kind: new () => T): T {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`the page has no ${id}`);
  return element;
}

export const canvas = find("canvas", SVGSVGElement);
export const searchBox = find("search", HTMLInputElement);

export function part(id: string): HTMLElement {
  return find(id, HTMLElement);
}
