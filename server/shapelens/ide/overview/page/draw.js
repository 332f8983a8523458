/** @import { Line } from "./labels.js" */
/** @import { Edge, Layout, Placed, Point } from "./layout.js" */
/** @import { Item } from "./tree.js" */
import { part, svg } from "./elements.js";
import { nameOf, severityOf } from "./labels.js";
import { HEADING, LINE_HEIGHT, PADDING } from "./layout.js";

/** @param {Point[]} points */
function curve(points) {
  const steps = points.map(({ x, y }, index) => {
    const before = points[index - 1];
    return before ? `C${before.x} ${(before.y + y) / 2} ${x} ${(before.y + y) / 2} ${x} ${y}` : `M${x} ${y}`;
  });
  return steps.join("");
}

/**
 * @param {Line} line
 * @param {Record<string, number>} place
 */
function textOf(line, place) {
  return svg("text", place, ...line.flatMap(({ kind, text }) => [" ", svg("tspan", { class: kind }, text)]).slice(1));
}

/**
 * @param {Item} item
 * @param {Placed} box
 */
function boxOf(item, { x, y, width, height, lines, isOpen }) {
  const { node, group } = item;
  const isSuspect = item.leaves.some((leaf) => leaf.node?.suspect);
  const marks = isOpen ? ["open"] : [node?.kind, severityOf(item), isSuspect && "suspect"];
  const element = svg("g", {
    class: [node ? "node" : "group", ...marks].filter(Boolean).join(" "),
    transform: `translate(${x - width / 2} ${y})`,
    role: "button",
    tabindex: 0,
    "aria-label": nameOf(item),
    ...(group && { "aria-expanded": String(isOpen) }),
  });
  element.append(
    svg("title", {}, [nameOf(item), ...item.problems.slice(0, 5).map(({ message }) => message)].join("\n")),
  );
  if (isOpen) {
    element.append(svg("rect", { class: "heading", width, height: HEADING - 4, rx: 6 }));
    element.append(...lines.map((line) => textOf(line, { x: 8, y: HEADING / 2 - 1 })));
    return element;
  }
  const rx = node?.kind === "input" || node?.kind === "output" ? 14 : 4;
  if (group && group.repeats > 1) element.append(svg("rect", { class: "box", x: 4, y: 4, width, height, rx }));
  element.append(
    svg("rect", { class: "halo", x: -3, y: -3, width: width + 6, height: height + 6, rx: rx + 3 }),
    svg("rect", { class: "box", width, height, rx }),
    ...lines.map((line, index) => textOf(line, { x: width / 2, y: PADDING + (index + 0.5) * LINE_HEIGHT })),
  );
  return element;
}

/**
 * A cut edge is drawn only while it is lit, straight from end to end.
 * @param {Edge} edge
 * @param {Layout} layout
 */
function edgeOf({ from, to, pairs, isCut, points }, { boxes }) {
  const [start, end] = [boxes.get(from), boxes.get(to)];
  const route = isCut && start && end ? [{ x: start.x, y: start.y + start.height }, end] : points;
  const isSuspect = pairs.some((pair) => pair.every(({ node }) => node?.suspect));
  const marks = ["edge", isCut && "cut", isSuspect && "suspect"].filter(Boolean);
  return svg("path", { class: marks.join(" "), d: curve(route), "marker-end": "url(#arrow)" });
}

/** A layout on the screen. */
export class Drawing {
  /**
   * @param {Layout} layout
   * @param {(item: Item) => void} onPick
   */
  constructor(layout, onPick) {
    this.layout = layout;
    /** @type {Map<Item, SVGElement>} */
    this.elements = new Map();
    for (const layer of ["frames", "edges", "nodes"]) part(layer).replaceChildren();
    for (const [item, box] of [...layout.boxes].sort(([, a], [, b]) => a.y - b.y)) {
      const { x, y, width, height } = box;
      if (box.isOpen) part("frames").append(svg("rect", { x: x - width / 2, y, width, height, rx: 6 }));
      const element = boxOf(item, box);
      element.onclick = () => onPick(item);
      element.onkeydown = ({ key }) => {
        if (key === "Enter") onPick(item);
      };
      this.elements.set(item, element);
      part("nodes").append(element);
    }
    for (const edge of layout.edges) if (!edge.isCut) part("edges").append(edgeOf(edge, layout));
  }

  /**
   * Marks a node, or the closed group that holds it, and lights its edges.
   * @param {Item | undefined} item
   */
  select(item) {
    const shown = item?.path.findLast((step) => this.elements.has(step));
    for (const [other, element] of this.elements) element.classList.toggle("selected", other === shown);
    const own = this.layout.edges.filter(({ pairs }) => item && pairs.some((pair) => pair.includes(item)));
    part("lit").replaceChildren(...own.map((edge) => edgeOf(edge, this.layout)));
  }
}
