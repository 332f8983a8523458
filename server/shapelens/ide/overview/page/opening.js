/** @import { Box } from "./layout.js" */
/** @import { Item, Tree } from "./tree.js" */
import { layOut } from "./layout.js";

/** A graph with no more nodes opens whole. */
const SMALL = 30;
const MOST_BOXES = 24;

/**
 * The groups that are open at first: the largest, for as long as the drawing fits. Repeats stay closed.
 * @param {Tree} tree
 * @param {(bounds: Box) => boolean} fits
 */
export function firstOpen(tree, fits) {
  if (tree.root.leaves.length <= SMALL) return new Set(tree.groups.map(({ id }) => id));
  /** @type {Set<string>} */
  const open = new Set();
  const boxes = new Set(tree.root.children);
  const closed = () => [...boxes].filter(({ group }) => group?.repeats === 1);
  for (let largest; (largest = closed().sort((a, b) => b.leaves.length - a.leaves.length)[0]);) {
    if (boxes.size + largest.children.length - 1 > MOST_BOXES) break;
    if (!fits(layOut(tree, new Set([...open, largest.id])).bounds)) break;
    open.add(largest.id);
    boxes.delete(largest);
    for (const child of largest.children) boxes.add(child);
  }
  return open;
}

/** Which groups are open. Those that opened only to show the selection close when it leaves. */
export class OpenGroups {
  /** @type {string[]} */
  #visited = [];

  /** @param {Set<string>} chosen */
  constructor(chosen) {
    this.chosen = chosen;
  }

  get ids() {
    return new Set([...this.chosen, ...this.#visited]);
  }

  /**
   * Tells whether that changes anything.
   * @param {Item} item
   */
  visit(item) {
    const before = this.#visited.join("\n");
    this.#visited = item.path.slice(0, -1).flatMap(({ id }) => (this.chosen.has(id) ? [] : [id]));
    return this.#visited.join("\n") !== before;
  }

  /** Once the user works in the graph, what is open stays so. */
  keep() {
    this.chosen = this.ids;
    this.#visited = [];
  }

  /** @param {Item} group */
  toggle({ id }) {
    this.keep();
    if (!this.chosen.delete(id)) this.chosen.add(id);
  }
}
