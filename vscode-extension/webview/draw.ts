import { select } from "d3-selection";
import { curveBasis, line } from "d3-shape";
import type { Graph, GraphNode } from "../src/protocol";
import { edgeLabel, edgeTooltip, nodeLines, nodeTooltip } from "./labels";
import { type Box, CHARACTER_WIDTH, type Layout, LINE_HEIGHT, PADDING, type Point } from "./layout";

const curve = line<Point>(
  ({ x }) => x,
  ({ y }) => y,
).curve(curveBasis);

export function drawNodes(graph: Graph, layout: Layout, onPick: (id: string) => void): void {
  select("#nodes")
    .selectAll<SVGGElement, GraphNode>(".node")
    .data(graph.nodes, ({ id }) => id)
    .join("g")
    .attr("class", ({ role, severity, suspect }) => ["node", role, severity, suspect ? "suspect" : ""].join(" "))
    .attr("role", "button")
    .attr("tabindex", 0)
    .attr("aria-label", ({ name }) => name)
    .on("click", (_, { id }) => onPick(id))
    .on("keydown", (event: KeyboardEvent, { id }) => {
      if (event.key === "Enter") onPick(id);
    })
    .each(function (node) {
      const box = layout.boxes.get(node.id);
      if (box) drawNode(this, node, box);
    });
}

function drawNode(element: SVGGElement, node: GraphNode, { x, y, width, height }: Box): void {
  element.replaceChildren();
  const group = select(element).attr("transform", `translate(${x - width / 2} ${y - height / 2})`);
  const radius = node.role === "operator" ? 4 : 14;
  group.append("title").text(nodeTooltip(node));
  for (const [kind, margin] of [
    ["halo", 4],
    ["box", 0],
  ] as const) {
    const rect = group.append("rect").attr("class", kind).attr("x", -margin).attr("y", -margin);
    rect
      .attr("width", width + 2 * margin)
      .attr("height", height + 2 * margin)
      .attr("rx", radius + margin);
  }
  nodeLines(node).forEach(({ kind, text }, index) => {
    group
      .append("text")
      .attr("class", kind)
      .attr("x", width / 2)
      .attr("y", PADDING + (index + 0.5) * LINE_HEIGHT)
      .text(text);
  });
}

export function drawEdges(graph: Graph, layout: Layout): void {
  const layer = select("#edges").text("");
  graph.edges.forEach((edge, index) => {
    const route = layout.routes[index];
    if (!route) return;
    const group = layer.append("g").attr("class", "edge").classed("suspect", edge.suspect);
    group.append("title").text(edgeTooltip(edge));
    group.append("path").attr("d", curve(route.points)).attr("marker-end", "url(#arrow)");
    const text = edgeLabel(edge);
    const width = text.length * CHARACTER_WIDTH;
    const label = group.append("g").attr("transform", `translate(${route.label.x} ${route.label.y})`);
    label
      .append("rect")
      .attr("x", -width / 2)
      .attr("y", -LINE_HEIGHT / 2)
      .attr("width", width)
      .attr("height", LINE_HEIGHT);
    label.append("text").text(text);
  });
}

export function markNodes(mark: "selected" | "match" | "dimmed", test: (node: GraphNode) => boolean): void {
  select("#nodes").selectAll<SVGGElement, GraphNode>(".node").classed(mark, test);
}
