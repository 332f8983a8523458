import type { Graph, GraphNode } from "../src/protocol";
import { markNodes } from "./draw";
import { part, searchBox } from "./elements";

/** Finds drawn nodes by name or operator. Enter goes to the next, and Shift+Enter back. */
export class Search {
  private graph: Graph | undefined;
  private matches: GraphNode[] = [];
  private index = 0;

  constructor(private readonly onMatch: (id: string) => void) {
    searchBox.addEventListener("input", () => this.goTo(0));
    searchBox.addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.goTo(this.index + (event.shiftKey ? -1 : 1));
    });
    document.addEventListener("keydown", (event) => {
      if (event.key === "f" && (event.ctrlKey || event.metaKey)) {
        event.preventDefault();
        searchBox.select();
      }
    });
  }

  update(graph: Graph): void {
    this.graph = graph;
    const query = searchBox.value.trim().toLowerCase();
    const fits = ({ name, op }: GraphNode) => `${name}\n${op}`.toLowerCase().includes(query);
    this.matches = query ? graph.nodes.filter(fits) : [];
    const count = this.matches.length;
    this.index = count && (this.index + count) % count;
    markNodes("dimmed", (node) => !fits(node));
    markNodes("match", (node) => node === this.matches[this.index]);
    part("count").textContent = count ? `${this.index + 1} of ${count}` : query && "No match";
    part("search-file").hidden = !query || graph.nodes.length === graph.total;
  }

  private goTo(index: number): void {
    this.index = index;
    if (this.graph) this.update(this.graph);
    const match = this.matches[this.index];
    if (match) this.onMatch(match.id);
  }
}
