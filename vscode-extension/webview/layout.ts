import dagre from "@dagrejs/dagre";
import type { Graph } from "../src/protocol";
import { edgeLabel, nodeLines } from "./labels";

export const LINE_HEIGHT = 15;
export const PADDING = 5;
/** Of the monospace font at 11px, which graph.css sets. */
export const CHARACTER_WIDTH = 6.7;

export interface Point {
  x: number;
  y: number;
}

/** `x` and `y` are the centre. */
export interface Box extends Point {
  width: number;
  height: number;
}

export interface Route {
  points: Point[];
  label: Point;
}

export interface Layout {
  key: string;
  bounds: Box;
  boxes: Map<string, Box>;
  /** In the order of the graph's edges. */
  routes: Route[];
}

/** In coarse steps, so that most edits to a name or a shape move nothing. */
function widthFor(texts: string[], least: number): number {
  const length = Math.max(least, ...texts.map((text) => text.length));
  return Math.ceil(length / 8) * 8 * CHARACTER_WIDTH;
}

/** Gives `previous` again if the same boxes are joined in the same way. */
export function layOut(graph: Graph, previous: Layout | undefined): Layout {
  const nodes = graph.nodes.map((node) => {
    const texts = nodeLines(node).map(({ text }) => text);
    return { id: node.id, width: widthFor(texts, 16) + 4 * PADDING, height: texts.length * LINE_HEIGHT + 2 * PADDING };
  });
  const edges = graph.edges.map((edge) => ({ v: edge.source, w: edge.target, width: widthFor([edgeLabel(edge)], 24) }));
  const key = JSON.stringify([nodes, edges]);
  if (key === previous?.key) return previous;

  const boxes = new Map(nodes.map(({ id, width, height }) => [id, { x: 0, y: 0, width, height }]));
  const arrows = edges.map(({ v, w, width }) => ({
    v,
    w,
    label: { x: 0, y: 0, width, height: LINE_HEIGHT, labelpos: "c", points: [] as Point[] },
  }));
  const whole = { ranksep: 26, nodesep: 24, edgesep: 12, width: 0, height: 0 };
  // dagre writes its results into the objects that it is given.
  const model = new dagre.graphlib.Graph({ multigraph: true }).setGraph(whole);
  boxes.forEach((box, id) => model.setNode(id, box));
  arrows.forEach(({ v, w, label }, index) => model.setEdge(v, w, label, String(index)));
  dagre.layout(model);
  const bounds = { x: whole.width / 2, y: whole.height / 2, width: whole.width, height: whole.height };
  return { key, bounds, boxes, routes: arrows.map(({ label }) => ({ points: label.points, label })) };
}
