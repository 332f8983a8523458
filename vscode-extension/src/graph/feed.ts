import * as vscode from "vscode";
import { type Analyses, describeTried } from "../analyses";
import { messageOf } from "../notices";
import type { Graph } from "../protocol";
import type { Connection } from "../server/connection";
import type { ToPage } from "./messages";

/** Keeps the page supplied with one document's graph. One request runs at a time, and later wishes merge. */
export class GraphFeed {
  uri = "";
  graph: Graph | undefined;
  private position: vscode.Position | undefined;
  private outdated = true;
  private wanted = false;
  private running: Promise<void> | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly analyses: Analyses,
    private readonly post: (message: ToPage) => void,
  ) {}

  /** The text, the settings or the page changed. */
  refresh(): Promise<void> {
    this.outdated = true;
    return this.follow(this.uri, this.position);
  }

  follow(uri: string, position: vscode.Position | undefined): Promise<void> {
    this.outdated ||= uri !== this.uri;
    this.uri = uri;
    this.position = position;
    this.wanted = true;
    return (this.running ??= this.work());
  }

  private async work(): Promise<void> {
    while (this.wanted) {
      this.wanted = false;
      await this.fetch().catch((error: unknown) => {
        this.graph = undefined;
        this.post({ type: "notice", text: messageOf(error) });
      });
    }
    this.running = undefined;
  }

  private async fetch(): Promise<void> {
    const { uri, outdated } = this;
    this.outdated = false;
    const position = this.position && { line: this.position.line, character: this.position.character };
    const limit = vscode.workspace.getConfiguration("shapelens").get<number>("graphLimit");
    const graph = await this.connection.request("shapelens/graph", { uri, position, limit });
    if (uri !== this.uri) return;
    if (!graph) throw new Error("Open a graph file to see it here.");
    if (graph.nodes.length === 0) throw new Error("This file has no nodes.");
    if (!outdated && this.graph && stillServes(this.graph, graph)) {
      this.post({ type: "select", id: graph.selected });
    } else {
      this.graph = graph;
      this.post({ type: "graph", uri, graph, tried: describeTried(this.analyses.tried(uri)) });
    }
  }
}

/** The drawn part of a large graph stays put until the cursor reaches its rim. */
function stillServes(drawn: Graph, next: Graph): boolean {
  if (drawn.version !== next.version || drawn.name !== next.name || drawn.total !== next.total) return false;
  const edges = next.edges.filter(({ source, target }) => source === next.selected || target === next.selected);
  const around = next.selected ? [next.selected, ...edges.flatMap(({ source, target }) => [source, target])] : [];
  // Subgraphs may share names and ids, but not places.
  const places = ({ nodes }: Graph) =>
    new Map(nodes.map(({ id, selectionRange }) => [id, JSON.stringify(selectionRange)]));
  const [before, now] = [places(drawn), places(next)];
  return around.every((id) => before.get(id) === now.get(id));
}
