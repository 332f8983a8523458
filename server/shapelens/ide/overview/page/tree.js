/** @import { GraphNode, Group, Overview, Problem } from "./overview" */
import { abbreviator } from "./symbols.js";

/** A node or a group, in its place among the groups. The root is neither. */
export class Item {
  /** @type {Item[]} */
  children = [];
  /** The nodes in it, at any depth. @type {Item[]} */
  leaves = [];
  /** Those of a node, or of all in a group. @type {Problem[]} */
  problems = [];
  /** Of a node: who reads which output, folded nodes too. @type {{ user: Item, port: number | null }[]} */
  uses = [];
  /** Of a node: the drawn nodes on the longest path to it. */
  depth = 0;

  /**
   * @param {string} id
   * @param {Item | undefined} parent
   * @param {GraphNode} [node]
   * @param {Group} [group]
   */
  constructor(id, parent, node, group) {
    this.id = id;
    this.parent = parent;
    this.node = node;
    this.group = group;
    /** From the root's child down to itself. @type {Item[]} */
    this.path = parent ? [...parent.path, this] : [];
    parent?.children.push(this);
  }
}

/** An overview with its indices resolved. */
export class Tree {
  /** @param {Overview} overview */
  constructor(overview) {
    this.overview = overview;
    this.abbreviate = abbreviator(overview);
    this.root = new Item("", undefined);
    /** @type {Item[]} */
    this.groups = [];
    const around = (/** @type {number | null | undefined} */ index) => this.groups[index ?? -1] ?? this.root;
    for (const group of overview.groups) this.groups.push(new Item(group.id, around(group.parent), undefined, group));
    this.nodes = overview.nodes.map((node) => new Item(node.id, node.folded ? undefined : around(node.group), node));
    for (const item of this.nodes) {
      if (item.parent) for (const holder of [this.root, ...item.path]) holder.leaves.push(item);
      for (const { node, port } of item.node?.inputs ?? []) {
        const source = this.at(node);
        source?.uses.push({ user: item, port });
        if (source?.parent) item.depth = Math.max(item.depth, source.depth + 1);
      }
    }
    for (const problem of overview.problems) {
      for (const holder of this.at(problem.node)?.path ?? []) holder.problems.push(problem);
    }
  }

  /** @param {number | null | undefined} index */
  at(index) {
    return this.nodes[index ?? -1];
  }

  /**
   * The node itself, or the one that it is folded into.
   * @param {Item | undefined} item
   */
  drawnFor(item) {
    return item?.node?.folded ? this.at(item.node.host) : item;
  }
}
