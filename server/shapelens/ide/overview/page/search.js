/** @import { Item, Tree } from "./tree.js" */
import { part } from "./elements.js";

/**
 * Lower is better: an exact name, an exact tensor, an exact operator, a whole step of a path, then any part.
 * @param {Item} item
 * @param {string} query
 */
function matchRank({ node }, query) {
  if (!node) return -1;
  const wanted = query.toLowerCase();
  const [name = "", op = "", ...tensors] = [node.name, node.op, ...node.outputs.map((out) => out.name)].map((text) =>
    text.toLowerCase(),
  );
  const rank = [
    node.name === query,
    name === wanted,
    tensors.includes(wanted),
    op === wanted,
    `/${name}/`.includes(`/${wanted}/`),
    [name, op, ...tensors].some((text) => text.includes(wanted)),
  ].indexOf(true);
  return rank < 0 ? rank : 2 * rank + Number(node.folded ?? false);
}

/** Finds nodes anywhere in the graph, folded ones too. Enter goes to the next, and Shift+Enter back. */
export class Search {
  #box = /** @type {HTMLInputElement} */ (part("search"));
  /** @type {Item[]} */
  #nodes = [];
  #index = 0;

  /** @param {(item: Item) => void} onMatch */
  constructor(onMatch) {
    const goTo = (/** @type {number} */ index) => {
      const match = this.#find(index);
      if (match) onMatch(match);
    };
    this.#box.oninput = () => goTo(0);
    this.#box.onkeydown = ({ key, shiftKey }) => {
      if (key === "Enter") goTo(this.#index + (shiftKey ? -1 : 1));
    };
    document.addEventListener("keydown", (event) => {
      if (event.key === "f" && (event.ctrlKey || event.metaKey)) {
        event.preventDefault();
        this.#box.select();
      }
    });
  }

  /**
   * @param {Tree} tree
   * @param {boolean} isSameFile
   */
  update(tree, isSameFile) {
    this.#nodes = tree.nodes;
    if (!isSameFile) this.#box.value = "";
    this.#find(this.#index);
  }

  /** @param {number} index */
  #find(index) {
    const query = this.#box.value.trim();
    const ranked = query ? this.#nodes.map((item) => ({ item, rank: matchRank(item, query) })) : [];
    const matches = ranked.filter(({ rank }) => rank >= 0).sort((a, b) => a.rank - b.rank);
    const count = matches.length;
    this.#index = count && (index + count) % count;
    part("count").textContent = count ? `${this.#index + 1} of ${count}` : query && "No match";
    return matches[this.#index]?.item;
  }
}
