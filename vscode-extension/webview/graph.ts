import type { FromPage, ToPage } from "../src/graph/messages";
import type { Graph } from "../src/protocol";
import { drawEdges, drawNodes, markNodes } from "./draw";
import { canvas, part, searchBox } from "./elements";
import { type Layout, layOut } from "./layout";
import { Search } from "./search";
import { Viewport } from "./viewport";

const ZOOM_STEP = 1.3;

const host = acquireVsCodeApi();
const viewport = new Viewport(canvas);
const search = new Search(bringIntoSight);
let shown: { uri: string; graph: Graph; layout: Layout } | undefined;
let selected: string | null = null;

function send(message: FromPage): void {
  host.postMessage(message);
}

function bringIntoSight(id: string): void {
  const box = shown?.layout.boxes.get(id);
  if (box) viewport.reveal(box);
}

function show(uri: string, graph: Graph): void {
  const before = shown?.uri === uri ? shown.layout : undefined;
  const layout = layOut(graph, before);
  shown = { uri, graph, layout };
  drawEdges(graph, layout);
  drawNodes(graph, layout, (id) => send({ type: "reveal", id }));
  search.update(graph);
  const total = `${graph.total.toLocaleString("en")} ${graph.total === 1 ? "node" : "nodes"}`;
  part("extent").textContent =
    graph.nodes.length < graph.total ? `${graph.nodes.length} of ${total}, near the cursor` : total;
  if (!before || !viewport.hold(before, layout, graph.selected)) {
    const interest = graph.selected ?? (graph.nodes.find(({ severity }) => severity === "error") ?? graph.nodes[0])?.id;
    viewport.open(layout.bounds, layout.boxes.get(interest ?? "") ?? layout.bounds);
  }
  selectNode(graph.selected);
}

function selectNode(id: string | null): void {
  // While the cursor stays in one node, the user is free to look elsewhere.
  if (id && id !== selected) bringIntoSight(id);
  selected = id;
  markNodes("selected", (node) => node.id === id);
  const node = shown?.graph.nodes.find((other) => other.id === id);
  Object.assign(part("problem"), { hidden: !node?.message, textContent: node?.message, className: node?.severity });
}

function receive(message: ToPage): void {
  document.body.classList.toggle("empty", message.type === "notice");
  part("notice").textContent = message.type === "notice" ? message.text : "";
  if (message.type === "select") selectNode(message.id);
  if (message.type === "graph") {
    part("trial").hidden = !message.tried;
    part("tried").textContent = `Trying ${message.tried}`;
    show(message.uri, message.graph);
  }
}

part("zoom-in").onclick = () => viewport.scaleBy(ZOOM_STEP);
part("zoom-out").onclick = () => viewport.scaleBy(1 / ZOOM_STEP);
part("fit").onclick = () => {
  if (shown) viewport.fit(shown.layout.bounds);
};
part("clear-tried").onclick = () => send({ type: "clearTried" });
part("search-file").onclick = () => send({ type: "searchFile", query: searchBox.value });
window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => receive(data));
send({ type: "ready" });
