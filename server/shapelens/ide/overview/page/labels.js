/** @import { Item, Tree } from "./tree.js" */
import { counted } from "./elements.js";

const MAX_LABEL = 30;
const MAX_LINE = 46;
const MAX_SHAPES = 3;
/** So that a problem does not show by its colour alone. */
const MARKS = { error: "✕ ", warning: "! ", information: "? " };

/** @typedef {{ kind: string, text: string }[]} Line */

/**
 * Names and shapes differ at both ends.
 * @param {string} text
 */
function shorten(text, most = MAX_LINE) {
  return text.length > most ? `${text.slice(0, most / 2 - 1)}…${text.slice(-most / 2)}` : text;
}

/** @param {Item} item */
export function severityOf({ problems }) {
  const severities = /** @type {const} */ (["error", "warning", "information"]);
  return severities.find((severity) => problems.some((problem) => problem.severity === severity));
}

/** @param {Item} item */
export function nameOf({ node, group }) {
  return node?.name ?? group?.label ?? "";
}

/**
 * The tensors that leave a box, and those that end in it.
 * @param {Item} item
 */
function leaving(item) {
  if (item.node?.kind === "output") return item.node.inputs.map(({ shape }) => ({ shape, remark: "", depth: 0 }));
  return item.leaves.flatMap(({ node, uses, depth }) =>
    (node?.outputs ?? []).flatMap(({ port, shape }) => {
      const users = uses.filter((use) => use.port === port).map(({ user }) => user);
      if (users.some((user) => user.parent && !user.path.includes(item))) return [{ shape, remark: "", depth }];
      if (users.length === 0) return [{ shape, remark: "unread", depth }];
      return item.node ? [{ shape, remark: "for shapes only", depth }] : [];
    }),
  );
}

/**
 * A group shows one shape: of those with the most dims other than 1, the last.
 * @param {Tree} tree
 * @param {Item} item
 * @returns {Line[]}
 */
function shapeLines(tree, item) {
  // "Reshape to [2, 3]" has said its shape.
  const tensors = leaving(item).filter(
    ({ shape, remark }) => remark || !shape || shape.replace("float32", "to ") !== item.node?.note,
  );
  const dims = (/** @type {string | null} */ shape) =>
    shape?.split(/[[,\]] ?/).filter((dim) => dim !== "1").length ?? 0;
  if (item.group) tensors.sort((a, b) => dims(b.shape) - dims(a.shape) || b.depth - a.depth);
  const shown = tensors.slice(0, item.group ? 1 : MAX_SHAPES);
  const more = tensors.length - shown.length;
  return shown.map(({ shape, remark }, index) =>
    [
      { kind: "shape", text: shorten(tree.abbreviate(shape ?? "unknown")) },
      { kind: "name", text: remark },
      { kind: "name", text: more && index === shown.length - 1 ? `+${more}` : "" },
    ].filter(({ text }) => text),
  );
}

/**
 * @param {Item} item
 * @param {boolean} isOpen
 * @returns {Line}
 */
export function groupHeading(item, isOpen) {
  const repeats = item.group?.repeats ?? 1;
  const errors = item.problems.filter(({ severity }) => severity === "error").length;
  return [
    { kind: "title", text: `${isOpen ? "▾" : "▸"} ${shorten(nameOf(item), 40)}` },
    { kind: "repeats", text: repeats > 1 ? `×${repeats}` : "" },
    { kind: "name", text: isOpen ? "" : counted(item.leaves.length, "node") },
    { kind: "mark", text: errors && !isOpen ? MARKS.error + counted(errors, "error") : "" },
  ].filter(({ text }) => text);
}

/**
 * @param {Tree} tree
 * @param {Item} item
 * @returns {Line[]}
 */
export function boxLines(tree, item) {
  const { node } = item;
  if (!node) return [groupHeading(item, false), ...shapeLines(tree, item)];
  const severity = severityOf(item);
  const note = shorten(tree.abbreviate(node.note ?? ""));
  const isEnd = node.kind === "input" || node.kind === "output";
  const heading = [
    { kind: "title", text: (severity ? MARKS[severity] : "") + shorten(isEnd ? node.name : node.op, MAX_LABEL) },
    { kind: "note", text: note },
    { kind: "name", text: isEnd ? node.kind : shorten(node.label ?? "", MAX_LABEL) },
  ].filter(({ text }) => text);
  return [heading, ...shapeLines(tree, item)];
}

/**
 * The end of the edges that are cut at a box.
 * @param {"from" | "to"} word
 * @param {Item[]} others
 * @returns {Line[]}
 */
export function cutLines(word, others) {
  const [first] = others;
  if (!first) return [];
  const name = [first.node?.label, first.node?.op, nameOf(first)].find(Boolean) ?? "";
  const more = others.length > 1 ? ` +${others.length - 1}` : "";
  return [[{ kind: "cut", text: `${word === "from" ? "⇠" : "⇢"} ${word} ${shorten(name, MAX_LABEL)}${more}` }]];
}
