// Places the boxes of one group in rows. It knows nothing of graphs but sizes and links.

const ROW_GAP = 20;
const BOX_GAP = 18;
const LINE_GAP = 9;
const SWEEPS = 4;
/** How much a passing line pulls, beside a box. */
const LINE_WEIGHT = 0.01;

/** A box, or the point where a line passes a row. `x` is its middle and `y` its top. */
export class Cell {
  x = 0;
  y = 0;
  row = 0;
  /** Where its row ends. */
  floor = 0;
  /** @type {Cell[]} */
  above = [];
  /** @type {Cell[]} */
  below = [];

  constructor(width = 0, height = 0) {
    this.width = width;
    this.height = height;
  }

  get weight() {
    return this.width ? 1 : LINE_WEIGHT;
  }

  /** @param {Cell} lower */
  join(lower) {
    if (this.below.includes(lower)) return;
    this.below.push(lower);
    lower.above.push(this);
  }
}

/**
 * Numbers the rows from 1. What has more links below than above sinks to its first user.
 * @template T
 * @param {T[]} boxes
 * @param {[T, T][]} links without a cycle
 */
export function rowsOf(boxes, links) {
  const all = new Map(boxes.map((box) => [box, { row: 1, sources: 0, waits: 0, users: /** @type {T[]} */ ([]) }]));
  const of = (/** @type {T} */ box) => all.get(box) ?? { row: 1, sources: 0, waits: 0, users: [] };
  for (const [from, to] of links) {
    of(from).users.push(to);
    of(to).waits = ++of(to).sources;
  }
  const order = [...all.values()].filter(({ sources }) => !sources);
  for (const { row, users } of order) {
    for (const user of users.map(of)) {
      user.row = Math.max(user.row, row + 1);
      if (!--user.waits) order.push(user);
    }
  }
  for (const box of order.reverse()) {
    if (box.users.length > box.sources) box.row = box.users.reduce((row, user) => Math.min(row, of(user).row - 1), 1e9);
  }
  return new Map([...all].map(([box, { row }]) => [box, row]));
}

/**
 * @param {Cell} left
 * @param {Cell} right
 */
function distance(left, right) {
  return (left.width + right.width) / 2 + (left.width && right.width ? BOX_GAP : LINE_GAP);
}

/**
 * @param {Cell} cell
 * @param {Cell[]} neighbours
 */
function pull(cell, neighbours) {
  const weight = neighbours.reduce((sum, other) => sum + other.weight, 0);
  return weight ? neighbours.reduce((sum, other) => sum + other.x * other.weight, 0) / weight : cell.x;
}

/**
 * Sorts a row by where its cells want to be, and puts them as near to that as they fit: those that collide are pooled.
 * @param {Cell[]} row
 * @param {"above" | "below"} side
 */
function settle(row, side) {
  const wishes = row.map((cell) => ({ cell, wish: pull(cell, cell[side]), offset: 0 }));
  // Cells that want one place keep their order.
  wishes.sort((a, b) => Math.round(a.wish - b.wish));
  /** @type {{ sum: number, weight: number, held: typeof wishes }[]} */
  const pools = [];
  wishes.forEach((one, index) => {
    const before = wishes[index - 1];
    one.offset = before ? before.offset + distance(before.cell, one.cell) : 0;
    row[index] = one.cell;
    let pool = { sum: (one.wish - one.offset) * one.cell.weight, weight: one.cell.weight, held: [one] };
    for (let last; (last = pools.at(-1)) && last.sum / last.weight > pool.sum / pool.weight; pools.pop()) {
      for (const held of pool.held) last.held.push(held);
      pool = { sum: last.sum + pool.sum, weight: last.weight + pool.weight, held: last.held };
    }
    pools.push(pool);
  });
  for (const { sum, weight, held } of pools) for (const { cell, offset } of held) cell.x = sum / weight + offset;
}

/**
 * Gives each stretch of a line one x, for as long as its neighbours leave room.
 * @param {Cell[][]} rows
 * @param {Cell[][]} lines
 */
function straighten(rows, lines) {
  const beside = new Map(rows.flatMap((row) => row.map((cell, at) => [cell, [row[at - 1], row[at + 1]]])));
  for (const line of [...lines, ...lines]) {
    let stretch = { cells: /** @type {Cell[]} */ ([]), least: -Infinity, most: Infinity };
    const stretches = [stretch];
    // Where a line enters a group, it stays above the box that it feeds.
    for (const cell of line.filter(({ row, below }) => row || !below.some(({ width }) => width))) {
      const [left, right] = beside.get(cell) ?? [];
      const least = left ? left.x + distance(left, cell) : -Infinity;
      const most = right ? right.x - distance(cell, right) : Infinity;
      if (least > stretch.most + 1 || most < stretch.least - 1) stretches.push((stretch = { cells: [], least, most }));
      stretch.cells.push(cell);
      stretch.least = Math.max(stretch.least, least);
      stretch.most = Math.min(stretch.most, most);
    }
    for (const { cells, least, most } of stretches) {
      const x = Math.min(most, Math.max(least, cells[0]?.x ?? 0));
      for (const cell of cells) cell.x = x;
    }
  }
}

/**
 * Sets the places of cells whose rows and neighbours are set, from the corner 0, 0.
 * @param {Cell[]} boxes
 * @param {Cell[][]} lines
 */
export function arrange(boxes, lines) {
  const cells = [...boxes, ...lines.flat()];
  /** @type {Cell[][]} */
  const sparse = [];
  for (const cell of cells) (sparse[cell.row] ??= []).push(cell);
  const rows = sparse.filter(Boolean);
  for (let sweep = 0; sweep <= SWEEPS; sweep++) {
    for (const row of sweep % 2 ? rows.toReversed() : rows) settle(row, sweep % 2 ? "below" : "above");
  }
  // What has nothing above it was left behind by the last sweep.
  for (const row of rows.toReversed()) if (row.every(({ above }) => !above.length)) settle(row, "below");
  straighten(rows, lines);
  const left = cells.reduce((least, { x, width }) => Math.min(least, x - width / 2), Infinity);
  let [width, height] = [0, 0];
  for (const row of rows) {
    const slant = row.reduce(
      (most, { x, above }) => Math.max(most, ...above.map((up) => Math.abs(up.x + left - x))),
      0,
    );
    const y = row === rows[0] ? 0 : height + ROW_GAP + Math.min(slant / 14, 1.5 * ROW_GAP);
    height = y + row.reduce((most, cell) => Math.max(most, cell.height), 0);
    for (const cell of row) {
      Object.assign(cell, { x: cell.x - left, y, floor: height });
      width = Math.max(width, cell.x + cell.width / 2);
    }
  }
  return { width, height };
}
