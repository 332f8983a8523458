/** @import { Line } from "./labels.js" */
/** @import { Item, Tree } from "./tree.js" */
import { boxLines, cutLines, groupHeading } from "./labels.js";
import { arrange, Cell, rowsOf } from "./layers.js";

export const LINE_HEIGHT = 15;
export const PADDING = 5;
export const HEADING = 24;
/** Of the monospace font at 11px, which graph.css sets. */
const CHARACTER_WIDTH = 6.7;
const FRAME_MARGIN = 12;
/** An edge that would pass more rows is cut. */
const MAX_ROWS = 20;

/** @typedef {{ x: number, y: number }} Point */
/** @typedef {Point & { width: number, height: number }} Box `x` is the middle, and `y` the top. */
/** @typedef {Box & { lines: Line[], isOpen: boolean }} Placed */
/** @typedef {{ from: Item, to: Item, pairs: [Item, Item][], isCut: boolean, points: Point[] }} Edge */
/** @typedef {{ bounds: Box, boxes: Map<Item, Placed>, edges: Edge[] }} Layout */
/** @typedef {{ level: Level, from?: Item, to?: Item, cells: Cell[] }} Leg Without an end, it goes through the frame. */

/** @param {Line[]} lines */
function widthFor(lines) {
  const length = Math.max(8, ...lines.map((line) => line.reduce((sum, { text }) => sum + text.length + 1, -1)));
  // In steps, so that most edits to a name or a shape move nothing.
  return Math.ceil(length / 4) * 4 * CHARACTER_WIDTH + 4 * PADDING;
}

/** The inside of one open group. */
class Level {
  /** @type {[Item, Item][]} */
  links = [];
  /** @type {Map<Item, number>} */
  rows = new Map();
  last = 0;
  /** @type {Map<Item, Cell>} */
  cells = new Map();
  /** All edges from one box share a line. @type {Map<Item, Map<number, Cell>>} */
  lines = new Map();
  /** Where its cells are counted from. */
  corner = { x: 0, y: 0 };

  /** @param {Leg} leg */
  span({ from, to }) {
    return { first: (from && this.rows.get(from)) ?? 0, last: (to && this.rows.get(to)) ?? this.last };
  }

  /**
   * @param {Leg} leg
   * @param {Item} source
   */
  thread(leg, source) {
    const { first, last } = this.span(leg);
    const line = this.lines.get(source) ?? /** @type {Map<number, Cell>} */ (new Map());
    this.lines.set(source, line);
    for (let row = first; row <= last; row++) {
      const end = row === first ? leg.from : row === last ? leg.to : undefined;
      const cell = (end ? this.cells.get(end) : line.get(row)) ?? Object.assign(new Cell(), { row });
      if (!end) line.set(row, cell);
      leg.cells.at(-1)?.join(cell);
      leg.cells.push(cell);
    }
  }
}

/**
 * One for each pair of boxes in sight.
 * @param {Tree} tree
 * @param {Map<Item, Level>} levels
 */
function edgesOf(tree, levels) {
  const inSight = (/** @type {Item} */ item) => item.path.find((step) => !levels.has(step)) ?? item;
  /** @type {Map<string, Edge>} */
  const edges = new Map();
  tree.nodes.forEach((user, index) => {
    for (const { node } of user.parent ? (user.node?.inputs ?? []) : []) {
      const source = tree.at(node);
      if (!source?.parent) continue;
      const [from, to, isCut] = [inSight(source), inSight(user), (node ?? 0) >= index];
      const key = JSON.stringify([from.id, to.id, isCut]);
      const edge = edges.get(key) ?? { from, to, pairs: [], isCut, points: [] };
      if (from !== to) edges.set(key, edge);
      edge.pairs.push([source, user]);
    }
  });
  return [...edges.values()];
}

/**
 * Out of the groups around its source, across the one that holds both ends, and into those around its user.
 * @param {Edge} edge
 * @param {Map<Item, Level>} levels
 * @returns {Leg[]}
 */
function legsOf({ from, to }, levels) {
  const shared = from.path.findIndex((step, depth) => step !== to.path[depth]);
  const [out, into] = [from.path.slice(shared), to.path.slice(shared)];
  const ends = [
    ...out
      .slice(1)
      .map((step) => [step, undefined])
      .reverse(),
    [out[0], into[0]],
    ...into.slice(1).map((step) => [undefined, step]),
  ];
  return ends.flatMap(([start, end]) => {
    const holder = (start ?? end)?.parent;
    const level = holder && levels.get(holder);
    return level ? [{ level, from: start, to: end, cells: [] }] : [];
  });
}

