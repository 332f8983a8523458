import * as vscode from "vscode";
import { type Analyses, describeTried } from "../analyses";
import { messageOf } from "../notices";
import type { Connection } from "../server/connection";
import type { Overview, ToPage } from "./messages";

/** Keeps the page supplied with one document's graph. One request runs at a time, and later wishes merge. */
export class GraphFeed {
  uri = "";
  drawn: { version: number; key: string; graph: Overview } | undefined;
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
        this.drawn = undefined;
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
    const drawn = outdated ? undefined : this.drawn?.key;
    const answer = await this.connection.request("shapelens/overview", { uri, position, limit, drawn });
    if (uri !== this.uri) return;
    if (!answer) throw new Error("Open a graph file to see it here.");
    const { graph, selected } = answer;
    if (graph?.nodes.length === 0) throw new Error("This file has no nodes.");
    if (graph) {
      this.drawn = { ...answer, graph };
      this.post({ type: "graph", uri, graph, selected, tried: describeTried(this.analyses.tried(uri)) });
    } else {
      this.post({ type: "select", node: selected });
    }
  }
}