/** @param {Leg[]} legs */
function pointsOf(legs) {
  /** @type {Point[]} */
  const points = [];
  legs.forEach(({ level: { corner }, cells, from, to }, leg) => {
    cells.forEach((cell, index) => {
      const isStart = from && index === 0;
      if (to && index === cells.length - 1) {
        // Edges that meet at a box arrive side by side.
        const lean = ((points.at(-1)?.x ?? 0) - corner.x - cell.x) / 4;
        const x = corner.x + cell.x + Math.sign(lean) * Math.min(Math.abs(lean), cell.width / 2 - 12);
        const inner = legs[leg + 1];
        points.push({ x: inner ? inner.level.corner.x + (inner.cells[0]?.x ?? 0) : x, y: corner.y + cell.y });
      } else {
        const x = isStart && leg ? (points.at(-1)?.x ?? 0) : corner.x + cell.x;
        points.push({ x, y: corner.y + cell.y + cell.height }, { x, y: corner.y + cell.floor });
      }
    });
  });
  return points;
}

/**
 * Each open group is laid out by itself, and is then one box of the group around it.
 * @param {Tree} tree
 * @param {Set<string>} open the ids of groups
 * @returns {Layout}
 */
export function layOut(tree, open) {
  const levels = new Map([[tree.root, new Level()]]);
  for (const holder of levels.keys()) {
    for (const child of holder.children) if (child.group && open.has(child.id)) levels.set(child, new Level());
  }
  const edges = edgesOf(tree, levels);
  const routes = new Map(edges.filter(({ isCut }) => !isCut).map((edge) => [edge, legsOf(edge, levels)]));
  for (const { level, from, to } of [...routes.values()].flat()) if (from && to) level.links.push([from, to]);
  for (const [holder, level] of levels) {
    level.rows = rowsOf(holder.children, level.links);
    level.last = Math.max(0, ...level.rows.values()) + 1;
    for (const [child, row] of level.rows) level.cells.set(child, Object.assign(new Cell(), { row }));
  }
  for (const [edge, legs] of routes) {
    edge.isCut = legs.map((leg) => leg.level.span(leg)).some(({ first, last }) => last - first > MAX_ROWS);
    if (edge.isCut) routes.delete(edge);
    else for (const leg of legs) leg.level.thread(leg, edge.from);
  }
  const { bounds, boxes } = placeBoxes(tree, levels, edges);
  for (const [edge, legs] of routes) edge.points = pointsOf(legs);
  return { bounds, boxes, edges };
}

/**
 * Sizes from the inside out, then places from the outside in.
 * @param {Tree} tree
 * @param {Map<Item, Level>} levels the outermost first
 * @param {Edge[]} edges
 */
function placeBoxes(tree, levels, edges) {
  const cut = edges.filter(({ isCut }) => isCut);
  /** @type {Map<Item, Placed>} */
  const boxes = new Map();
  let bounds = { x: 0, y: 0, width: 0, height: 0 };
  for (const [holder, level] of [...levels].reverse()) {
    for (const [child, cell] of level.cells) {
      const box = boxes.get(child) ?? closedBox(tree, child, cut);
      boxes.set(child, box);
      Object.assign(cell, { width: box.width, height: box.height });
    }
    const lines = [...level.lines.values()].map((line) => [...line.values()].sort((a, b) => a.row - b.row));
    const inside = arrange([...level.cells.values()], lines);
    if (holder.group) {
      const heading = [groupHeading(holder, true)];
      const width = Math.max(inside.width + 2 * FRAME_MARGIN, widthFor(heading));
      const passes = (/** @type {number} */ row) => lines.some((line) => line.some((cell) => cell.row === row));
      // The gap to a row of lines alone is margin enough.
      level.corner = { x: -inside.width / 2, y: passes(0) ? HEADING - FRAME_MARGIN : HEADING };
      const height = level.corner.y + inside.height + (passes(level.last) ? 0 : FRAME_MARGIN);
      boxes.set(holder, { x: 0, y: 0, width, height, lines: heading, isOpen: true });
    } else bounds = { x: inside.width / 2, y: 0, ...inside };
  }
  for (const [holder, level] of levels) {
    const { x, y } = boxes.get(holder) ?? { x: 0, y: 0 };
    level.corner = { x: level.corner.x + x, y: level.corner.y + y };
    for (const [child, cell] of level.cells) {
      Object.assign(boxes.get(child) ?? {}, { x: level.corner.x + cell.x, y: level.corner.y + cell.y });
    }
  }
  return { bounds, boxes };
}

/**
 * @param {Tree} tree
 * @param {Item} item
 * @param {Edge[]} cut
 * @returns {Placed}
 */
function closedBox(tree, item, cut) {
  const sources = cut.filter(({ to }) => to === item).map(({ from }) => from);
  const users = cut.filter(({ from }) => from === item).map(({ to }) => to);
  const lines = [...cutLines("from", sources), ...boxLines(tree, item), ...cutLines("to", users)];
  return { x: 0, y: 0, width: widthFor(lines), height: lines.length * LINE_HEIGHT + 2 * PADDING, lines, isOpen: false };
}
